"""Small requests that would cost much, and numbers that no array holds, are refused."""

import gzip
import io
import json
import socket
import struct
from zipfile import ZIP_BZIP2, ZIP_LZMA, ZipFile

import numpy as np
import pytest

from kinesia.formats.texts import MAX_JSON_VALUES, MAX_LINES, MAX_ROW_LENGTH
from kinesia_client import InvalidRequestError, TooLargeError
from tests.figures import zipped
from tests.formats.test_pose_sets import coco, mat
from tests.fuzz.samples import KEYPOINT_FILES
from tests.images import encode

DEEP = "[" * 100_000 + "]" * 100_000


@pytest.fixture
def stream(client):
    with client.streams.open() as opened:
        yield opened


@pytest.mark.parametrize(
    ("path", "field"),
    [
        ("pose", "image"),
        ("posture", "ignored"),
        ("gestures", "frames"),
        ("gestures", "ignored"),
        ("trainings", "options"),
        ("identities/import", "ignored"),
        ("streams/{}/frames", "frames"),
    ],
)
@pytest.mark.parametrize("depth", [900, 100_000])
def test_deep_json(http, stream, path, field, depth):
    body = f'{{"fps": 1, "{field}": {"[" * depth}{"]" * depth}}}'
    assert http.post(f"/v1/{path.format(stream.id)}", content=body).status_code in (400, 413, 422)


@pytest.mark.parametrize("kind", ["postures", "hands", "gestures", "poses"])
def test_deep_json_in_a_dataset(client, kind):
    with pytest.raises(InvalidRequestError, match="recursion"):
        client.datasets.create(zipped({"a.json": f'{{"a": {DEEP}}}'}), kind=kind)


@pytest.mark.parametrize(
    ("path", "values"),
    [("posture", MAX_JSON_VALUES), ("gestures", MAX_JSON_VALUES), ("pose", 10_000)],
)
def test_json_of_too_many_values(http, path, values):
    reply = http.post(f"/v1/{path}", content=b'{"frames": [' + b"0," * values + b"0]}")
    assert (reply.status_code, "values" in reply.text) == (413, True)


def test_json_of_too_many_objects(http):
    reply = http.post("/v1/posture", content=b"[" + b"{}," * (MAX_JSON_VALUES // 6) + b"{}]")
    assert (reply.status_code, "object counts" in reply.text) == (413, True)


def test_a_log_of_too_many_lines_or_too_long_a_one(client):
    with pytest.raises(TooLargeError, match="lines"):
        client.gestures(b"\r" * (MAX_LINES + 1))
    with pytest.raises(InvalidRequestError, match="too long"):
        client.gestures(b"1 " * MAX_ROW_LENGTH)


@pytest.mark.parametrize("kind", ["postures", "gestures"])
def test_a_dataset_of_too_many_lines(client, kind):
    with pytest.raises(TooLargeError, match="lines"):
        client.datasets.create(zipped({"a.jsonl": b"{}\n" * (MAX_LINES + 1)}), kind=kind)


@pytest.mark.parametrize(
    ("kind", "suffix", "bomb"),
    [
        ("postures", "jsonl.gz", gzip.compress(b" " * (4 << 20))),
        ("poses", "mat", mat(compressed=True, padding=np.zeros(1 << 19))),
    ],
    ids=["gz", "mat"],
)
def test_many_small_bombs_share_one_allowance(client, kind, suffix, bomb):
    with pytest.raises((TooLargeError, InvalidRequestError), match="expands past"):
        client.datasets.create(zipped({f"{n}.{suffix}": bomb for n in range(100)}), kind=kind)


@pytest.mark.parametrize("method", [ZIP_BZIP2, ZIP_LZMA])
def test_a_zip_that_would_unpack_without_bound(client, method):
    with ZipFile(packed := io.BytesIO(), "w", method) as archive:
        archive.writestr("a.jsonl", "{}")
    with pytest.raises(InvalidRequestError, match="plain Deflate"):
        client.datasets.create(packed.getvalue(), kind="postures")


def test_a_zip_whose_index_is_untrue(client):
    packed = zipped({"a.jsonl": "{}"})
    size_at = packed.index(b"PK\x01\x02") + 20
    for untrue in (
        packed[:20] + packed[30:],  # Its first file would begin before it does.
        packed[:size_at] + struct.pack("<I", 1 << 30) + packed[size_at + 4 :],
    ):
        with pytest.raises(InvalidRequestError, match="index"):
            client.datasets.create(untrue, kind="postures")


def test_a_zip_of_deep_folders(client):
    with pytest.raises(InvalidRequestError, match="path"):
        client.datasets.create(zipped({"a/" * 30_000 + "X.txt": ""}), kind="postures")


@pytest.mark.parametrize("width", [0, -640, 10**30])
def test_an_impossible_size_of_image(client, width):
    with pytest.raises(InvalidRequestError, match="width"):
        client.posture(
            json.dumps(KEYPOINT_FILES[3] | {"image": {"width": width, "height": 9}}).encode()
        )


@pytest.mark.parametrize(
    "files",
    [
        {"a.json": coco(keypoints=[1e300, 2, 2, 0, 0, 0, 5, 6, 1])},
        {"a.json": coco(bbox=[0, 0, 1e300, 1e300])},
        {"joints.mat": mat(joints=np.full((3, 14, 1), 1e30))},
    ],
    ids=["joint", "box", "mat"],
)
def test_a_labelled_joint_out_of_range(client, photo, files):
    with pytest.raises(InvalidRequestError, match=r"out of range|at most 1"):
        client.datasets.create(zipped(files | {"a.jpg": photo, "im0001.jpg": photo}), kind="poses")


@pytest.mark.parametrize(
    ("head", "status"),
    [
        (f"GET /v1/jobs?after={'a' * 5000} HTTP/1.1", 414),
        (f"GET /health HTTP/1.1\r\nHost: localhost\r\nCookie: {'a' * 9000}", 431),
        ("GET /health HTTP/1.1\r\nHost: localhost\r\nContent-Length: many", 400),
        ("POST /v1/pose HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: other", 400),
        ("Hello there", 400),
    ],
    ids=["url", "headers", "length", "encoding", "text"],
)
def test_what_is_not_http_gets_a_problem_too(stack, head, status):
    with socket.create_connection(("127.0.0.1", stack.settings["port"]), 60) as connection:
        connection.sendall(f"{head}\r\n\r\n".encode())
        reply = connection.makefile("rb").read()
    assert json.loads(reply.partition(b"\r\n\r\n")[2])["status"] == status


def test_a_jpeg_of_endless_parts(client, astronaut):
    photo = encode(astronaut, progressive=True)
    assert client.pose(photo).people
    last_scan = photo[photo.rindex(b"\xff\xda") : -2][:20]
    with pytest.raises(InvalidRequestError, match="scans"):
        client.pose(photo[:-2] + last_scan * 1000 + photo[-2:])
    with pytest.raises(InvalidRequestError, match="EXIF"):
        client.pose(photo[:2] + b"\xff\xe1\x00\x09Exif\0\0a" * 1000 + photo[2:])


@pytest.mark.parametrize("field", ["consent", "name", "\ud800"], ids=ascii)
def test_half_a_surrogate_pair_in_a_form(http, field):
    body = json.dumps({"name": "a", "image": "aGk=", field: "\ud800"})
    assert http.post("/v1/identities", content=body).status_code == 400


def test_a_form_whose_boundary_never_comes(http):
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    reply = http.post("/v1/datasets", content=bytes(3 << 20), headers=headers)
    assert (reply.status_code, "multipart" in reply.text) == (400, True)
