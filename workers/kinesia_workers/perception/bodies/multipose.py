"""MoveNet MultiPose as a person detector, from the whole picture down to tiles of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from kinesia.contracts.presets import MAX_PEOPLE
from kinesia.formats.keypoints import Floats, Keypoints
from kinesia.formats.skeletons import COCO17
from kinesia.metrics import stage
from kinesia_workers.perception.bodies import centernet
from kinesia_workers.perception.bodies.duplicates import without_duplicates
from kinesia_workers.perception.bodies.pyramid import MAX_TILES, Level, pyramid
from kinesia_workers.perception.bodies.stages import Query
from kinesia_workers.perception.detection import sigmoid
from kinesia_workers.perception.landmarks import Bounds, Figure
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.regions import Region
from kinesia_workers.runtime.batches import by_kind
from kinesia_workers.runtime.engine import Engine
from kinesia_workers.runtime.networks.movenet import MULTIPOSE

_MIN_CENTRE, _MOST_IN_TILE = 0.1, 300
# Below the first score nothing is proposed, and from the second it is seldom anything but a person.
_MIN_SCORE, SURE_SCORE = 0.06, 0.3
# A small detection with this score is worth a search of the next level.
_HINT_SCORE = 0.2
# Sizes of a person, in pixels of the input. Joints are placed best from `_SMALL` to `_LARGE`, and
# larger people break into parts. Tiles cost more, so it takes someone `_TINY` to call for them.
# In a dense crowd, people are missed until they reach `_CROWDED`.
_TINY, _SMALL, _CROWDED, _LARGE = 56, 90, 150, 280
# Someone of this size at the first level is near the camera, and the view is not a wide one.
_NEAR = 135
_FEW_TILES = 9
# A box this near a tile's edge, in pixels of the input, may be of someone who goes on past it.
_EDGE = 6
# Scales of a level: at about the picture's own pixels, and enlarged as far as still helps.
_NATIVE_SCALE, _MAX_SCALE = 1.2, 2
_SAME_ACROSS_LEVELS = 0.4
# Someone who has a track is worth tiles in every frame only if they are smaller still.
_TRACKED_SHARE = 0.6


class _Candidate(NamedTuple):
    person: Figure
    # Its score, lowered where its size or a tile's edge makes its joints less sure.
    priority: float
    scale: float  # of its level


@dataclass
class _Search:
    query: Query
    levels: Sequence[Level]
    candidates: list[_Candidate] = field(default_factory=list)


@dataclass(frozen=True)
class MultiPose:
    """It goes on to a finer level while there are signs of people too small for the last."""

    # It stops once it has this many people who are large enough, even if more are wanted.
    enough: int = MAX_PEOPLE
    # It searches no level of more tiles than this, and at most so many levels.
    max_tiles: int = 24
    max_levels: int = 10
    # Whether it searches the first levels with or without signs, and takes faint signs for more.
    is_exhaustive: bool = False

    networks = (MULTIPOSE,)
    skeleton = COCO17

    @stage("detect")
    def detect(self, engine: Engine, queries: Sequence[Query]) -> list[list[Figure]]:
        searches = [
            _Search(query, pyramid(*query.picture.size)[: self.max_levels]) for query in queries
        ]
        depth, active = 0, searches
        while active:
            _scan(engine, active, depth)
            depth += 1
            active = [search for search in active if self._goes_on(search, depth)]
        return [_merged(search.candidates) for search in searches]

    def _goes_on(self, search: _Search, depth: int) -> bool:
        if depth == len(search.levels) or len(search.levels[depth].tiles) > self.max_tiles:
            return False
        (_, options, smallest), level = search.query, search.levels[depth]
        small = self._small(depth, level) / search.levels[depth - 1].scale
        if options.min_height >= small:
            return False
        if smallest is not None:
            return smallest < small * (_TRACKED_SHARE if depth > 1 else 1)
        is_cheap = len(level.tiles) <= _FEW_TILES and level.scale <= _NATIVE_SCALE
        if self.is_exhaustive and (depth == 1 or is_cheap):
            return True
        people = [found.person for found in search.candidates]
        sure = [person for person in people if person.score >= SURE_SCORE]
        if sum(person.box.size >= small for person in sure) >= min(options.max_people, self.enough):
            return False
        if depth > 1 and not self.is_exhaustive:  # Tiles cost the most, so they need a sure sign.
            return any(person.box.size < small for person in sure)
        hints = [person for person in people if person.score >= _HINT_SCORE]
        if any(person.box.size < small for person in hints):
            return True
        if depth == 1:  # In a wide view, a small bystander often leaves no sign at all.
            return all(person.box.size * search.levels[0].scale < _NEAR for person in sure)
        return depth == 2 and not sure

    def _small(self, depth: int, level: Level) -> float:
        """The size at the level before, in pixels of its input, that calls for this level."""
        if depth == 1:
            return _SMALL
        if level.scale <= _NATIVE_SCALE:
            return _CROWDED if self.is_exhaustive else _TINY
        return _SMALL if self.is_exhaustive and level.scale <= _MAX_SCALE else 0


COARSE = MultiPose(enough=1, max_levels=2)
ADAPTIVE = MultiPose()
EXHAUSTIVE = MultiPose(max_tiles=MAX_TILES, is_exhaustive=True)


def _merged(candidates: list[_Candidate]) -> list[Figure]:
    """Each person once, from the level and the tile that suit them best."""
    kept: list[_Candidate] = []
    for new in sorted(candidates, key=lambda candidate: -candidate.priority):
        # A coarse level places a small person's joints too badly for them to show a duplicate.
        others = (old.person.box for old in kept if old.scale != new.scale)
        if all(box.overlap(new.person.box) < _SAME_ACROSS_LEVELS for box in others):
            kept.append(new)
    return without_duplicates([candidate.person for candidate in kept])


def _scan(engine: Engine, searches: Sequence[_Search], depth: int) -> None:
    """Add what one level of each search holds to its candidates."""

    def scan_alike(tiles: list[tuple[_Search, Region]]) -> list[None]:
        shape = tiles[0][0].levels[depth].shape
        crops = [search.query.picture.crop(tile, shape) for search, tile in tiles]
        outputs = engine.network(MULTIPOSE.sized(*shape))(crops)
        for (search, tile), *heads in zip(tiles, *outputs, strict=True):
            search.candidates += _decode(search.query.picture, tile, search.levels[depth], heads)
        return [None] * len(tiles)

    tiles = [(search, tile) for search in searches for tile in search.levels[depth].tiles]
    by_kind(scan_alike, tiles, lambda pair: pair[0].levels[depth].shape)


def _decode(
    picture: Picture, tile: Region, level: Level, heads: Sequence[Floats]
) -> list[_Candidate]:
    centre_map, heatmaps, regressions, offsets, box_sizes, box_offsets = heads
    rows, columns = centernet.peaks(centre_map[..., 0], _MIN_CENTRE, 5)
    if not len(rows):
        return []
    surest = np.argsort(-centre_map[rows, columns, 0])[:_MOST_IN_TILE]
    rows, columns = rows[surest], columns[surest]
    centres, sizes = np.stack([rows, columns], axis=1), box_sizes[rows, columns].clip(1)
    rough = centernet.regressed_joints(regressions, centres)
    points, joint_scores = centernet.locate_joints(heatmaps, offsets, rough, sizes.max(axis=1))
    scores = _scores(sigmoid(centre_map[rows, columns, 0]), joint_scores)

    middles = centres + box_offsets[rows, columns]
    corners = centernet.STRIDE * np.stack([middles - sizes / 2, middles + sizes / 2], 1)[..., ::-1]
    at_edge = np.stack([corners[:, 0], level.shape[::-1] - corners[:, 1]], axis=1) < _EDGE
    corners = tile.to_picture(corners, level.shape)
    beyond = np.stack([corners[:, 0], picture.size - corners[:, 1]], axis=1) * level.scale
    is_cut = (at_edge & (beyond > 2 * _EDGE)).any(axis=(1, 2))
    lengths = centernet.STRIDE * sizes.max(axis=1)
    fits = np.minimum(lengths / _SMALL, np.square(_LARGE / lengths)).clip(max=1)
    priorities = scores * fits * np.where(is_cut, 0.4, 1)

    joints = Keypoints.of(COCO17, tile.to_picture(points, level.shape), joint_scores)
    candidates = []
    for row in np.flatnonzero(scores >= _MIN_SCORE):
        box = Bounds.around(corners[row], 0, picture)
        if box.area:
            person = Figure(joints[row], float(scores[row]), box, box.square)
            candidates.append(_Candidate(person, float(priorities[row]), level.scale))
    return candidates


def _scores(centre_scores: Floats, joint_scores: Floats) -> Floats:
    """A centre's own score is as high for many flowers and tables as for people, so it counts for
    little. The powers put things and people on either side of the default `min_score`.
    """
    # A portrait shows few joints. Those must be clearer, since many things have a few.
    as_portrait = 0.83 * centernet.clarity(joint_scores, 7)
    clarity: Floats = np.maximum(centernet.clarity(joint_scores), as_portrait)
    return clarity**1.5 * centre_scores**0.25
