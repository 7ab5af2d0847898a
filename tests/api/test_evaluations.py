import json

import numpy as np
import pytest
from PIL import Image

from kinesia_client import InvalidRequestError, JobError, NotFoundError
from tests import dot_networks as dots
from tests.figures import json_lines, upload, zipped
from tests.images import encode, side_by_side

CLASSES = ["standing", "bending", "crouching"]
FACE = {"nose": (224, 126), "left_eye": (247, 103), "right_eye": (204, 101)}
# Only for the size of the torso: the diagonal is 400 pixels.
TORSO = {"left_shoulder": (320, 250), "right_hip": (80, 570)}


def poses(client, folder, photos):
    """A COCO dataset. `photos` holds each image with its people, who map joints to places."""
    names = list(photos[0][1][0])
    coco = {"images": [], "annotations": [], "categories": [{"id": 1, "keypoints": names}]}
    for number, (_, people) in enumerate(photos):
        coco["images"].append({"id": number, "file_name": f"{number}.jpg"})
        for person in people:
            numbers = [float(value) for name in names for value in (*person[name], 2)]
            coco["annotations"].append({"image_id": number, "category_id": 1, "keypoints": numbers})
    files = {f"{number}.jpg": photo for number, (photo, _) in enumerate(photos)}
    (folder / "poses.zip").write_bytes(zipped(files | {"people.json": json.dumps(coco)}))
    return client.datasets.create(folder / "poses.zip", kind="poses")


def moved(person, x):
    return {name: np.add(place, (x, 0)) for name, place in person.items()}


def test_the_builtin_is_scored_on_what_it_gets_right_and_wrong(client, tmp_path):
    labels = {"standing": "standing", "sitting": "sitting", "bending": "standing"}
    dataset = upload(client, tmp_path, json_lines(labels | {"kneeling": "crouching"}, 10) + "{\n")
    job = client.evaluations.create(dataset)
    report = job.wait()
    assert (job.result["model"], job.result["dataset"]) == ("builtin-postures", dataset.id)
    assert (report.accuracy, report.test_examples, len(report.rejected)) == (0.5, 40, 1)
    assert report.notes == ["The model has no class for 1 of the labels: kneeling."]
    assert {"report.json", "confusion_matrix.png"} <= {*job.artifacts}


def test_a_model_on_its_own_data_is_marked_and_test_folders_are_kept_apart(client, cli, tmp_path):
    dataset = upload(client, tmp_path, json_lines({"up": "standing", "down": "crouching"}))
    model = client.trainings.create(dataset, name="judged", options={"epochs": 20}).wait()
    report = client.evaluations.create(dataset, model=model).wait()
    assert report.accuracy == 1
    assert "trained on this dataset" in report.notes[0]

    for side, count in (("train", 7), ("test", 3)):
        (tmp_path / "set" / side).mkdir(parents=True)
        (tmp_path / "set" / side / "a.jsonl").write_text(json_lines({"up": "standing"}, count, 1))
    before = len(list(client.datasets.list()))
    done = cli("evaluate", tmp_path / "set", "--model", "judged", "--report", tmp_path / "out")
    client.models.delete("judged")
    assert "judged@1 was tested on 3 examples.\naccuracy 100.0%" in done.stdout, done.stderr
    assert (tmp_path / "out/report.json").exists()
    assert len(list(client.datasets.list())) == before


@pytest.mark.parametrize("quality", ["fast", "accurate"])
def test_pose_pairs_each_label_with_its_person_and_counts_the_missed(
    client, tmp_path, astronaut, quality
):
    person = FACE | TORSO | {"tail": (200, 500)}
    photos = [
        (encode(side_by_side(astronaut, astronaut)), [moved(person, 512), person]),
        (encode(astronaut), [person]),
        (encode(Image.new("RGB", (512, 512))), [person]),
        (encode(astronaut)[:300], [person]),
    ]
    report = client.evaluations.create(poses(client, tmp_path, photos), quality=quality).wait()
    assert (report.test_examples, report.metrics["found"], len(report.rejected)) == (4, 0.75, 1)
    [chart] = report.charts
    assert [chart.lines[joint] for joint in FACE] == [[0.75] * 6] * 3
    assert "tail" not in chart.lines
    assert "The model lacks tail: not scored." in report.notes


def test_an_imported_models_error_is_measured_in_pixels(client, tmp_path, astronaut):
    dots.add_model(client, tmp_path, dots.heatmaps(), "scored").wait()
    photos = [(encode(dots.with_dots(astronaut)), [moved(dots.DOTS, 20)])]
    report = client.evaluations.create(poses(client, tmp_path, photos), model="scored").wait()
    client.models.delete("scored")
    assert report.metrics["rmse"] == pytest.approx(20 / 2**0.5, abs=1)


def test_what_cannot_be_scored_says_why(client, tmp_path, photo):
    postures = upload(client, tmp_path, json_lines(CLASSES, 1))
    with pytest.raises(InvalidRequestError, match="hands model, and the dataset holds postures"):
        client.evaluations.create(postures, model="builtin-hands")
    with pytest.raises(InvalidRequestError, match="`quality` is for poses"):
        client.evaluations.create(postures, quality="accurate")
    with pytest.raises(NotFoundError):
        client.evaluations.create(postures, model="absent")
    with pytest.raises(JobError, match="other names"):
        client.evaluations.create(poses(client, tmp_path, [(photo, [{"paw": (9, 9)}])])).wait()


@pytest.mark.parametrize(
    ("kind", "folder", "pattern"),
    [("gestures", "cs228_kinect", "*.log"), ("hands", "hagrid_crops", "*.jpg")],
)
def test_the_other_kinds_score_their_builtins(client, test_data, tmp_path, kind, folder, pattern):
    files = sorted((test_data / folder).rglob(pattern))[:84:7]
    members = {str(file.relative_to(test_data / folder)): file.read_bytes() for file in files}
    (tmp_path / "set.zip").write_bytes(zipped(members))
    report = client.evaluations.create(
        client.datasets.create(tmp_path / "set.zip", kind=kind)
    ).wait()
    assert report.test_examples + len(report.rejected) == 12
    assert report.accuracy > 0.7
