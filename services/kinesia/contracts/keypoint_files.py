"""Joints as other tools write them. These are the usual forms; the guide lists the rest."""

from typing import Annotated

from msgspec import Meta, Struct

from kinesia.contracts.common import BodyLayout, Box, Coordinate, ImageSize, Space

MAX_PEOPLE = 100_000

_Side = Annotated[int, Meta(ge=1, le=1_000_000, description="The picture's, in pixels.")]
_SPACE = Meta(
    description="`pixels` have y down, `fractions` are shares of the picture's sides, and `world` "
    "is measured in a room with y up. By default, it is told from the numbers."
)


class JointOptions(Struct, kw_only=True):
    """What a file of joints may leave out. What the file does say outranks these."""

    skeleton: (
        Annotated[
            BodyLayout, Meta(description="By default, it is told from the joints' names or shape.")
        ]
        | None
    ) = None
    space: Annotated[Space, _SPACE] | None = None
    width: _Side | None = None
    height: _Side | None = None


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
        BodyLayout | None,
        Meta(description="By default, it is told from the joints' names or shape."),
    ] = None
    space: Annotated[Space, _SPACE] | None = None
    box: Box | list[float] | None = None


GivenPeople = Annotated[list[GivenPerson], Meta(max_length=MAX_PEOPLE)]


class KeypointFile(GivenPerson, kw_only=True):
    """One person, or `people`: an OpenPose file, or a reply of /v1/pose as it is."""

    people: GivenPeople | None = None
    annotations: Annotated[GivenPeople | None, Meta(description="COCO's word for it.")] = None
    image: Annotated[
        ImageSize | None, Meta(description="Needed where x and y are fractions of the image.")
    ] = None
