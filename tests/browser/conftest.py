import os
import shutil
from contextlib import ExitStack

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.helpers import lacking

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"]
expect.set_options(timeout=20_000)


@pytest.fixture
def browse(tmp_path, serve):  # so that the browser closes before the server does
    """Opens a link in Chromium, whose camera plays `frames` in a loop. Without them it has none."""
    names = (os.getenv("LAOYOU_TEST_CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    chromium = next(filter(None, map(shutil.which, names)), None)
    if not chromium:
        lacking("Chromium is not on the PATH, and LAOYOU_TEST_CHROMIUM does not name it")
    faults = []

    def start(link, frames=(), locale="zh-CN", script=None):
        film = tmp_path / f"camera-{len(list(tmp_path.iterdir()))}.mjpeg"
        film.write_bytes(b"".join(frames))
        camera = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={film}"]
        options = [*camera, "--use-fake-ui-for-media-stream"] if frames else ["--deny-permission-prompts"]
        browser = stack.enter_context(
            playwright.chromium.launch(executable_path=chromium, args=QUIET + options)
        )
        page = browser.new_page(locale=locale, viewport={"width": 1280, "height": 720})
        page.on("pageerror", faults.append)
        # The browser also logs each 4xx, which the page expects and handles.
        page.on(
            "console",
            lambda line: line.type == "error" and "status of" not in line.text and faults.append(line.text),
        )
        if script:
            page.add_init_script(script)
        page.goto(link)
        return page

    with sync_playwright() as playwright, ExitStack() as stack:
        yield start
    assert faults == []


@pytest.fixture
def kiosk():
    """Makes a device, and gives the link to its page."""

    def link(http, **options):
        device = http.post("/api/devices", json={"name": "kiosk", "liveness": "off"} | options).json()
        return f"{http.base_url}/#key={device['key']}"

    return link
