"""Teaching a model to name gestures, with the classifier that the options choose."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np

from kinesia.contracts.gestures import ConvolutionOptions, PaperOptions
from kinesia_workers.gestures.bodies import Depth
from kinesia_workers.gestures.clips import extent
from kinesia_workers.gestures.convolutions import Convolutions
from kinesia_workers.gestures.model import Namer
from kinesia_workers.gestures.paper import Linear
from kinesia_workers.gestures.training.convolutions import fit_convolutions
from kinesia_workers.gestures.training.paper import fit_linear
from kinesia_workers.gestures.training.takes import NONE, Take
from kinesia_workers.gestures.training.twins import find_twins
from kinesia_workers.training.mirroring import mirror_notes


def fit_namer(
    takes: list[Take],
    depth: Depth,
    options: ConvolutionOptions | PaperOptions,
    note: Callable[[str], None],
) -> Namer:
    clips = [take.cut(span) for take in takes for span in take.spans]
    labels = sorted({clip.spans[0].label for clip in clips} - {NONE})
    classifier: Convolutions | Linear
    if isinstance(options, ConvolutionOptions):
        twins = find_twins(clips) if options.mirror else {}
        for text in mirror_notes(labels, twins) if options.mirror else ():
            note(text)
        classifier = fit_convolutions(takes, labels, twins, options.seed)
    else:
        classifier = fit_linear(takes, labels, options, note)
    extents = defaultdict(list)
    for clip in clips:
        extents[clip.spans[0].label].append(extent(clip.bodies))
    slightest = min(float(np.median(extents[label])) for label in labels)
    return Namer(labels, classifier, depth, 0.25 * slightest)
