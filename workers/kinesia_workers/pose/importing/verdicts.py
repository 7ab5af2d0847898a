"""The limits of a network's trial, and how it can end."""

from msgspec import Struct

from kinesia.contracts.pose_models import PoseNetwork

# Seconds of CPU time, so that a busy machine judges as an idle one does.
LOAD_SECONDS, PERSON_SECONDS = 60, 2
OUT_OF_MEMORY = "It needs too much memory beyond its weights. Use a smaller network or input."


class Accepted(Struct, tag=True):
    network: PoseNetwork
    milliseconds: float


class Refused(Struct, tag=True):
    reason: str
