import io
import json
import zipfile

import numpy as np
import pytest
from PIL import Image

from kinesia.formats.skeletons import COCO17
from kinesia_client import ConflictError, InvalidRequestError, JobError, NotFoundError
from tests.figures import figure, json_lines, upload
from tests.images import encode
from tools.stack import wait_for

POSES = {"lying": "lying", "point_left": "point_left", "point_right": "point_right"}
POSES["$5 <b>cheer</b>"] = "cheering"
BUILTIN_ANSWERS = {"lying", "standing"}


@pytest.fixture(scope="module")
def dataset(client, tmp_path_factory):
    text = "".join(json_lines(POSES, 8, seed, person=f"p{seed}") for seed in range(5))
    return upload(client, tmp_path_factory.mktemp("data"), text, credit="Drawn for this test")


@pytest.fixture(scope="module")
def training(client, dataset):
    started = client.trainings.create(dataset, name="signals", options={"epochs": 20})
    started.wait()
    return started


def answers(client, **options):
    people = client.posture([figure(pose) for pose in POSES.values()], **options).people
    return [person.posture.label for person in people]


def test_a_trained_model_is_served_at_once_but_is_not_active(client, training):
    assert (training.result["model"], training.progress) == ("signals", 1)
    assert answers(client, model="signals") == answers(client, model="signals@1") == list(POSES)
    assert set(answers(client)) == BUILTIN_ANSWERS


def test_the_report_has_scores_curves_and_pictures(client, http, training):
    card = client.models.get("signals").card
    report = card.report
    assert (card.credit, card.options["epochs"]) == ("Drawn for this test", 20)
    assert (report.train_examples, report.test_examples, report.accuracy) == (128, 32, 1)
    assert [(row.label, row.f1) for row in report.classes] == [(one, 1) for one in sorted(POSES)]
    assert report.confusion_matrix.counts == (8 * np.eye(4)).tolist()
    assert not any("No other person" in note for note in report.notes)
    assert report.learning_curves == training.epochs
    assert training.epochs[-1]["loss"] < training.epochs[0]["loss"] / 2

    assert json.loads(training.artifact("report.json")) == training.result["report"]
    for name in ("confusion_matrix", "class_scores", "learning_curves"):
        assert Image.open(io.BytesIO(training.artifact(f"{name}.png"))).width > 300
    path = f"/v1/jobs/{training.id}/artifacts"
    part = http.get(f"{path}/class_scores.png", headers={"Range": "bytes=1-3"})
    assert (part.status_code, part.content, part.headers["Content-Type"]) == (
        206,
        b"PNG",
        "image/png",
    )
    assert "report.json" in http.get(f"{path}/absent").json()["detail"]


def test_activating_reaches_every_worker_by_the_next_request(client, training):
    try:
        for _ in range(5):
            assert client.models.activate("signals").active
            assert answers(client) == list(POSES)
            assert set(answers(client, model="builtin-postures")) == BUILTIN_ANSWERS
            with pytest.raises(ConflictError, match="builtin-postures"):
                client.models.delete("signals")
            client.models.activate("builtin-postures")
            assert set(answers(client)) == BUILTIN_ANSWERS
    finally:
        client.models.activate("builtin-postures")


def test_versions_count_up_and_a_number_is_never_used_again(client, http, stack, tmp_path):
    # Mirror images under names that do not say so.
    sides = {"port": "point_left", "starboard": "point_right"}
    dataset = upload(client, tmp_path, json_lines(sides))
    first = client.trainings.create(dataset, name="sides", options={"epochs": 10})
    assert first.wait().version == 1
    assert answers(client, model="sides")[1:3] == list(sides)
    client.models.delete("sides@1")
    assert not list(stack.data_dir.rglob(f"{first.id}*.zip"))

    second = client.trainings.create(dataset, name="sides", options={"epochs": 1}).wait()
    assert (second.version, second.versions) == (2, [2])
    with pytest.raises(NotFoundError):
        answers(client, model="sides@1")
    with pytest.raises(InvalidRequestError, match="Pick one"):
        answers(client, model="sides,builtin-postures")

    paged, after = [], {}
    while after is not None:
        page = http.get("/v1/models", params={"limit": 1, **after}).json()
        paged += [model["name"] for model in page["items"]]
        after = page["next"] and {"after": page["next"]}
    assert paged == [model.name for model in client.models.list()]
    assert paged[0] == "sides"
    assert "builtin-postures" in paged


def test_photos_teach_postures_to_pose(client, astronaut, tmp_path):
    for label, lean in (("upright", 0), ("leaning", 35)):
        (tmp_path / label).mkdir()
        for tilt in range(-6, 7, 3):
            (tmp_path / label / f"{tilt}.jpg").write_bytes(encode(astronaut.rotate(lean + tilt)))
    (tmp_path / "upright/empty.jpg").write_bytes(encode(Image.new("RGB", (300, 300), "grey")))
    (tmp_path / "upright/cut.jpg").write_bytes(encode(astronaut)[:2000])
    dataset = client.datasets.create(tmp_path, kind="postures")
    model = client.trainings.create(dataset, name="lean", options={"epochs": 15}).wait()
    left_out = {left.item for left in [*dataset.rejected, *model.card.report.rejected]}
    assert left_out == {"upright/empty.jpg", "upright/cut.jpg"}
    for label, lean in (("upright", 1), ("leaning", 34)):
        [person] = client.pose(astronaut.rotate(lean), model="lean", max_people=1).people
        assert person.posture.label == label


def test_too_little_data_says_what_to_add(client, tmp_path):
    dataset = upload(client, tmp_path, json_lines(["lying"], 9) + json_lines(["cheering"], 1))
    training = client.trainings.create(dataset, name="few")
    with pytest.raises(JobError, match="Add 2 more of 'cheering'"):
        training.wait()
    assert training.state == "failed"
    assert "few" not in [model.name for model in client.models.list()]


@pytest.mark.parametrize(
    ("change", "status", "cause"),
    [
        ({"dataset": "absent"}, 404, "None of the datasets"),
        ({"recipe": "magic"}, 422, "posture-keras"),
        ({"options": {"epoch": 3}}, 422, "Did you mean `epochs`?"),
        ({"options": {"epochs": 0}}, 422, "epochs"),
        ({"name": "a/b"}, 422, "name"),
        ({"name": "a\n"}, 422, "name"),
        ({"name": "builtin-postures"}, 422, "taken"),
    ],
)
def test_a_wrong_training_is_refused_at_once(http, dataset, change, status, cause):
    reply = http.post("/v1/trainings", json={"dataset": dataset.id, "name": "x"} | change)
    assert reply.status_code == status
    assert cause in reply.json()["detail"]


def test_recipes_are_listed_with_one_default_for_each_kind(client):
    recipes = client.trainings.recipes()
    defaults = [recipe.kind for recipe in recipes if recipe.default]
    assert sorted(defaults) == sorted({recipe.kind for recipe in recipes})
    [keras] = (recipe for recipe in recipes if recipe.name == "posture-keras")
    assert (keras.extra, keras.options["properties"]["epochs"]["default"]) == ("tensorflow", 500)


def test_a_running_job_reports_holds_its_dataset_and_is_canceled(client, stack, dataset):
    endless = {"epochs": 100_000}
    running, waiting = (client.trainings.create(dataset, name="x", options=endless) for _ in "ab")
    try:
        wait_for(lambda: running.refresh().epochs, "the first epoch")
        assert (running.state, running.stage) == ("running", "training")
        [child] = stack.processes(running.id)
        with pytest.raises(ConflictError, match="uses this dataset"):
            client.datasets.delete(dataset)
        # Another kind of job does not wait for it.
        assert "model.onnx" in client.models.export("builtin-postures").wait().artifacts
        assert waiting.refresh().state == "queued"
    finally:
        client.jobs.delete(waiting)
        running.cancel()
    wait_for(lambda: not child.is_running(), "the job's process to end")
    with pytest.raises(JobError, match="canceled"):
        running.refresh().wait()
    assert running.id in [job.id for job in client.jobs.list(state="canceled")]
    assert waiting.id not in [job.id for job in client.trainings.list()]


def run_onnx(path, rows):
    import onnxruntime

    session = onnxruntime.InferenceSession(path / "model.onnx")
    assert json.loads(session.get_modelmeta().custom_metadata_map["labels"]) == sorted(POSES)
    return session.run(["probabilities"], {"input": rows})[0]


def run_tflite(path, rows):
    from ai_edge_litert.interpreter import Interpreter

    network = Interpreter(str(path / "model.tflite")).get_signature_runner()
    return network(input=rows)["probabilities"]


def run_savedmodel(path, rows):
    import tensorflow as tf

    with zipfile.ZipFile(path / "saved_model.zip") as archive:
        archive.extractall(path / "saved")
    return tf.saved_model.load(path / "saved").serve(rows)["probabilities"].numpy()


RUNNERS = {"onnx": run_onnx, "tflite": run_tflite, "savedmodel": run_savedmodel}


def assert_export_agrees(client, name, to, folder):
    """It follows the export's own description of its input."""
    job = client.models.export(name, to).wait()
    job.save(folder)
    joints = job.result["preprocessing"].split("The joints are ")[1].split(".")[0].split(", ")
    rng = np.random.default_rng(1)
    bodies = np.array([figure(pose, rng, wobble=40) for pose in list(POSES.values()) * 5])
    bodies[0] = figure("lying")  # like nothing that was taught
    bodies[::2, COCO17.index["left_wrist"]] = 0
    bodies[1, COCO17.index["left_shoulder"] :] = 0
    bodies[2:5, COCO17.index["left_knee"] :] = 0
    named = dict(zip(COCO17.joints, bodies.transpose(1, 2, 0), strict=True))
    named["neck"] = (named["left_shoulder"] + named["right_shoulder"]) / 2
    named["head"] = (named["left_ear"] + named["right_ear"]) / 2
    x, y = np.stack([named[joint] for joint in joints], axis=-1)
    exported = RUNNERS[to](folder, np.concatenate([x, y, x != 0], axis=1, dtype=np.float32))

    labels = (folder / "labels.txt").read_text().splitlines()
    for row, person in zip(exported, client.posture(bodies, model=name).people, strict=True):
        if not (person.posture and person.posture.label):
            assert not row.any()
            continue
        for choice in person.posture.alternatives:
            assert row[labels.index(choice.label)] == pytest.approx(choice.score, abs=5e-4)
    assert 0 < exported.any(axis=1).sum() < len(bodies)


@pytest.mark.parametrize("to", RUNNERS)
def test_an_exported_file_answers_as_the_served_model_does(client, training, tmp_path, to):
    assert_export_agrees(client, "signals", to, tmp_path)


def test_the_keras_recipe_is_served_and_exported(client, dataset, tmp_path):
    options = {"epochs": 60, "dropout": 0.1}
    training = client.trainings.create(
        dataset, name="paper", recipe="posture-keras", options=options
    )
    assert training.wait().card.report.accuracy > 0.9
    assert len(training.epochs) == 60
    assert answers(client, model="paper") == list(POSES)
    assert_export_agrees(client, "paper", "onnx", tmp_path)
