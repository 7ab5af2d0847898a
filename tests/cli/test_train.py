import json

from tests.figures import figure, json_lines


def test_a_folder_becomes_a_model_with_a_printed_report(cli, tmp_path):
    folder = tmp_path / "my moves"
    folder.mkdir()
    (folder / "moves.jsonl").write_text(json_lines(["lying", "cheering"]) + "{broken\n")
    done = cli("train", folder, "-o", "epochs=10", "--report", tmp_path / "report")
    assert done.returncode == 0, done.stderr
    assert "%|" not in done.stderr, "a progress bar is for a terminal, and this is a pipe"
    for line in ("my-moves@1 learnt from", "accuracy 100.0%", "Left out moves.jsonl, line 41"):
        assert line in done.stdout
    assert (tmp_path / "report/confusion_matrix.png").exists()
    assert "my-moves@1" in cli("models", "list").stdout

    (file := tmp_path / "one.json").write_text(json.dumps({"keypoints": figure("lying").tolist()}))
    assert cli("posture", file, "--model", "my-moves", "--text").stdout == f"{file}: lying\n"


def test_photos_alone_need_their_kind(cli, photo, tmp_path):
    (tmp_path / "a.jpg").write_bytes(photo)
    done = cli("train", tmp_path)
    assert done.returncode == 2
    assert "--kind" in done.stderr


def test_a_refused_training_leaves_no_dataset_behind(cli, client, tmp_path):
    (moves := tmp_path / "moves.jsonl").write_text(json_lines(["lying", "cheering"]))
    before = [dataset.id for dataset in client.datasets.list()]
    assert "epoks" in cli("train", moves, "--test", moves, "-o", "epoks=10").stderr
    assert [dataset.id for dataset in client.datasets.list()] == before
