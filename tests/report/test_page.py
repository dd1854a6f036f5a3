"""The HTML report, in a real browser, at the widths of a desk and of a phone."""

from helpers import ODD_NAMES

import feasarm as fa


def show(page, result, tmp_path):
    result.save(path := tmp_path / "report.html")
    page.goto(path.as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_the_page_sorts_and_needs_nothing_else(page, odd, tmp_path):
    requests, said = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: said.append(message))
    show(page, odd, tmp_path)
    table = page.locator("table").first
    assert "every requirement" in page.locator("h1").inner_text()
    by_x = [name.replace("\x1b", "\\x1b") for name in ODD_NAMES]
    for expected in (by_x, by_x[::-1]):
        table.get_by_text("x", exact=True).click()
        assert table.locator("tbody tr > :first-child").all_inner_texts() == expected
    assert (said, [url for url in requests if not url.startswith("data:")]) == ([], [page.url])


def test_the_headline_counts_no_doubtful_candidate_as_passing(page, tmp_path):
    rows = [{"arm": "whole", "ok": True}] * 300
    rows += [{"arm": "gappy", "ok": True if n % 4 else None} for n in range(300)]
    show(page, fa.check(rows, arm="arm", require="ok >= 90%", independent=True), tmp_path)
    assert page.locator("h1").inner_text() == "Of 2 candidates, whole meets ok >= 90%."
    assert page.title().startswith("1 meet, 0 fail, 1 not sure")
    assert "results missing" in page.locator("tr[data-name=gappy]").inner_text()


def test_many_slices_fit_and_have_counts_and_no_figure_without_data(page, tmp_path):
    rows = [
        {"arm": arm, "item": n, "language": f"a rather long name {n % 30}", "ok": n % 30 != 7}
        for arm in ("full", "part")
        for n in range(1200)
        if arm == "full" or n % 30 != 3
    ]
    require = "ok >= 50% for each language"
    show(page, fa.check(rows, arm="arm", item="item", require=require), tmp_path)
    part = page.locator("ul[data-name=part] li")
    boxes = part.evaluate_all("all => all.map(each => each.getBoundingClientRect().right)")
    assert (len(boxes), max(boxes) <= page.viewport_size["width"]) == (30, True)
    assert part.filter(has_text="name 3'").inner_text().endswith("no data")
    assert "0% (n=40)" in part.filter(has_text="name 7'").inner_text()
    for name in ("full", "part"):
        assert "name 7'" in page.locator(f"tr[data-name={name}] td").last.inner_text()


def many(arms=60, metrics=14):
    rows = [
        {"arm": f"arm {arm}"} | {f"metric_{k}": arm + k + n / 50 for k in range(metrics)}
        for arm in range(arms)
        for n in range(3)
    ]
    return fa.check(rows, arm="arm", require=[f"metric_{k} <= 40" for k in range(metrics)])


def test_sorting_shows_the_first_row_and_the_focus_is_never_hidden(page, tmp_path):
    show(page, many(metrics=5), tmp_path)
    table = page.locator("table").first
    table.locator("tbody tr").last.scroll_into_view_if_needed()
    (buttons := table.get_by_role("button")).last.evaluate("x => x.click()")
    first = table.locator("tbody tr").first.bounding_box()
    assert 0 <= first["y"] < page.viewport_size["height"]
    buttons.last.focus()
    edge = table.locator("th").first.bounding_box()
    for _ in range(buttons.count() - 2):
        page.keyboard.press("Shift+Tab")
        assert page.locator(":focus").bounding_box()["x"] >= edge["x"] + edge["width"] - 1


def test_it_says_when_requirements_have_no_chart(page, tmp_path):
    show(page, many(arms=3), tmp_path)
    assert "The other 2 have no chart" in page.locator("main").inner_text()


def test_the_bars_of_the_budget_have_the_baseline(page, tmp_path):
    require = "ok >= baseline(ok) - 10%"
    result = fa.identify(lambda _: True, ["new", "old"], require, 40, baseline="old")
    show(page, result, tmp_path)
    assert "old" in page.locator("main").inner_text().partition("Where the budget went")[2]
