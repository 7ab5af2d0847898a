"""Repetitions in UTD-MHAD's Kinect clips: `python -m benchmarks.repetitions DATA_FOLDER`.

Each exercise clip holds one repetition, and a walk none. The counter was tuned on the odd
subjects, so the even ones are reported.
"""

import argparse
import gzip
import json
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from kinesia_client import Kinesia
from tools.stack import Stack

TRUTH: dict[Any, int] = {"squat": 1, "lunge": 1, "arm_curl": 1, "walk": 0}


def counts(client: Kinesia, data: Path, *, odd: bool = False) -> dict[tuple[str, str], list[int]]:
    """Each clip's count, by its label and the `exercise` that was asked for."""
    found = defaultdict(list)
    with gzip.open(data / "skeletons/utd_mhad.jsonl.gz") as lines:
        clips = [clip for clip in map(json.loads, lines) if clip["label"] in TRUTH]
    for clip in (clip for clip in clips if int(clip["subject"]) % 2 == odd):
        label = clip["label"]
        named = [label] if TRUTH[label] else filter(TRUTH.get, TRUTH)
        exercises: list[Any] = ["auto", *named]
        for exercise in exercises:
            with client.streams.open(exercise=exercise) as stream:
                events = stream.send_joints(clip).events + stream.close()
            found[label, exercise].append(sum(event.type == "repetition" for event in events))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--odd", action="store_true", help="the subjects that it was tuned on")
    arguments = parser.parse_args()
    with Stack(workers=1) as stack, Kinesia(stack.url) as client:
        for (label, exercise), found in counts(client, arguments.data, odd=arguments.odd).items():
            right = found.count(TRUTH[label])
            print(f"{label:9} as {exercise:9} {right} of {len(found)} exact", dict(Counter(found)))


if __name__ == "__main__":
    main()
