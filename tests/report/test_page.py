"""The HTML report, in a real browser."""

import os
import shutil

import pytest
from helpers import ODD_NAMES
from playwright.sync_api import sync_playwright

pytestmark = pytest.mark.skipif(
    not shutil.which("chromium") and not os.environ.get("CI"), reason="needs chromium"
)


def test_the_page_sorts_fits_a_phone_and_needs_nothing_else(odd, tmp_path):
    odd.save(path := tmp_path / "report.html")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )
        page = browser.new_page(viewport={"width": 390, "height": 800})
        requests, faults = [], []
        page.on("request", lambda request: requests.append(request.url))
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda fault: faults.append(fault))
        page.goto(path.as_uri())
        table = page.locator("table").first

        def names():
            return table.locator("tbody tr > :first-child").all_inner_texts()

        assert "every requirement" in page.locator("h1").inner_text()
        by_x = [name.replace("\x1b", "\\x1b") for name in ODD_NAMES]
        for expected in (by_x, by_x[::-1]):
            table.get_by_text("x", exact=True).click()
            assert names() == expected
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        browser.close()
    assert (faults, [url for url in requests if not url.startswith("data:")]) == (
        [],
        [path.as_uri()],
    )
