"""From someone's legs in a picture to the point of the floor under their hips.

Lengths are metres, and errors are standard deviations.
"""

import math
from collections.abc import Sequence

from kinesia.places.estimates import Estimate
from kinesia.places.floor import FloorCamera, Point

_ANKLE_HEIGHT, _HIP_HEIGHT, _TALL_HIP_HEIGHT = 0.08, 0.9, 0.95
_LONGEST_LEG, _LYING_ERROR = 1.3, 0.35
# Of a joint that a network finds: what is each camera's own, and what all of them share.
_JOINT_ERROR, _SHARED_JOINT_ERROR = 0.04, 0.04
# Without the hips: from the feet to under the hips, and of the height of the feet as they step.
_STANCE_ERROR, _STEP_HEIGHT_ERROR = 0.13, 0.06
# A foot counts half if it is this far to the side of the hips, or seems this far beyond the other.
_HALF_WEIGHT = 0.2
# The error of the distance, for each metre of a stride and for each that low hips could explain.
_STRIDE_ERROR, _LOW_HIPS_ERROR = 0.1, 0.5
# Where the other foot may be, if only one is seen.
_UNSEEN_STRIDE = 1.5


def by_feet(camera: FloorCamera, feet: Point, height: float = 0) -> Estimate | None:
    """From one point between the feet, which does not tell whether one of them is raised."""
    if (offset := camera.offset(feet, height)) is None:
        return None
    place = camera.estimate(*offset, feet).with_error(_JOINT_ERROR)
    place = place.with_error_along(
        _STEP_HEIGHT_ERROR * place.x_slope, _STEP_HEIGHT_ERROR * place.y_slope
    )
    return place._replace(shared=_STANCE_ERROR**2)


def by_legs(camera: FloorCamera, ankles: Sequence[Point], hips: Point | None) -> Estimate | None:
    """The hips give the bearing from the camera, at any height, and the ankles the distance."""
    between = sum(u for u, _ in ankles) / len(ankles), sum(v for _, v in ankles) / len(ankles)
    offsets = [offset for ankle in ankles if (offset := camera.offset(ankle, _ANKLE_HEIGHT))]
    if hips is None or len(offsets) < len(ankles):
        return by_feet(camera, between, _ANKLE_HEIGHT)
    x, y, down = camera.ray(hips)
    bearing = math.atan2(y, x)
    cos, sin, drop = math.cos(bearing), math.sin(bearing), down / max(math.hypot(x, y), 1e-9)
    ahead = [dx * cos + dy * sin for dx, dy in offsets]
    aside = [dy * cos - dx * sin for dx, dy in offsets]
    # A raised foot seems farther than it is, and is seldom under the hips.
    weights = [
        1 / (1 + (math.hypot(side, along - min(ahead)) / _HALF_WEIGHT) ** 2)
        for along, side in zip(ahead, aside, strict=True)
    ]
    distance, lean = (
        sum(weight * value for weight, value in zip(weights, values, strict=True)) / sum(weights)
        for values in (ahead, aside)
    )
    hip_height = camera.height - drop * distance
    if min(distance, hip_height) < 0 or max(hip_height, abs(lean)) > _LONGEST_LEG:
        # The hips are not over the feet. They lie, or the camera is right above them.
        feet = by_feet(camera, between, _ANKLE_HEIGHT)
        return feet and feet.with_error(_LYING_ERROR)
    stride = max(ahead) - min(ahead) if len(ankles) > 1 else _UNSEEN_STRIDE
    # Hips that are to one side of the feet may be as far in front of them or behind.
    error = math.hypot(lean, _STRIDE_ERROR * stride, distance * _oddness(hip_height, camera.height))
    place = camera.estimate(distance * cos, distance * sin, between).with_error(_JOINT_ERROR)
    return place.with_error_along(error * cos, error * sin)._replace(shared=_SHARED_JOINT_ERROR**2)


def _oddness(hip_height: float, camera_height: float) -> float:
    """The share by which the distance may be wrong, if the hips seem to be at this height.

    Someone on a step or in the air seems both farther and taller, by the same share. Low hips are
    a child's, or of someone who sits, lies, or stands below the floor that was calibrated.
    """
    if hip_height > _TALL_HIP_HEIGHT:
        return 1 - _TALL_HIP_HEIGHT / hip_height
    return _LOW_HIPS_ERROR * max(_HIP_HEIGHT - hip_height, 0) / camera_height
