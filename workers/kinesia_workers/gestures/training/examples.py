"""From a dataset's examples to takes."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from kinesia.formats.examples import Example
from kinesia.formats.gesture_sets import Performance
from kinesia_workers.gestures.bodies import Depth, depth_of, to_bodies
from kinesia_workers.gestures.clips import moving_part
from kinesia_workers.gestures.clock import all_ticks
from kinesia_workers.gestures.training.takes import NONE, Span, Take
from kinesia_workers.training.recipes import Training

Examples = Sequence[Example[Performance]]
Gestures = Sequence[tuple[Take, Span]]

_FEWEST_TICKS = 3


def usual_depth(examples: Examples) -> Depth:
    kinds = Counter(depth_of(example.data.recording.keypoints) for example in examples)
    return max(("none", "measured", "estimated"), key=lambda kind: (kind != "none") * kinds[kind])


def usable_gestures(run: Training[Performance], depth: Depth) -> tuple[Examples, Gestures]:
    """The examples that show a person, and their gestures. The report lists the others."""
    examples, gestures = [], []
    for example, gesture in zip(run.examples, _to_gestures(run.examples, depth), strict=True):
        if gesture:
            examples.append(example)
            gestures.append(gesture)
        else:
            run.reject(example.item, "It shows a person's shoulders for under a fifth of a second.")
    return examples, gestures


def _to_gestures(examples: Examples, depth: Depth) -> list[tuple[Take, Span] | None]:
    """Each example within its take, or None where too little of a person is seen."""
    by_recording = defaultdict(list)
    for at, example in enumerate(examples):
        by_recording[id(example.data.recording)].append(at)
    gestures: list[tuple[Take, Span] | None] = [None] * len(examples)
    for members in by_recording.values():
        first = examples[members[0]].data
        ticks = all_ticks(to_bodies(first.recording.keypoints, depth), first.recording.times)
        take = Take(ticks["body"].copy(), [], is_run=first.frames is not None)
        for at in members if len(ticks) else ():
            if frames := examples[at].data.frames:
                start, end = np.searchsorted(ticks["frame"], frames).tolist()
            else:
                start, end, _ = moving_part(take.bodies).indices(len(ticks))
            if end - start >= _FEWEST_TICKS or (not frames and len(ticks) >= _FEWEST_TICKS):
                take.spans.append(Span(start, end, examples[at].label or NONE))
                gestures[at] = take, take.spans[-1]
    return gestures


def takes_of(gestures: Gestures) -> list[Take]:
    return list({id(take): take for take, _ in gestures}.values())
