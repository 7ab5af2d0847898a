"""Joints as other tools write them. Fields that are not named here are ignored."""

from typing import Annotated

from msgspec import Meta, Struct

from kinesia.contracts.common import BodyLayout, Box, Coordinate, ImageSize

MAX_PEOPLE = 100_000


class GivenJoint(Struct, gc=False):
    """A joint as an object. `visibility` is MediaPipe's word for `score`."""

    x: Coordinate | None
    y: Coordinate | None
    z: Coordinate | None = None
    score: Coordinate | None = None
    visibility: Coordinate | None = None
    name: str | None = None


GivenJoints = Annotated[
    list[Coordinate | Annotated[list[Coordinate | None], Meta(max_length=4)] | GivenJoint | None],
    Meta(
        max_length=600,
        description="Objects, or numbers, flat or nested: x, y and perhaps a score for each joint. "
        "(0, 0), (-1, -1), a score of 0 and null all mean an unknown joint.",
    ),
]


class GivenPerson(Struct, kw_only=True):
    """One person's joints, under any of the three names."""

    keypoints: GivenJoints | None = None
    pose_keypoints_2d: GivenJoints | None = None
    pose_keypoints: GivenJoints | None = None
    skeleton: Annotated[
        BodyLayout | None, Meta(description="By default, it is told from the count of joints.")
    ] = None
    box: Box | list[float] | None = None


GivenPeople = Annotated[list[GivenPerson], Meta(max_length=MAX_PEOPLE)]


class KeypointFile(GivenPerson, kw_only=True):
    """One person, or `people`: an OpenPose file, or a reply of /v1/pose as it is."""

    people: GivenPeople | None = None
    annotations: Annotated[GivenPeople | None, Meta(description="COCO's word for it.")] = None
    image: Annotated[
        ImageSize | None, Meta(description="Needed where x and y are fractions of the image.")
    ] = None
