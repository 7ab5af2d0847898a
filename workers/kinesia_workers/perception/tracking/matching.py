"""Matching what a frame shows to the tracks, by place and by colour.

Where it was looked for does not settle who a figure is: a look that follows one person can land on
another who passes in front.
"""

import math
from dataclasses import replace

import cv2

from kinesia_workers.perception.landmarks import F
from kinesia_workers.perception.pairing import pair_off
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.perception.regions import Region
from kinesia_workers.perception.tracking.smoothing import smooth
from kinesia_workers.perception.tracking.steps import Find, Finder, Followed, Step
from kinesia_workers.perception.tracking.tracks import FAR, PATIENCE_SECONDS, Track

# The confidence that starts a track among others.
_STARTS = 0.75
_COLOUR_WEIGHT = 4.0
_FOLLOWED_BONUS = 0.1


def assign(finder: Finder[F], step: Step[F], found: list[Find[F]]) -> list[Followed[F]]:
    """Give each figure its track, or a new one, and bring the tracks up to date."""
    alive = step.tracks.alive
    alive[:] = [t for t in alive if not t.missing or step.time - t.seen <= PATIENCE_SECONDS]
    colours = [_colours(step.picture, f.region) if finder.clothed else [] for f, _ in found]
    owners = _match(finder.reach, step, found, colours)
    for track in alive:
        if track not in owners.values():
            track.missing, track.smoothing = True, b""
    followed = []
    has_company = bool(owners)
    for at, (figure, source) in enumerate(found):
        if at not in owners:
            if has_company and finder.confidence(figure) < _STARTS:
                continue
            owners[at] = Track(step.new_id(), figure.region, step.time, colours=colours[at])
            alive.append(owners[at])
        track = owners[at]
        crowded = any(
            other.expected(step.time).distance(figure.region) < 2 * FAR
            for other in alive
            if other is not track
        )
        unbroken = source == track.id and step.time - track.seen < PATIENCE_SECONDS / 4
        track.advance(figure.region, colours[at], step.time, crowded)
        track.smoothing, joints = smooth(track.smoothing, figure.keypoints, figure.region.size)
        followed.append(Followed(track.id, replace(figure, keypoints=joints), unbroken))
    return sorted(followed, key=lambda one: -one.figure.box.area)


def _match(
    reach: float, step: Step[F], found: list[Find[F]], colours: list[list[float]]
) -> dict[int, Track]:
    """The track of each figure that has one. The likeliest pairs are made first."""
    alive, candidates = step.tracks.alive, []
    for row, track in enumerate(alive):
        expected = track.expected(step.time)
        # The longer it has been unseen, the less its place says.
        doubt = 1 + min(step.time - track.seen, PATIENCE_SECONDS)
        for at, (figure, source) in enumerate(found):
            hue = math.dist(track.colours, colours[at]) / math.sqrt(len(colours[at]) or 1)
            cost = expected.distance(figure.region) / doubt + _COLOUR_WEIGHT * hue
            if source == track.id:
                candidates.append((cost - _FOLLOWED_BONUS, at, row))
            elif cost < reach:
                candidates.append((cost, at, row))
    return {at: alive[row] for at, row in pair_off(candidates).items()}


def _colours(picture: Picture, region: Region) -> list[float]:
    """The mean colours, from 0 to 1, of four bands from the chest to the knees."""
    crop = picture.crop(region.scaled(0.45), 48, border=cv2.BORDER_REPLICATE)
    bands = cv2.resize(crop[:, 18:30], (1, 4), interpolation=cv2.INTER_AREA)
    colours: list[float] = (bands.ravel() / 255).tolist()
    return colours
