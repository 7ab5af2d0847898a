import json

from PIL import Image


def test_a_folder_with_litter_and_a_bad_photo(cli, photo, tmp_path):
    folder = tmp_path / "photos"
    (folder / "day two").mkdir(parents=True)
    for name in ("a.JPG", "day two/a.jpg"):
        (folder / name).write_bytes(photo)
    for name in ("._a.JPG", "notes.txt", "broken.png"):
        (folder / name).write_bytes(b"litter")

    done = cli("pose", folder, "--skeleton", "coco17", "--overlay", tmp_path / "drawn")

    results = [json.loads(line) for line in done.stdout.splitlines()]
    assert [r["file"] for r in results] == [str(folder / "a.JPG"), str(folder / "day two/a.jpg")]
    assert [len(result["people"][0]["keypoints"]) for result in results] == [17, 17]
    assert done.returncode == 1
    assert "broken.png: The file is not an image" in done.stderr
    assert [Image.open(path).size for path in (tmp_path / "drawn").iterdir()] == [(512, 512)] * 2


def test_a_summary_for_people_to_read(cli, photo, tmp_path):
    (tmp_path / "a.jpg").write_bytes(photo)
    assert "a.jpg: 1 person" in cli("pose", "--text", tmp_path / "a.jpg").stdout


def test_a_video_is_sent_to_its_own_command(cli, tmp_path):
    (tmp_path / "a.MP4").touch()
    assert "`kinesia video` reads those" in cli("pose", tmp_path / "a.MP4").stderr


def test_a_folder_that_cannot_be_made_is_named_without_a_traceback(cli, photo, tmp_path):
    (tmp_path / "a.jpg").write_bytes(photo)
    done = cli("pose", tmp_path / "a.jpg", "--overlay", tmp_path / "a.jpg" / "drawn")
    assert done.stderr.startswith("Error: [Errno 20] Not a directory")
