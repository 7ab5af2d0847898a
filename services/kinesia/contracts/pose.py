"""Body pose."""

from typing import Annotated

from msgspec import Meta, Struct, field

from kinesia.contracts.common import BodyLayout, Box, ImageSize, Keypoint, Prediction
from kinesia.contracts.models import ModelChoices, ModelIds
from kinesia.contracts.operation import Operation
from kinesia.contracts.presets import PeopleOptions, PipelineName

Mirrored = Annotated[
    bool, Meta(description="The image is a selfie view: sides swap names, never coordinates.")
]


class PoseOptions(PeopleOptions, kw_only=True):
    skeleton: Annotated[
        BodyLayout | None,
        Meta(description="The layout of the joints, if not the pipeline's own."),
    ] = None
    mirrored: Mirrored = False
    model: ModelChoices = field(default_factory=list)


class Person(Struct):
    """Someone in an image. Left and right are their own.

    `angles` holds the shoulders, elbows, hips, knees and ankles in degrees, 180 when straight, and
    `trunk_lean`, which is 0 when upright. An angle is null where a joint is unseen. `posture` is
    null when the joints in view cannot decide.
    """

    box: Box
    score: float
    skeleton: str
    keypoints: list[Keypoint]
    angles: dict[str, float | None]
    posture: Prediction | None = None


class PoseResult(Struct):
    """Everyone in an image, largest first."""

    image: ImageSize
    people: list[Person]
    pipeline: PipelineName


class Layout(Struct):
    """A `skeleton`: its joints in order, and the pairs of them that a drawing joins."""

    name: str
    joints: list[str]
    bones: list[Annotated[list[str], Meta(min_length=2, max_length=2)]]


class PoseRequest(Struct):
    image: bytes
    options: PoseOptions
    models: ModelIds = {}


POSE = Operation("pose", "infer", PoseRequest, PoseResult)
