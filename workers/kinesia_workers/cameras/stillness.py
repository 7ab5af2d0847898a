"""Keeping people who lie or sit still, when the networks lose sight of them.

The networks are least sure of someone on the floor. If the picture has not changed where that
person was, they are still there, and they keep their track when they are found again.
"""

import math
from dataclasses import dataclass

from kinesia.cameras.presence import HIDDEN_SECONDS
from kinesia.contracts.common import Box, ImageSize
from kinesia.contracts.streams import FrameResult, TrackedPerson
from kinesia_workers.cameras.motion import changed_pixels
from kinesia_workers.runtime.engine import Pixels

# Someone must have been seen still for the first time, and is then kept unseen for the second.
_SETTLE_SECONDS, _KEEP_SECONDS = 1, 120
# The share of their box that may change, as it does with breathing.
_CHANGED_SHARE = 0.1


@dataclass
class _Sighting:
    person: TrackedPerson
    seen: float
    # The picture as it has been, within their box, since `still_since`.
    reference: Pixels
    still_since: float
    # A coat that is taken for a person never moves, and is never kept.
    has_moved: bool = False


class StillPeople:
    def __init__(self) -> None:
        self._known: dict[int, _Sighting] = {}
        # The old track of each person who was found again under a new one.
        self._aliases: dict[int, int] = {}

    def restore(self, result: FrameResult, thumbnail: Pixels) -> None:
        """Add to a result those who are missing from it, but have not moved."""
        assert result.image
        size, time = result.image, result.time
        self._rename(result)
        for person in result.people:
            known = self._known.setdefault(person.track, _Sighting(person, time, thumbnail, time))
            known.person, known.seen = person, time
            if not _is_unchanged(known, thumbnail, size):
                known.reference, known.still_since, known.has_moved = thumbnail, time, True
        for track, known in list(self._known.items()):
            if known.seen == time:
                continue
            is_kept = _is_settled(known) and time - known.seen < _KEEP_SECONDS
            if is_kept and _is_unchanged(known, thumbnail, size):
                result.people.append(known.person)
            elif time - known.seen > HIDDEN_SECONDS:
                del self._known[track]
        self._aliases = {new: old for new, old in self._aliases.items() if old in self._known}

    def _rename(self, result: FrameResult) -> None:
        tracks = {person.track for person in result.people}
        taken = set(tracks)
        for person in result.people:
            if person.track in self._known:
                continue
            old = self._aliases.pop(person.track, None)
            if old is None:
                others = taken | {self._aliases.get(track) for track in tracks}
                missing = (one for track, one in self._known.items() if track not in others)
                places = (one.person for one in missing if _is_settled(one))
                old = next((was.track for was in places if _holds(was.box, person.box)), None)
            if old is not None and old not in taken:
                self._aliases[person.track] = old
                person.track = old
                taken.add(old)
        for event in result.events:
            event.track = event.track and self._aliases.get(event.track, event.track)
            event.owner = event.owner and self._aliases.get(event.owner, event.owner)


def _is_settled(known: _Sighting) -> bool:
    return known.has_moved and known.seen - known.still_since >= _SETTLE_SECONDS


def _holds(box: Box, other: Box) -> bool:
    """Whether the middle of the other box lies in this one."""
    x, y = other.x + other.width / 2, other.y + other.height / 2
    return box.x <= x <= box.x + box.width and box.y <= y <= box.y + box.height


def _is_unchanged(known: _Sighting, thumbnail: Pixels, size: ImageSize) -> bool:
    if known.reference.shape != thumbnail.shape:
        return False
    box, scale = known.person.box, thumbnail.shape[1] / size.width
    rows, columns = (
        slice(max(int(start * scale), 0), max(math.ceil((start + length) * scale), 0))
        for start, length in ((box.y, box.height), (box.x, box.width))
    )
    changed = changed_pixels(known.reference, thumbnail)[rows, columns]
    return bool(changed.sum() < _CHANGED_SHARE * changed.size)
