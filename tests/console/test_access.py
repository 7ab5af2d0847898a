import pytest
from playwright.sync_api import expect

from tests.console.browsing import KEY, card, choose, go, press

PAGES = {
    "Try": "In code",
    "Teach": "Models",
    "People": "Enrolled",
    "Map": "Cameras",
    "Cameras": "Alerts",
    "Play": "game",
}


def enter_key(page, key):
    page.get_by_role("dialog").get_by_role("textbox").fill(key)
    page.keyboard.press("Enter")


def test_every_page_fits_a_phone_and_needs_no_key_on_loopback(visit, stack):
    page = visit("", url=stack.url, key=None, viewport={"width": 340, "height": 700})
    for name, last_card in PAGES.items():
        page.get_by_role("link", name=name, exact=True).click()
        expect(card(page, last_card)).to_be_visible()
        expect(page).to_have_title(f"{name} · Kinesia")
        assert page.evaluate("document.documentElement.scrollWidth") == 340


def test_the_files_are_confined_by_a_policy(http):
    assert "default-src 'none'" in http.get("/").headers["Content-Security-Policy"]
    assert http.get("/console/%2e%2e/settings.py").status_code == 404


def test_a_key_is_asked_for_and_its_missing_scope_explained(visit, owner):
    kiosk = owner.keys.create("kiosk", ["infer"])
    page = visit("try", key=None, refusals=[401, 403])
    enter_key(page, "wrong")
    expect(page.get_by_role("dialog")).to_contain_text("does not know that key")
    enter_key(page, f" {kiosk.secret} ")
    expect(card(page, "In code")).to_contain_text("Bearer $KINESIA_API_KEY")

    go(page, "People")
    expect(page.get_by_role("alert")).to_contain_text("scope identities")
    press(page, "Use another key")
    enter_key(page, KEY)
    expect(card(page, "Enrolled")).to_be_visible()
    page.reload()
    expect(card(page, "Enrolled")).to_be_visible()


def test_a_new_key_is_checked_at_once_and_what_was_refused_is_done_again(visit, owner, photo):
    page = visit("try", key=None, refusals=[401])
    enter_key(page, (kiosk := owner.keys.create("kiosk", ["infer"])).secret)
    expect(card(page, "In code")).to_be_visible()
    owner.keys.revoke(kiosk)
    choose(page, "Choose a file", {"ada.jpg": photo})
    press(page.get_by_role("dialog"), "Cancel")
    expect(page.get_by_role("alert")).to_be_visible()

    press(page, "Change the key")
    enter_key(page, "wrong")
    expect(page.get_by_role("dialog")).to_contain_text("does not know that key")
    enter_key(page, KEY)
    expect(card(page, "In view")).to_contain_text("Person 1")


@pytest.mark.parametrize(("host", "cure"), [("kinesia.test", "--tls-cert"), ("localhost", "Allow")])
def test_a_webcam_that_is_withheld_is_explained(visit, service, film, astronaut, host, cure):
    film(astronaut.resize((640, 360)))
    page = visit("try", url=service.url.replace("127.0.0.1", host), permissions=[])
    press(page, "Turn on the webcam")
    expect(page.get_by_role("alert")).to_contain_text(cure)


def test_the_theme_follows_the_system_until_it_is_switched(visit):
    def is_dark():
        colour = page.evaluate("getComputedStyle(document.documentElement).backgroundColor")
        return int(colour[4:].split(",")[0]) < 128

    page = visit("play", color_scheme="dark")
    assert is_dark()
    press(page, "Switch between light and dark")
    page.reload()
    assert not is_dark()
