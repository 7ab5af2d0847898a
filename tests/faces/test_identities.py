import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from PIL import Image

from benchmarks.galleries import made_up_people, write_backup
from kinesia_client import InvalidRequestError, KinesiaError, NotFoundError
from tests.images import encode, side_by_side


def named(client, image):
    return [face.identity and face.identity.name for face in client.faces(image).faces]


def test_one_photo_is_enough_and_consent_is_timed(client, identities, photo, other_astronaut):
    before = datetime.now(UTC)
    eileen = identities.create("Eileen", photo, consent=True)
    assert before <= identities.get(eileen).consented_at <= datetime.now(UTC)
    assert (eileen.on_map, eileen.photo_count, eileen.resembles) == (False, 1, None)
    assert named(client, other_astronaut) == ["Eileen"]


@pytest.mark.parametrize("consent", [{}, {"consent": "false"}, {"consent": "maybe"}])
def test_enrolment_needs_consent(http, identities, photo, consent):
    response = http.post("/v1/identities", data={"name": "E", **consent}, files={"image": photo})
    assert response.status_code == 422
    assert "consent" in response.json()["detail"]
    assert list(identities.list()) == []


def test_a_stranger_stays_unnamed(client, identities, astronaut, admiral, tmp_path):
    assert named(client, admiral) == [None]
    identities.create("Eileen", astronaut, consent=True)
    assert named(client, admiral) == [None]
    identities.restore(write_backup(tmp_path / "one", made_up_people(1)))
    [face] = client.faces(admiral).faces
    assert face.identity is None
    assert face.distance > 0.6


@pytest.mark.parametrize("name", ["[test]", "a/b", "Zoë", "李雷", "<b>", "=1+1", "007", "null"])
def test_names_come_back_exactly(client, identities, photo, name):
    assert identities.create(name, photo, consent=True).name == name
    assert named(client, photo) == [name]


@pytest.mark.parametrize("name", ["", "  ", "a\0b", "two\nlines", "\x1b[2J", "x" * 201])
def test_a_name_is_one_line_of_text(identities, photo, name):
    with pytest.raises(InvalidRequestError, match="name"):
        identities.create(name, photo, consent=True)


def test_each_photo_gets_its_verdict(identities, astronaut, other_astronaut, admiral):
    photos = {
        "another person": admiral,
        "No face": Image.new("RGB", (300, 300)),
        "2 faces": side_by_side(astronaut, astronaut),
        "not an image": b"text",
        "too small": astronaut.resize((160, 160)),
    }
    eileen = identities.create("E", *photos.values(), astronaut, other_astronaut, consent=True)
    assert [verdict.accepted for verdict in eileen.photos] == [False] * 5 + [True] * 2
    for reason, verdict in zip(photos, eileen.photos, strict=False):
        assert reason in verdict.reason
    assert eileen.photo_count == 2


def test_nobody_is_enrolled_without_a_usable_photo(identities):
    with pytest.raises(InvalidRequestError, match="photo 1: No face"):
        identities.create("E", Image.new("RGB", (300, 300)), consent=True)
    assert list(identities.list()) == []


def test_added_photos_must_show_the_same_person(identities, photo, other_astronaut, admiral):
    eileen = identities.create("Eileen", photo, consent=True)
    added = identities.add_photos(eileen, admiral, admiral, other_astronaut, photo)
    assert [verdict.accepted for verdict in added.photos] == [False, False, True, True]
    assert (added.photo_count, added.resembles) == (2, None)
    assert identities.add_photos(eileen, admiral).photo_count == 2


def test_a_face_with_another_name_is_flagged(identities, astronaut, other_astronaut, admiral):
    eileen = identities.create("Eileen", astronaut, consent=True)
    assert identities.create("Grace", admiral, consent=True).resembles is None
    flag = identities.create("Alias", other_astronaut, consent=True).resembles
    assert (flag.id, flag.name) == (eileen.id, "Eileen")


def test_every_worker_sees_each_change_at_once(client, identities, photo):
    def ask_all():
        with ThreadPoolExecutor(8) as pool:
            return set(pool.map(lambda _: named(client, photo)[0], range(8)))

    assert ask_all() == {None}
    eileen = identities.create("Eileen", photo, consent=True)
    assert ask_all() == {"Eileen"}
    assert identities.update(eileen, on_map=True).name == "Eileen"
    assert identities.update(eileen, name="Commander").on_map
    assert ask_all() == {"Commander"}
    identities.erase(eileen)
    assert ask_all() == {None}
    for call in (identities.get, identities.erase, lambda who: identities.add_photos(who, photo)):
        with pytest.raises(NotFoundError):
            call(eileen)


def test_a_backup_restores_everything(client, identities, photo, tmp_path):
    eileen = identities.get(identities.create("Zoë", photo, consent=True, on_map=True))
    identities.export(backup := tmp_path / "backup.json")
    assert backup.stat().st_mode & 0o077 == 0
    assert identities.restore(backup).skipped == 1
    identities.erase(eileen)
    assert identities.restore(backup, include_erased=True).imported == 1
    assert list(identities.list()) == [eileen]
    assert named(client, photo) == ["Zoë"]


def test_an_import_leaves_out_the_erased_who_can_still_enrol_afresh(
    cli, client, identities, photo, tmp_path
):
    eileen = identities.create("Eileen", photo, consent=True)
    identities.export(backup := tmp_path / "backup.json")
    identities.erase(eileen)
    assert "Left out 1 who had been erased" in cli("identities", "import", backup).stdout
    assert named(client, photo) == [None]
    afresh = identities.create("Eileen again", photo, consent=True)
    summary = identities.restore(backup)
    assert (summary.imported, summary.skipped, summary.erased) == (0, 0, 1)
    assert [identity.id for identity in identities.list()] == [afresh.id]
    assert named(client, photo) == ["Eileen again"]


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        ({"network": "facenet"}, "another network"),
        ({"embeddings": ""}, "damaged"),
        ({"embeddings": "AAAA"}, "damaged"),
        ({"embeddings": "/" * 682 + "8="}, "damaged"),  # 128 times NaN
        ({"id": "../x"}, "id"),
        ({"id": "a" * 29 + "\n"}, "id"),
        ({"consented_at": None}, "consented_at"),
        ({"consented_at": "0001-01-01T00:00:00+01:00"}, "consent"),
        ({"name": "\0"}, "name"),
    ],
)
def test_a_damaged_backup_is_refused_whole(identities, tmp_path, damage, message):
    backup = write_backup(tmp_path / "backup.json", made_up_people(2))
    document = json.loads(backup.read_text())
    document["identities"][1] |= damage
    backup.write_text(json.dumps(document))
    with pytest.raises(KinesiaError, match=message):
        identities.restore(backup)
    assert list(identities.list()) == []


def test_the_command_line_enrols_a_folder(cli, identities, photo, admiral, tmp_path):
    files = {
        "Zoe\u0308/a.JPG": photo,
        "Zoe\u0308/b.jpg": encode(admiral),
        "Zoe\u0308/.DS_Store": b"litter",
        "Grace/a.jpg": encode(admiral),
    }
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content)
    assert "--consent" in cli("enroll", tmp_path).stderr
    for _ in range(2):
        output = cli("enroll", tmp_path, "--consent").stdout
        assert "Zoë: enrolled with 1 photo\n  refused b.jpg: The photo shows another" in output
    zoe, _ = identities.list()
    assert "Grace (distance" in cli("faces", tmp_path / "Grace", "--text").stdout
    assert cli("identities", "erase", zoe.id).returncode == 0
    assert cli("identities", "list").stdout.split()[-2:] == ["1", "Grace"]
