"""Whether a joint's cycle was exercise, when nobody has said that the person is exercising.

Walking, clapping and a badly seen limb all bend a joint. Depth is the least sure part of an
angle, so each check asks for what the movement also does in the picture.
"""

import math

from kinesia_workers.scenes.tracking.cycles import Cycle
from kinesia_workers.scenes.tracking.exercises import Movement

# Sitting down or answering a phone takes longer, in all or at the turn.
_LONGEST_SECONDS, _LONGEST_PAUSE = 10, 3
_LONGEST_BOUNCE = 0.6  # seconds, in a run or a jumping jack
# A joint that goes down or up in fewer seconds has been misplaced.
_SHORTEST_PHASE = 0.15
# A limb that scores less, as those of distant passers-by do, jumps about by itself.
_PLAINLY_SEEN = 0.6
# One who stays in place ends within this many trunks of their start, and at about the same size.
_MOST_TRAVEL, _MOST_GROWTH = 0.6, 1.25
# In trunks: how far the shoulders move against the hips in a hinge, and a wrist past its elbow.
_LEAST_TILT, _PAST_LEVEL = 0.25, 0.1
# Degrees at the shoulder that a curl stays within: at its ends, unlike a punch, and throughout.
_RAISED, _OVERHEAD = 80, 120
_STEP = 0.25  # trunks by which a foot rises
_HANDS_MEET = 0.4  # of the shoulders' width


def is_exercise(movement: Movement, cycle: Cycle) -> bool:
    start, end = cycle.start.body, cycle.end.body
    seconds, pause = cycle.end.time - cycle.start.time, cycle.left - cycle.turned
    if seconds > _LONGEST_SECONDS or pause > _LONGEST_PAUSE:
        return False
    if min(cycle.phases) < _SHORTEST_PHASE or cycle.mean_score < _PLAINLY_SEEN:
        return False
    small, large = sorted([start.trunk, end.trunk])
    # The hips of a squat need not end at the height where its knees set off.
    rise = 0 if movement.condition == "sinks" else end.hips - start.hips
    travel = math.hypot(end.x - start.x, rise)
    if not (travel <= _MOST_TRAVEL * large and large <= _MOST_GROWTH * small):
        return False
    # A trunk that starts upright can only look shorter. One that grows is someone else's.
    keeps_trunk = cycle.longest_trunk <= _MOST_GROWTH * large
    match movement.label:
        case "squat":
            bounces = seconds < _LONGEST_BOUNCE and not cycle.is_clear_squat()
            return keeps_trunk and cycle.drops(cycle.start, cycle.end) and not bounces
        case "push_up":
            return start.lies and end.lies
        case "hinge":
            return _tilts(cycle) or (start.lies and end.lies)
        case "arm_curl":
            return keeps_trunk and _is_curl(cycle)
    return True


def _tilts(cycle: Cycle) -> bool:
    start, bottom = cycle.start.body, cycle.bottom.body
    change = (bottom.hips - bottom.shoulders) - (start.hips - start.shoulders)
    return abs(change) > _LEAST_TILT * start.trunk


def _is_curl(cycle: Cycle) -> bool:
    """The forearm points up and then down, the hands stay apart, and the feet on the floor."""
    side, start = cycle.bottom.joint.startswith("right"), cycle.start.body
    up, down = -cycle.bottom.body.forearms[side], cycle.end.body.forearms[side]
    claps = cycle.closest_hands.body.hands_apart < _HANDS_MEET
    steps = cycle.highest_step - start.step > _STEP * start.trunk
    at_ends = max(cycle.start.shoulder, cycle.end.shoulder)
    reaches_out = at_ends > _RAISED or cycle.widest_shoulder > _OVERHEAD
    return min(up, down) > _PAST_LEVEL * start.trunk and not (claps or steps or reaches_out)
