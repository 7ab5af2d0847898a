import gzip
from statistics import mean

import numpy as np
import pytest

from kinesia.formats.skeletons import KINECT20
from kinesia_client import JobError
from tests.figures import zipped
from tests.performers import as_line, as_log, filmed, perform
from tools.gesture_sets import public_set, write_lines

CLASSES = ["punch", "reach", "wave"]


def clip(name, seed, **style):
    return perform([name], seed=seed, pause=0.4, **style)[0]


def upload(client, folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return client.datasets.create(folder / name, kind="gestures")


def labels(client, model, frames):
    return [g.label for g in client.gestures(frames, fps=30, model=model.name).gestures if g.label]


@pytest.fixture(scope="module")
def logs(client, tmp_path_factory):
    """Labelled by folder, and by name."""
    files = {
        f"{name}/{seed}.log" if seed % 2 else f"track_{name}_{seed}.log": as_log(clip(name, seed))
        for name in CLASSES
        for seed in range(8)
    }
    return upload(client, tmp_path_factory.mktemp("logs"), "logs.zip", zipped(files))


def test_five_clips_a_class_make_a_model_for_either_hand_and_any_camera(client, tmp_path):
    lines = [as_line(clip(name, seed), label=name) for name in CLASSES for seed in range(5)]
    dataset = upload(client, tmp_path, "clips.jsonl.gz", gzip.compress("".join(lines).encode()))
    model = client.trainings.create(dataset, name="own-gestures").wait()
    assert model.labels == CLASSES

    shown = ["wave", "squat", "reach", "punch"]
    frames, _ = perform(shown, seed=99)
    for seen in (frames, perform(shown, left_handed=True)[0], filmed(frames, "coco17")):
        assert labels(client, model, seen) == ["wave", "reach", "punch"]


def test_a_direction_that_one_arm_taught_holds_for_the_other(client, tmp_path):
    names = {"flick_right": "next", "flick_left": "back"}
    lines = [as_line(clip(name, seed), label=names[name]) for name in names for seed in range(5)]
    dataset = upload(client, tmp_path, "clips.jsonl", "".join(lines))
    model = client.trainings.create(dataset, name="own-pages").wait()
    assert labels(client, model, perform(names, seed=99)[0]) == ["next", "back"]
    # In a mirror, the flick to the right goes left.
    assert labels(client, model, perform(names, seed=99, left_handed=True)[0]) == ["back", "next"]


def test_gestures_that_differ_only_in_the_hand_are_told_apart(client, tmp_path):
    wrist, hand = (KINECT20.index[f"right_{part}"] for part in ("wrist", "hand"))

    def shown(name, seed):
        frames = clip("wave" if name == "wave" else "reach", seed)
        if name == "flap":
            frames[:, hand, 0] = frames[:, wrist, 0] + 0.06 * np.sin(np.arange(len(frames)) / 2)
        return frames

    names = ["flap", "reach", "wave"]
    lines = [as_line(shown(name, seed), label=name) for name in names for seed in range(5)]
    dataset = upload(client, tmp_path, "clips.jsonl", "".join(lines))
    model = client.trainings.create(dataset, name="own-hands").wait()
    for name in names:
        assert labels(client, model, shown(name, 99)) == [name]
        assert labels(client, model, filmed(shown(name, 99), "kinect20")) == [name]
    with client.streams.open(include=["gestures"], models=[model.name]) as stream:
        pieces = np.array_split(np.concatenate([shown("flap", 99), shown("reach", 99)]), 9)
        events = [event for piece in pieces for event in stream.send_joints(piece, fps=30).events]
    assert next(event.label for event in events if event.type == "gesture") == "flap"
    # A layout with no hands still serves for the gestures that need none.
    assert labels(client, model, filmed(shown("wave", 99), "coco17")) == ["wave"]


def test_runs_from_a_webcam_teach_cuts_and_mirror_images_stay_apart(client, tmp_path):
    def run(seed, left_handed):
        names = ["reach", "wave", "squat"] * 2
        frames, segments = perform(names, seed=seed, pause=0.1, left_handed=left_handed)
        renamed = {"reach": "one" if left_handed else "other", "wave": "wave", "squat": "none"}
        return filmed(frames, "coco17"), [s | {"label": renamed[s["label"]]} for s in segments]

    runs = {(seed, left): run(seed, left) for seed in range(4) for left in (False, True)}
    lines = [as_line(f, segments=s, subject=seed) for (seed, _), (f, s) in runs.items()]
    dataset = upload(client, tmp_path, "runs.jsonl", "".join(lines))
    assert dataset.counts == {"none": 16, "one": 8, "other": 8, "wave": 16}

    model = client.trainings.create(dataset, name="own-runs").wait()
    assert model.card.report.metrics["segmentation_f1"] > 0.9
    assert any("one and other are taken for opposites" in note for note in model.card.report.notes)
    assert labels(client, model, run(50, left_handed=True)[0]) == ["one", "wave"] * 2


@pytest.mark.parametrize("recipe", ["naive-bayes", "logistic", "softmax"])
def test_the_papers_recipes_hold_back_a_quarter_and_warn_of_separation(client, logs, recipe):
    assert logs.counts == dict.fromkeys(CLASSES, 8)
    model = client.trainings.create(logs, name="paper-gestures", recipe=f"gestures-{recipe}").wait()
    report = model.card.report
    assert (report.train_examples, report.test_examples) == (18, 6)
    warning = "alone separates reach completely, so it was turned off"
    assert any(warning in note for note in report.notes) == (recipe != "naive-bayes")
    assert report.accuracy > 0.8
    assert labels(client, model, perform(CLASSES, seed=99)[0]) == CLASSES


def test_bad_lines_are_listed_and_too_little_data_says_what_to_add(client, tmp_path):
    frames = clip("wave", 0)
    lines = [
        as_line(frames, label="wave"),
        as_line(frames),
        as_line(frames, segments=[{"start": 5, "end": 9999, "label": "wave"}]),
        "{broken\n",
        as_line(frames * 0, label="punch"),
    ]
    dataset = upload(client, tmp_path, "clips.jsonl", "".join(lines))
    causes = ["no label", "not within its", "not one JSON object"]
    for rejection, line, cause in zip(dataset.rejected, (2, 3, 4), causes, strict=True):
        assert rejection.item.endswith(f"line {line}")
        assert cause in rejection.reason
    with pytest.raises(JobError, match=r"3 more of 'punch'.*shoulders"):
        client.trainings.create(dataset, name="too-little").wait()


@pytest.mark.parametrize(
    ("name", "measure", "floor"),
    [("utd_mhad", "accuracy", 0.95), ("precog", "segmentation_f1", 0.85)],
)
def test_the_default_recipe_holds_for_other_people(
    client, test_data, tmp_path, name, measure, floor
):
    lines = public_set(test_data, name)
    even, odd = (
        client.datasets.create(
            write_lines(tmp_path / "a.jsonl", (a for a in lines if a["subject"] % 2 == side)),
            kind="gestures",
        )
        for side in (0, 1)
    )
    report = client.trainings.create(odd, name="public", test_dataset=even).wait().card.report
    assert {"accuracy": report.accuracy, **report.metrics}[measure] >= floor


def test_five_examples_a_class_leave_most_other_movements_unnamed(client, test_data, tmp_path):
    lines = [line for line in public_set(test_data, "utd_mhad") if line["subject"] % 2]
    classes = sorted({line["label"] for line in lines})[::3]
    taught = [line for name in classes for line in [a for a in lines if a["label"] == name][:10:2]]
    others = [line for line in lines if line["subject"] == 7]
    dataset, test_dataset = (
        client.datasets.create(write_lines(tmp_path / "a.jsonl", some), kind="gestures")
        for some in (taught, others)
    )
    model = client.trainings.create(dataset, name="few", test_dataset=test_dataset).wait()
    known, unknown = [], []
    for line in others:
        [gesture] = client.gestures(line, segment=False, model=model.name).gestures
        if line["label"] in classes:
            known.append(gesture.label == line["label"])
        else:
            unknown.append(gesture.label is None)
    assert mean(known) >= 0.9
    assert mean(unknown) > 0.6
