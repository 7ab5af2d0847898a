"""What following is given for each frame, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, NamedTuple

from kinesia_workers.perception.landmarks import F
from kinesia_workers.perception.pictures import Picture, View
from kinesia_workers.perception.tracking.tracks import Tracks


class Glimpse(NamedTuple, Generic[F]):
    """A look, and what it found."""

    view: View
    figure: F


@dataclass
class Step(Generic[F]):
    """One stream's next frame."""

    tracks: Tracks
    picture: Picture
    time: float
    wanted: int
    new_id: Callable[[], int]
    # By track. The caller may have taken some already.
    glimpses: dict[int, Glimpse[F]] = field(default_factory=dict)


class Followed(NamedTuple, Generic[F]):
    track: int
    figure: F  # steadied
    unbroken: bool  # It was followed here from the frame before.


class Find(NamedTuple, Generic[F]):
    figure: F
    source: int | None  # the track whose look found it


@dataclass(frozen=True)
class Finder(Generic[F]):
    search: Callable[[Sequence[Picture], Sequence[int]], list[list[F]]]
    # None where a network cannot tell that its figure has gone: every frame is then searched.
    locate: Callable[[Sequence[View]], Sequence[F]] | None
    confidence: Callable[[F], float]
    same: Callable[[F, F], bool]
    # How far from where it is expected a figure may be found, as a share of its size.
    reach: float
    clothed: bool = False
