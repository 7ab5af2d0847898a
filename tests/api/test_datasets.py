import pytest

from kinesia_client import InvalidRequestError, NotFoundError
from tests.figures import json_lines, upload, zipped


def post(http, *files, kind="postures"):
    parts = [("kind", (None, kind)), *(("file", file) for file in files)]
    return http.post("/v1/datasets", files=parts)


def test_added_items_take_the_datasets_spelling_of_a_class(client):
    dataset = client.datasets.create(json_lines({"Sit": "crouching"}, 2).encode(), kind="postures")
    added = client.datasets.add(dataset, json_lines({"sit ": "crouching"}, 1).encode())
    client.datasets.delete(dataset)
    assert added.counts == {"Sit": 3}


def test_an_upload_lists_what_it_refused_and_keeps_the_rest(http, photo):
    files = {f"wrap/{name}": photo for name in ("sit/a.JPG", "sit/b.jpg", "lie/a.jpg", "c.jpg")}
    files |= {"wrap/lie/broken.jpg": b"<html>", "__MACOSX/._a": b"", "wrap/.DS_Store": b""}
    reply = post(http, ("photos.zip", zipped(files)))
    dataset = reply.json()
    assert reply.status_code == 201
    assert (dataset["labels"], dataset["counts"]) == (["lie", "sit"], {"lie": 1, "sit": 2})
    reasons = {left["item"]: left["reason"] for left in dataset["rejected"]}
    assert set(reasons) == {"wrap/c.jpg", "wrap/lie/broken.jpg"}
    assert "no label" in reasons["wrap/c.jpg"]


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        (("a.zip", zipped({"../a.jsonl": json_lines(["lying"])})), "outside"),
        (("a.zip", zipped({"a.jsonl": json_lines(["lying"])})[:-40]), "cut short"),
        (("a.zip", zipped({})), "holds no example"),
        (("a.tar.gz", b"\x1f\x8b"), "not a zip"),
        (("a.jsonl", b""), "JSON lines"),
        (("a.jsonl", json_lines({"two\nlines": "lying"})), "printable"),
        (("X_train.txt", "1,2".encode("utf-16")), "no Y file"),
    ],
)
def test_an_unusable_upload_is_refused_with_its_cause(http, stack, file, cause):
    before = set(stack.data_dir.rglob("datasets/*/*/*"))
    reply = post(http, file)
    assert reply.status_code == 422
    assert cause in reply.json()["detail"]
    assert set(stack.data_dir.rglob("datasets/*/*/*")) == before


def test_an_unknown_kind_is_told_the_known_ones(http):
    assert "postures" in post(http, kind="cats").json()["detail"]


def test_a_file_needs_no_name(http):
    assert post(http, (None, json_lines(["lying"], 3))).json()["counts"] == {"lying": 3}


def test_items_are_added_under_any_label(client, photo, tmp_path):
    dataset = client.datasets.create(kind="postures")
    (tmp_path / "one.jsonl").write_text(json_lines(["lying"], 1))
    for label in ("a/b", "李雷", ".."):
        client.datasets.add(
            dataset, photo, photo, tmp_path / "one.jsonl", label=label, person="Zoë"
        )
    assert client.datasets.get(dataset).counts == {"..": 3, "a/b": 3, "李雷": 3}
    with pytest.raises(InvalidRequestError, match="no label"):
        client.datasets.add(dataset, photo)


def test_datasets_are_listed_in_pages_and_deleted_with_their_files(client, http, stack, tmp_path):
    made = [upload(client, tmp_path, json_lines(["lying"], 1)).id for _ in range(3)]
    first = http.get("/v1/datasets", params={"limit": 2}).json()
    second = http.get("/v1/datasets", params={"limit": 1, "after": first["next"]}).json()
    assert [item["id"] for item in first["items"] + second["items"]] == made[::-1]

    assert list(stack.data_dir.rglob(made[0]))
    client.datasets.delete(made[0])
    assert not list(stack.data_dir.rglob(made[0]))
    assert made[0] not in [dataset.id for dataset in client.datasets.list()]
    with pytest.raises(NotFoundError):
        client.datasets.get(made[0])
