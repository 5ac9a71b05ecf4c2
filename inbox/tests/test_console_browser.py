"""The console in Chromium."""

import json
import re
import shutil
from urllib.parse import urlencode

import pytest
from console import TOKEN, WITH_CONSOLE
from harness import PATIENCE, Reply, signed, until
from playwright.sync_api import expect, sync_playwright

# An id holds no dot.
HOSTILE = """"'></textarea></title></pre><img src=x onerror=alert(1)><script>alert(2)</script>{{7*7}}&amp;"""
PHONE = {"width": 360, "height": 740}

expect.set_options(timeout=PATIENCE * 1000)


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "Put Chromium on the PATH."
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def inbox(serve, app):
    app.answer = lambda arrival: Reply(500, {"content-type": "text/html"}, HOSTILE.encode())
    return serve("--retry", "none", "--keep-refused", 5, "--forward-header", "x-note", env=WITH_CONSOLE)


@pytest.fixture
def page(browser, inbox):
    """Signed in. The test fails if a script does, if the policy blocks anything, or if anything else is asked."""
    home, faults = f"http://127.0.0.1:{inbox.admin_port}/", []
    with browser.new_context(base_url=home) as context:
        context.set_default_timeout(PATIENCE * 1000)
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: re.search("Content.Security|Trusted", line.text) and faults.append(line.text))
        page.on("request", lambda request: request.url.startswith(home) or faults.append(request.url))
        page.goto("./")
        page.get_by_label("Admin token").fill(TOKEN)
        page.keyboard.press("Enter")
        expect(page.locator("h1")).to_contain_text("No events")
        yield page
    assert not faults


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_hostile_text_stays_text_and_fits_a_phone(page, inbox):
    event_id, body = HOSTILE + "x" * 200, json.dumps({"type": HOSTILE, "to": "\u202egro"}, ensure_ascii=False).encode()
    assert inbox.send(event_id, body, **{"x-note": HOSTILE}) == 204
    inbox.post(HOSTILE.encode(), signed(event_id, b""))
    until(lambda: inbox.ids("--state", "failed") and inbox.json("refused"))
    page.set_viewport_size(PHONE)
    pages = {
        "./": ["1 event failed"],
        "events": [event_id],
        f"events?{urlencode({'type': HOSTILE, 'contains': 'to'})}": [event_id],
        f"find?{urlencode({'q': event_id})}": [event_id, json.dumps(HOSTILE), "\\u{202e}gro", "500 Internal"],
        "confirm?action=erase&seq=1": [event_id],
        f"confirm?{urlencode({'action': 'retry', 'tenant': HOSTILE})}": ["Nothing to retry", HOSTILE],
        "refused": ["Wrong secret or body"],
        "request?seq=1": [event_id],
    }
    for address, texts in pages.items():
        page.goto(address)
        shown = page.locator("main").inner_text()
        assert [text for text in texts if text not in shown] == [], address
        assert page.locator("main img, body script, main [onerror]").count() == 0, address
        assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], address
    page.goto("event?seq=1")
    assert page.title().startswith(HOSTILE)
    assert (
        page.locator(".attempts pre").inner_text() == page.locator("dt:text-is('x-note') + dd").inner_text() == HOSTILE
    )


def test_an_incident_by_keyboard_alone(page, inbox, app):
    for event_id, kind in [("evt_1", "invoice.paid"), ("evt_2", "invoice.paid"), ("evt_3", "run.failed")]:
        inbox.send(event_id, json.dumps({"type": kind}).encode())
    # The page refreshes itself.
    expect(page.locator("h1")).to_contain_text("3 events failed")
    app.answer = lambda arrival: 204

    press(page, "2")
    page.keyboard.press("f")
    page.keyboard.press("Tab")
    page.keyboard.type("invoice.*")
    press(page, "Enter")
    assert page.url.endswith("/events?type=invoice.*")
    expect(page.locator("text=For all that match")).to_be_visible()
    press(page, "r")
    expect(page.locator("h1")).to_have_text("Retry 2 events?")
    expect(page.locator("button.primary")).to_be_focused()
    press(page, "Enter")
    expect(page.get_by_role("status")).to_contain_text("Asked for an attempt of 2 events")
    app.receives(["evt_1", "evt_2"])

    press(page, "2")
    page.keyboard.press("j")
    press(page, "Enter")
    press(page, "p")
    press(page, "Escape")
    press(page, "c")
    expect(page.locator("button.primary")).to_be_focused()
    press(page, "Enter")
    expect(page.locator("h1")).to_have_text("run.failed Cancelled")
    assert len(inbox.ids()) == 3


def test_light_and_dark_and_an_inbox_that_is_gone(page, inbox):
    backgrounds = set()
    for scheme in ["light", "dark"]:
        page.emulate_media(color_scheme=scheme)
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2
    inbox.kill()
    expect(page.get_by_role("alert")).to_contain_text("The inbox does not answer")
    inbox.start()
    expect(page.get_by_label("Admin token")).to_be_visible()
