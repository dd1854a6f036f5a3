import os
import shutil

import numpy as np
import pytest
from helpers import ODD_NAMES
from playwright.sync_api import sync_playwright

import feasarm as fa


@pytest.fixture(scope="session")
def odd():
    """A result whose arms, metric and error all have awkward names."""
    study = fa.Study(ODD_NAMES, ["x <= 4.5", "`$y$ <i>` <= 1"], 400)
    study.fail(study.ask()[0], "<script>alert(1)</script>\x1b[2J")
    while trials := study.ask():
        rng, at = np.random.default_rng(trials[0].seed), ODD_NAMES.index(trials[0].arm)
        study.tell(trials[0], {"x": rng.normal(at), "$y$ <i>": rng.normal()})
    return study.result()


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium") and not os.environ.get("CI"):
        pytest.skip("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-gpu"]
        )


@pytest.fixture(params=[1200, 390], ids=["desk", "phone"])
def page(browser, request):
    """No script on it may fail, and none of a user's may run."""
    opened, faults = browser.new_page(viewport={"width": request.param, "height": 800}), []
    for event in ("pageerror", "dialog"):
        opened.on(event, lambda fault: faults.append(fault))
    yield opened
    opened.close()
    assert faults == []
