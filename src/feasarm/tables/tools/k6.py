"""k6, with --out csv or --out json. A candidate is a request's name and method, or a check.

The points of one request, one for each of its metrics, make one measurement.
"""

import functools
import re
from collections.abc import Iterable, Iterator
from typing import Any

from feasarm.tables.tools.tool import (
    LINE,
    Entry,
    File,
    Record,
    Summary,
    Tool,
    has,
)
from feasarm.text import listing

_TAGS = ("method", "scenario", "group", "check")
_TIME = re.compile(r"http_req_(?!failed)|_duration$")
_TIMED_OUT = (1050, 1211)  # These are error codes.


def _read(points: Iterable[Record], file: File) -> Iterator[Entry]:
    kinds = {_kind(name) for name in file.wanted} - {"failed"}
    if len(kinds) > 1:
        raise file.refusal(
            f"has {listing(sorted(file.wanted))} on different measurements, such as requests and "
            "checks. Check each kind with a command of its own."
        )
    row: Record = {}
    before, is_wanted = None, functools.cache(lambda metric: not kinds or _kind(metric) in kinds)
    for point in points:
        metric = point.pop("metric_name")
        if not (metric and is_wanted(metric)) or (not kinds and metric in ("vus", "vus_max")):
            continue
        key = (_kind(metric), *map(point.get, ("name", "status", *_TAGS)))
        if row and (key != before or metric in row):
            yield _run(row, file)
            row = {}
        row, before = row or point, key
        row[metric] = point.pop("metric_value")
        row.setdefault(_METRICS, []).append(metric)
    if row:
        yield _run(row, file)


_METRICS = "(metrics)"


def _kind(metric: str) -> str:
    return "request" if metric.lower().startswith("http_req") else metric.lower()


def _run(row: Record, file: File) -> Entry:
    """A request with no reply has failed, unless http_req_failed is there to count it."""
    metrics = {
        name: "ms" if _TIME.search(name) else ""
        for name in row.pop(_METRICS)
        if name != "http_reqs"
    }
    row["name"] = row.get("name") or row.get("check") or row.get("scenario") or "all"
    is_lost, is_counted = file.number(row.get("status")) == 0, "http_req_failed" in file.wanted
    if is_lost and is_counted and file.number(row.get("error_code")) not in _TIMED_OUT:
        # A refusal is quick, and is no reply.
        row |= dict.fromkeys(metrics.keys() - {"http_req_failed"})
    settings = {tag: row.get(tag) for tag in _TAGS if row.get(tag) != row["name"]}
    return Entry(row, ("name", row["name"]), metrics, settings, failed=is_lost and not is_counted)


def _points(documents: list[Any]) -> Iterator[Record]:
    for line, each in enumerate(documents, 1):
        if each.get("type") == "Point":
            point = {"metric_name": each["metric"], "metric_value": each["data"]["value"]}
            yield (
                (each["data"].get("tags") or {})
                | point
                | {"timestamp": each["data"].get("time"), LINE: line}
            )


_ADVICE = "k6 writes them with --out csv=results.csv"
TOOLS = [
    Tool(
        "k6",
        _read,
        ("metric_name", "timestamp", "metric_value", "check", "expected_response"),
        ("name", "status", "error_code", *_TAGS),
    ),
    Tool(
        "k6",
        lambda documents, file: _read(_points(documents), file),
        document=lambda first: (
            has(first, "metric", "data") and first.get("type") in ("Metric", "Point")
        ),
    ),
    Summary(("metrics.http_req_duration.avg",), _ADVICE),
    Summary(("metrics.http_req_duration.values.avg",), _ADVICE),
]
