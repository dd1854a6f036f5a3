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
