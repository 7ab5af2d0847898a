"""The default hands recipe, which learns from the joints."""

import msgspec

from kinesia.contracts.hands import HANDS, HandMlpOptions
from kinesia.errors import InvalidError
from kinesia.formats.bundles import builtin_bundle
from kinesia.formats.hand_sets import HandJoints, HandPhoto, is_gesture
from kinesia_workers.hands.landmark_model import (
    INPUT_DESCRIPTION,
    Design,
    LandmarkModel,
)
from kinesia_workers.hands.prototypes import Prototypes
from kinesia_workers.hands.training.evaluation import answers_to, score
from kinesia_workers.hands.training.fitting import NEAR, fit
from kinesia_workers.hands.training.lessons import Lesson
from kinesia_workers.hands.training.twins import find_twins
from kinesia_workers.perception.pictures import Picture
from kinesia_workers.training.files import read_photos
from kinesia_workers.training.mirroring import mirror_notes
from kinesia_workers.training.recipes import RETRAINED, Trained, Training
from kinesia_workers.training.subjects import main_hand

# A dataset with this many hands of no gesture needs none of the built-in's.
_ENOUGH_NEGATIVES = 500


def train(run: Training[HandPhoto | HandJoints], options: HandMlpOptions) -> Trained:
    def joints_in(picture: Picture) -> HandJoints:
        hand = main_hand(run.job.worker.engine, picture)
        return HandJoints(hand.keypoints.xy, hand.rightness)

    taught = list(filter(is_gesture, run.labels))
    if not taught:
        raise InvalidError("The dataset shows no gesture. Add a folder of photos for each one.")
    builtin = builtin_bundle(HANDS.name)
    kept = builtin.card.labels if options.keep_builtin else []
    labels = sorted({*taught, *kept})
    examples = read_photos(run, joints_in, until=0.45)
    hands = Lesson.of(examples, labels)
    split = run.split(examples, hands.shapes, near=NEAR, min_classes=1)
    learnt, watched = hands[split.train], hands[split.test]

    borrowed: Prototypes | None = None
    if kept or (learnt.targets == len(labels)).sum() < _ENOUGH_NEGATIVES:
        borrowed = LandmarkModel.load(builtin).prototypes.of([None, *kept])
    twins = find_twins(learnt)
    run.notes += mirror_notes(taught, twins)
    record = run.on_epoch("training", 0.45, 0.7, options.epochs)
    tested = final = fit(learnt.for_either_hand(twins), borrowed, options, record, watched)
    if split.test_is_ours:
        everything = hands.for_either_hand(twins)
        progress = run.on_epoch("learning the rest", 0.7, 0.95, options.epochs, charted=False)
        final = fit(everything, borrowed, options, progress)
        run.note(RETRAINED)
    return Trained(
        report=score(
            labels, [examples[at].label for at in split.test], answers_to(tested, watched)
        ),
        labels=labels,
        preprocessing=INPUT_DESCRIPTION,
        config=msgspec.to_builtins(Design(list(final.prototypes.owners), final.reach)),
        arrays=final.network.arrays() | final.prototypes.arrays(),
        credit=builtin.card.credit if borrowed else None,
    )
