"""The live page, from its command."""

import http.client
import json
import signal
import subprocess
import sys
import threading
from contextlib import closing

import pytest
from playwright.sync_api import expect

import feasarm as fa
from feasarm.running.watching import Server, _View
from feasarm.study.watched import Watched

ARMS = ["<img src=x onerror=alert(1)>", *(f"arm {n}" for n in range(40))]


@pytest.fixture
def watched(tmp_path):
    fa.Study(ARMS, "ok >= 50%", 2000, storage=(path := tmp_path / "study.db")).close()
    command = [sys.executable, "-m", "feasarm", "watch", path, "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        yield path, server.stdout.readline().strip(), server
        server.kill()


def test_it_only_reads_and_only_for_its_own_name(watched):
    path, address, _ = watched
    before = path.read_bytes()

    def fetch(method="GET", target="/", **headers):
        with closing(http.client.HTTPConnection(address[len("http://") : -1])) as connection:
            connection.request(method, target, headers=headers)
            return (response := connection.getresponse()).status, response.read()

    assert address.startswith("http://127.0.0.1:")
    assert b"no usable data yet" in fetch()[1]
    assert fetch("HEAD") == (200, b"")
    refused = [fetch(Host="example.com"), fetch("POST"), fetch(target="/study.db")]
    assert [status for status, _ in refused] == [403, 405, 404]
    version = json.loads(fetch(target="/live")[1])["version"]
    assert json.loads(fetch(target=f"/live?shown={version}")[1])["content"] == ""
    assert path.read_bytes() == before


def test_a_large_study_is_assessed_again_only_once_it_has_changed_enough(tmp_path, monkeypatch):
    monkeypatch.setattr("feasarm.study.watched._LARGE", 100)
    study = fa.Study(["close", "late"], "ok >= 50%", 2000, storage=(path := tmp_path / "study.db"))
    onlooker = Watched(path)

    def look_after(arm, results):
        for ok in results:
            study.record(arm, {"ok": ok})
        sight = onlooker.look()
        return sight.findings.spent, sum(x.n for x in sight.findings.verdicts), sight.activity.lags

    assert look_after("close", [True, False] * 450) == (900, 900, False)
    assert look_after("close", [True, False]) == (902, 900, True)
    assert look_after("close", [True, False] * 9) == (920, 920, False)
    while not study.result()["late"].settled:
        spent, counted, lags = look_after("late", [True])
    assert (counted, lags, spent < 1.02 * 920) == (spent, False, True)


def test_it_advances_during_a_run_with_four_writers(watched, page):
    path, address, server = watched
    halfway, go_on = threading.Barrier(5), threading.Event()

    def write():
        study = fa.Study.open(path)
        for trial in study.ask(30):
            study.fail(trial, "<b>down</b>") if trial.id == 7 else study.tell(trial, {"ok": True})
        held = study.ask()
        halfway.wait(200)
        go_on.wait(200)
        while held:
            for trial in held:
                study.tell(trial, {"ok": True})
            held = study.ask(20)

    writers = [threading.Thread(target=write, daemon=True) for _ in range(4)]
    expect.set_options(timeout=120_000)
    page.goto(address)
    expect(page.locator("h1")).to_contain_text("no usable data yet")
    expect(page.locator("#state")).to_contain_text("Measuring has not started")
    for writer in writers:
        writer.start()
    halfway.wait(200)
    expect(page.locator("main")).to_contain_text("Under way, 4 in all")
    expect(page.locator("main")).to_contain_text("<b>down</b>")
    expect(page.locator("#last")).to_contain_text("ago, on")
    for _ in range(2):
        (heading := page.get_by_role("button", name="candidate")).click()
    page.locator(".scroll").evaluate("box => box.scrollTop = 90")
    # A row above those in view grows, as one does when its words change.
    page.evaluate("document.styleSheets[0].insertRule('tbody tr:first-child { height: 150px }')")
    page.locator("tr[data-name='arm 35'] td").first.evaluate(
        "x => getSelection().selectAllChildren(x)"
    )
    go_on.set()
    expect(page.locator("h1")).to_contain_text("candidates meet ok >= 50%")
    expect(page.locator("#state")).to_contain_text("The study has ended")
    expect(heading).to_be_focused()
    assert page.evaluate("getSelection().toString()") == "arm 35"
    assert page.locator("td").first.inner_text() == "arm 39"
    assert page.locator(".scroll").evaluate("box => box.scrollTop") == 90
    for writer in writers:
        writer.join()
    path.unlink()
    expect(page.locator("#trouble")).to_contain_text("study.db has gone away")
    server.terminate()
    expect(page.locator("#trouble")).to_contain_text("watch has gone away")


def test_it_says_when_measuring_has_stopped(tmp_path, monkeypatch):
    study = fa.Study(["a"], "ok >= 50%", 99, storage=(path := tmp_path / "study.db"))
    view = _View(path)
    study.tell(study.ask()[0], {"ok": True})
    assert "Measuring." in view.current()["content"]
    monkeypatch.setattr("feasarm.study.watched._IDLE", 0)
    view._next = float("inf")  # However slow the drawing is, the news does not wait for it.
    assert "no trial is under way" in view.current()["content"]
    call = f"identify(lambda _: os._exit(0), ['a'], 'ok >= 50%', 99, storage={str(path)!r})"
    dying = f"import feasarm, os; feasarm.{call}"
    subprocess.run([sys.executable, "-c", dying], check=True)
    assert "is no longer running" in view.current()["content"]


def test_it_takes_the_same_port_again_for_one_study(tmp_path):
    fa.Study(["a"], "ok >= 50%", 10, storage=(path := tmp_path / "study.db")).close()
    with Server(path, None) as first, Server(path, None) as beside:
        ports = first.server_port, beside.server_port
    with Server(path, None) as again:
        assert again.server_port == ports[0] != ports[1]


def test_what_is_being_read_stays_in_place_and_a_silent_server_is_noticed(watched, page):
    path, address, server = watched
    expect.set_options(timeout=60_000)
    with fa.Study.open(path) as study:
        for trial in study.ask(82):
            study.tell(trial, {"ok": True})
        page.goto(address)
        heading = page.get_by_role("heading", name="Where the budget went")
        heading.evaluate("x => x.scrollIntoView()")
        before = heading.bounding_box()["y"]
        for trial in study.ask(41)[:30]:
            study.fail(trial, f"error {trial.id}")
        expect(page.locator("main")).to_contain_text("Under way")
    assert abs(heading.bounding_box()["y"] - before) <= 2
    server.send_signal(signal.SIGSTOP)
    expect(page.locator("body")).to_contain_text("is not answering")
