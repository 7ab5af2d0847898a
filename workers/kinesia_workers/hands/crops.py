"""The picture of a hand that a network sees, in training and in use."""

from kinesia.formats.keypoints import Floats
from kinesia_workers.perception.regions import Region

# The crop's side over the joints' extent. It stays upright: `like` and `dislike` differ by a turn.
PADDING = 1.6


def crop_region(joints: Floats) -> Region:
    """The square around a hand's (21, 2) joints."""
    low, high = joints.min(axis=0), joints.max(axis=0)
    x, y = ((low + high) / 2).tolist()
    return Region(x, y, float(max(*(high - low), 1)) * PADDING)


def joints_in_crop(joints: Floats) -> Floats:
    """From -1 to 1 across that square."""
    x, y, side, *_ = crop_region(joints)
    inside: Floats = (joints - (x, y)) / (side / 2)
    return inside
