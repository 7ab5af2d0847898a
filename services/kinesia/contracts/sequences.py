"""One person's joints over time."""

from typing import Annotated

from msgspec import Meta, Struct

from kinesia.contracts.common import BodyLayout, Coordinate
from kinesia.contracts.keypoint_files import GivenJoint

Score = Annotated[float, Meta(ge=0, le=1e9)]
Seconds = Annotated[float, Meta(ge=-1e13, le=1e13)]
Frame = list[list[Coordinate | None] | GivenJoint | None]
FrameScores = list[Score | None]


class SequenceHead(Struct, kw_only=True):
    skeleton: Annotated[
        BodyLayout | None, Meta(description="Told from the number of joints unless given.")
    ] = None
    fps: Annotated[float, Meta(ge=1, le=10_000)] | None = None
    times: Annotated[list[Seconds] | None, Meta(description="Each frame's, in seconds.")] = None


class Sequence(SequenceHead, kw_only=True):
    """One person's joints, frame by frame, with either `fps` or `times`.

    `kinect20` is in metres with y up; the other layouts are in pixels with y down.
    """

    frames: Annotated[
        list[Frame | None],
        Meta(
            description="Each frame's joints in the layout's order, as [x, y], [x, y, z] or "
            "keypoint objects. An unknown joint is null, (0, 0) or (-1, -1); so may a frame be."
        ),
    ]
    scores: Annotated[
        list[FrameScores | None] | None,
        Meta(description="Each frame's scores. A joint that scores under 0.3 counts as unknown."),
    ] = None
