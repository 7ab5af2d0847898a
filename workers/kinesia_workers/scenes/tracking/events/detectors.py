"""The list of event detectors. Every tracked person has one of each."""

from typing import get_args

from kinesia_workers.scenes.tracking.events.gestures import GestureDetector
from kinesia_workers.scenes.tracking.events.postures import PostureDetector
from kinesia_workers.scenes.tracking.events.repetitions import RepetitionDetector

# The list is a union, so that a stream's stored state decodes into the right classes.
Detector = PostureDetector | RepetitionDetector | GestureDetector


def new_detectors() -> list[Detector]:
    return [detector() for detector in get_args(Detector)]
