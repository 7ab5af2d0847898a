import json
import os
import re
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.console.browsing import KEY, MARKUP, card, choose, drop, middles, press
from tests.footage import staged, video
from tests.hands.drawn import hand_joints, hand_picture
from tests.images import encode
from tools.stack import wait_for

AWKWARD = """-it's "<b>$(touch oops)`id`;type=a,\\ é"""
ORIENTATION = 0x0112


@pytest.fixture(scope="module")
def scene(astronaut):
    """The astronaut on the left, and a hand's peace sign on the right."""
    hand = hand_picture(hand_joints("vee"), (280, 360), (140, 270))
    return staged((astronaut.resize((360, 360)), 0), (hand, 360))


def across(page, selector):
    """Where something is drawn, as a share of the picture's width."""
    picture = page.locator(".frame").bounding_box()
    [(x, _)] = middles(page, selector)
    return (x - picture["x"]) / picture["width"]


def copied(page, language):
    page.get_by_role("radio", name=language).check()
    press(page, "Copy")
    shown = page.locator("pre").text_content()
    assert page.evaluate("navigator.clipboard.readText()") == shown
    assert KEY not in shown
    return shown


def run(program, code, folder):
    command = [program, "-c", code]
    environment = os.environ | {"KINESIA_API_KEY": KEY, "no_proxy": "*"}
    return subprocess.check_output(command, cwd=folder, env=environment, text=True)


def test_an_answer_from_the_fallback_says_how_to_get_movenet(visit, scene, tmp_path):
    def as_fallback(route):
        reply = route.fetch()
        route.fulfill(response=reply, json=reply.json() | {"pipeline": "fallback"})

    scene.save(path := tmp_path / "scene.jpg")
    page = visit("try")
    drop(page, page.locator(".viewer"), path)
    expect(card(page, "In view")).to_contain_text("Person 1")
    expect(card(page, "In view")).not_to_contain_text("MoveNet")
    page.route("**/v1/analyze?*", as_fallback)
    drop(page, page.locator(".viewer"), path)
    expect(card(page, "In view")).to_contain_text(re.compile("MoveNet.*kinesia models import"))


def test_a_dropped_photo_is_drawn_on_and_its_code_does_the_same(visit, owner, scene, tmp_path):
    owner.identities.create(MARKUP, scene, consent=True)
    exif = Image.Exif()
    exif[ORIENTATION] = 6
    (path := tmp_path / f"{AWKWARD}.jpg").write_bytes(encode(scene.rotate(90, expand=1), exif=exif))
    page = visit("try")
    drop(page, page.locator(".viewer"), path)
    expect(card(page, "In view")).to_contain_text(re.compile(f"Person 1.*peace.*{MARKUP}"))
    [face] = owner.faces(scene).faces
    middle = (face.box.x + face.box.width / 2) / scene.width
    for drawn in (".face", ".tag.name"):
        assert across(page, drawn) == pytest.approx(middle, abs=0.01)
    expect(page.locator(".hand .bone")).to_have_count(21)

    page.get_by_label("Bodies").uncheck()
    expect(card(page, "In view")).to_contain_text(re.compile("^In viewRight hand"))
    result = json.loads(run("bash", copied(page, "curl"), tmp_path))
    assert (result["people"], result["faces"][0]["identity"]["name"]) == ([], MARKUP)
    assert MARKUP in run(sys.executable, copied(page, "Python"), tmp_path)
    assert [*tmp_path.iterdir()] == [path]


def test_a_format_that_browsers_lack_is_shown_and_a_broken_file_explained(
    visit, astronaut, tmp_path
):
    page = visit("try", refusals=[413, 422])
    choose(page, "Choose a file", {"scan.tiff": encode(astronaut, "TIFF", compression="jpeg")})
    expect(page.get_by_alt_text("scan.tiff")).to_have_js_property("naturalWidth", 512)
    expect(card(page, "In view")).to_contain_text("Person 1")
    choose(page, "Choose a file", {"notes.jpg": b"no picture"})
    expect(page.get_by_role("alert")).to_contain_text("JPEG")
    expect(card(page, "In view")).not_to_contain_text("Person 1")
    (huge := tmp_path / "huge.jpg").write_bytes(bytes(33 << 20))
    choose(page, "Choose a file", huge)
    expect(page.get_by_role("alert")).to_contain_text("32 MiB")


def test_the_webcam_is_mirrored_and_tells_names_and_signs(visit, owner, film, scene, tmp_path):
    ada = owner.identities.create(MARKUP, scene, consent=True)
    film(scene)
    page = visit("try", refusals=[404])
    with page.expect_websocket() as socket:
        press(page, "Turn on the webcam")
    for told in (f"{MARKUP}Recognised", "peaceSign of a right hand"):
        expect(page.get_by_role("log")).to_contain_text(told)
    for drawn in (".face", ".tag.name"):
        assert across(page, drawn) > 0.6

    (tmp_path / "frame.jpg").write_bytes(encode(scene))
    assert json.loads(run("bash", copied(page, "curl"), tmp_path))["frame"] == 0
    (tmp_path / "webcam.mp4").write_bytes(video([scene] * 6))
    code = copied(page, "Python").replace("VideoCapture(0)", "VideoCapture('webcam.mp4')")
    assert MARKUP in run(sys.executable, code, tmp_path)

    owner.identities.erase(ada)
    with page.expect_websocket() as reopened:
        owner.streams.get(socket.value.url.split("/")[-2]).close()
    expect(card(page, "In view")).to_contain_text("Not recognised")

    tracks = page.locator("video").evaluate_handle("video => video.srcObject.getTracks()")
    page.get_by_role("link", name="People").click()
    wait_for(lambda: tracks.evaluate("([track]) => track.readyState") == "ended", "the webcam")
    wait_for(lambda: page.title() and reopened.value.is_closed(), "the socket")


def test_a_videos_overlay_plays_and_its_files_download(visit, owner, scene, tmp_path):
    (path := tmp_path / f"{AWKWARD}.mp4").write_bytes(video([scene] * 8, [*range(8)]))
    page = visit("try", refusals=[401])
    drop(page, page.locator(".viewer"), path)
    player = page.locator("video")
    expect(player).to_have_js_property("videoWidth", 640)
    wait_for(lambda: player.evaluate("video => video.currentTime") > 0, "the overlay to play")
    expect(card(page, "In view")).to_contain_text("8 frames")
    player.evaluate("video => { video.pause(); video.currentTime = 5 }")
    page.get_by_role("log").get_by_role("button").last.click()
    assert player.evaluate("video => video.currentTime") < 5
    with page.expect_download() as download:
        press(page, "frames.jsonl")
    assert len(Path(download.value.path()).read_text().splitlines()) == 8

    page.clock.set_system_time(datetime.now() + timedelta(minutes=2))
    expired = player.evaluate("video => video.src += '-expired'")
    expect(player).not_to_have_attribute("src", expired)
    expect(player).to_have_js_property("videoWidth", 640)

    assert json.loads(run("bash", copied(page, "curl"), tmp_path))["kind"] == "video"
    assert "peace" in run(sys.executable, copied(page, "Python"), tmp_path)
    assert not (tmp_path / "oops").exists()
    page.get_by_role("link", name="Play").click()
    wait_for(lambda: len([*owner.videos.list()]) == 2, "the page's own job to be deleted")
