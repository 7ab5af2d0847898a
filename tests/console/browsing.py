"""What the console's tests do to a page, and watch for in it."""

import re
from pathlib import Path
from urllib.parse import urlsplit

KEY = "sesame"
MARKUP = "<b>Ada</b> & <img src=x>"
OUTAGE = "outage"
PHONE = {"viewport": {"width": 360, "height": 640}}


class Watcher:
    """Notes a page's errors, and every request that leaves the service."""

    def __init__(self, page, url, refusals):
        self._page, self._host, self._refusals = page, urlsplit(url).netloc, refusals
        self._faults = []
        page.on("pageerror", lambda error: self._faults.append(error.stack or error.message))
        page.on("console", self._note_message)
        page.on("request", self._note_request)
        page.on("websocket", self._note_request)

    def finish(self):
        if self._page.locator("b, img[src=x]").count():
            self._faults.append("A user's text became markup.")
        self._page.context.close()
        return self._faults

    def _note_message(self, message):
        refusal = re.search(r"responded with a status of (\d+)", message.text)
        is_outage = re.search("net::ERR_|WebSocket (connection|is closed)", message.text)
        cause = int(refusal[1]) if refusal else is_outage and OUTAGE
        if message.type == "error" and cause not in self._refusals:
            self._faults.append(f"{message.text} at {message.location['url']}")

    def _note_request(self, request):
        if urlsplit(request.url.removeprefix("blob:")).netloc != self._host:
            self._faults.append(f"A request left for {request.url}")


def press(place, name):
    place.get_by_role("button", name=name, exact=True).click()


def choose(place, button, files):
    """Pick files, as paths or as a dict of their names and bytes."""
    if isinstance(files, dict):
        files = [{"name": n, "mimeType": "", "buffer": data} for n, data in files.items()]
    target = place.get_by_role("button", name=button, exact=True)
    with target.page.expect_file_chooser() as chooser:
        target.click()
    chooser.value.set_files(files)


def drop(page, target, *paths):
    """Drag files or folders from the desktop onto an element."""
    target.scroll_into_view_if_needed()
    x, y = point_in(target, 0.5, 0.5)
    data = {"items": [], "files": [*map(str, paths)], "dragOperationsMask": 1}
    session = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        session.send("Input.dispatchDragEvent", {"type": step, "x": x, "y": y, "data": data})


def point_in(element, across, down):
    box = element.bounding_box()
    return box["x"] + across * box["width"], box["y"] + down * box["height"]


def middles(page, selector):
    """Of every match, read in one step, since a live drawing is replaced with each frame."""
    return page.evaluate(
        """selector => [...document.querySelectorAll(selector)]
            .map(element => element.getBoundingClientRect())
            .map(box => [box.x + box.width / 2, box.y + box.height / 2])""",
        selector,
    )


def go(page, name):
    page.get_by_role("navigation").get_by_role("link", name=name).click()


def saved(page, button):
    """The file that a button downloads."""
    with page.expect_download() as download:
        press(page, button)
    return Path(download.value.path())


def card(page, title):
    return page.get_by_role("region", name=title)
