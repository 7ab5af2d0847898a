import re

import pytest
from PIL import Image
from playwright.sync_api import expect
from standardwebhooks import Webhook

from tests.console.browsing import MARKUP, card, point_in, press
from tests.guides.scenery import squatter
from tools.cameras import Publisher, RtspServer, encode_clip
from tools.receivers import Mosquitto, WebhookReceiver
from tools.stack import wait_for

FPS = 10
WALL = (205, 210, 215)


def leaning(astronaut, degrees):
    """A drawn person who has toppled so far about their feet."""
    room = Image.new("RGB", (960, 640), WALL)
    room.paste(squatter(astronaut, 178), (40, 60))
    turned = room.rotate(-degrees, Image.Resampling.BILINEAR, center=(250, 520), fillcolor=WALL)
    return turned.resize((480, 320))


def clips(astronaut):
    """Of someone who stands, and of their fall."""
    falling = [leaning(astronaut, 90 * (step / 8) ** 1.5) for step in range(9)]
    standing = [falling[0]] * FPS
    whole = 2 * standing + falling + [falling[-1]] * (3 * FPS + 1)
    return encode_clip(standing, FPS), encode_clip(whole, FPS)


def add_rule(page, to):
    press(page, "Add a rule")
    page.get_by_label("Send to").fill(to)
    return page.get_by_role("dialog")


def test_an_rtsp_address_leads_to_a_fall_alert_by_clicking(visit, owner, astronaut):
    standing, falling = clips(astronaut)
    page = visit("cameras", refusals=[409], viewport={"width": 1300, "height": 1000})
    with (
        RtspServer(login=("nurse", "hunter2")) as server,
        Publisher(server.url("hall"), standing) as publisher,
        WebhookReceiver() as receiver,
    ):
        press(page, "Add your first camera")
        page.get_by_label("Name", exact=True).fill("hall")
        page.get_by_label("Address").fill("hall.local")
        expect(page.get_by_role("dialog")).to_contain_text("An address starts with rtsp://")
        page.get_by_label("Address").fill(server.url("hall").replace("//", "//nurse:wrong@"))
        press(page, "Add")
        expect(hall := card(page, "hall")).to_contain_text("It cannot be read")
        expect(hall).to_contain_text(owner.cameras.get("hall").health.error.replace("`", ""))

        press(page, "Change its address")
        address = page.get_by_role("dialog").get_by_label("Address")
        address.fill(server.url("hall").replace("//", "//nurse:hunter2@"))
        press(page, "Save")
        expect(hall).to_contain_text("1 person in view")
        assert "hunter2" not in page.content()

        press(page, "Draw a zone")
        page.get_by_label("Name of the zone").fill(MARKUP)
        corners = [(0.05, 0.5), (0.95, 0.5), (0.95, 0.98), (0.05, 0.98)]
        for corner in corners:
            page.mouse.click(*point_in(page.get_by_role("img", name="What hall sees"), *corner))
        press(page, "Save the zone")
        expect(hall.locator(".tag")).to_have_text(f"{MARKUP} · 1")
        [zone] = owner.cameras.get("hall").zones
        assert zone.points == [pytest.approx(corner, abs=0.01) for corner in corners]
        expect(page.get_by_role("log")).to_contain_text(re.compile(r"Person \d+ entered · hall"))

        dialog = add_rule(page, receiver.url)
        expect(dialog).to_contain_text("no medical device")
        dialog.get_by_label("Camera").select_option("hall")
        press(dialog, "Save the rule")
        secret = (alerts := card(page, "Alerts")).locator("code").text_content()
        press(page, "Send a test")
        expect(alerts).to_contain_text("The test was delivered.")

        publisher.show(falling)
        test, fall = (Webhook(secret).verify(r.body, r.headers) for r in receiver.wait(2, 120)[:2])
        assert (test["type"], fall["type"], fall["camera"]) == ("test", "fall", "hall")
        expect(page.get_by_role("log")).to_contain_text("seems to have fallen · hall")
        delivery = alerts.locator(".deliveries li", has_text=fall["message"]).last
        expect(delivery).to_contain_text("Delivered")
    expect(hall.locator("canvas")).to_have_count(0)


def test_a_rule_shows_why_its_test_failed_and_is_moved_to_mqtt(visit, owner):
    page = visit("cameras", refusals=[422])
    alerts = card(page, "Alerts")
    with WebhookReceiver() as receiver, Mosquitto() as broker:
        receiver.status = 500
        dialog = add_rule(page, receiver.url)
        dialog.get_by_label("When").select_option("posture")
        dialog.get_by_label("Label").fill("stnding")
        dialog.get_by_label("For at least").fill("30")
        press(dialog, "Save the rule")
        expect(dialog.get_by_role("alert")).to_contain_text("Did you mean standing?")
        dialog.get_by_label("Label").fill("standing")
        press(dialog, "Save the rule")
        press(page, "Send a test")
        expect(alerts.get_by_role("alert")).to_contain_text(re.compile("not delivered.*500"))
        expect(alerts.locator(".deliveries")).to_contain_text("Failed")

        press(page, "Change this rule")
        dialog.get_by_label("Send to").fill(f"mqtt://127.0.0.1:{broker.port}/home/hall")
        press(dialog, "Save the rule")
        press(page, "Send a test")
        expect(alerts).to_contain_text("The test was delivered.")
        wait_for(lambda: broker.on("home/hall"), "the message")
    [rule] = owner.alerts.list()
    assert (rule.when.label, rule.when.duration) == ("standing", 30)

    press(page, "Delete this rule")
    press(dialog, "Delete")
    expect(alerts).to_contain_text("A rule sends an event")
