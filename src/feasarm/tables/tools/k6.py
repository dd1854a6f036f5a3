"""k6, with --out csv or --out json. A candidate is a request's name and tags, or a check.

The points of one request, one for each of its metrics, make one measurement. The file says nothing
of how the run ended.
"""

import dataclasses
import functools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from feasarm.tables.tools.tool import LINE, Entry, File, Record, Summary, Tool, has
from feasarm.text import listing, quote

_TAGS = ("method", "scenario", "group", "check")
_NOT_THE_SCRIPTS = frozenset([
    *_TAGS, "name", "url", "status", "proto", "subproto", "error", "error_code",
    "expected_response", "tls_version", "ocsp_status", "service", "ip", "vu", "iter",
])  # fmt: skip
_TIME = re.compile(r"http_req_(?!failed)|_duration$")
_TIMED_OUT = (1050, 1211)  # These are error codes.
_METRICS = "(metrics)"


def _read(points: Iterable[Record], file: File) -> Iterator[Entry]:
    """An iteration that was dropped, as the server was too slow, has failed in all its requests."""
    kinds = {_kind(name) for name in file.wanted} - {"failed"}
    if len(kinds) > 1:
        raise file.refusal(
            f"has {listing(sorted(file.wanted))} on different measurements, such as requests and "
            "checks. Check each kind with a command of its own."
        )
    dropped, seen, examples = Counter[Any](), dict[str, None](), dict[Any, Entry]()
    for row in _rows(points, kinds, dropped, seen):
        yield (entry := _entry(row, file))
        examples.setdefault((row["name"], *entry.settings.items()), entry)
    if kinds and seen and not examples:
        raise file.refusal(
            f"has no {listing(map(quote, file.wanted))}, so the script may have stopped before "
            f"that. Its metrics are {listing(map(quote, seen), 20)}."
        )
    for entry in examples.values() if "dropped_iterations" not in kinds else ():
        fields = entry.fields | dict.fromkeys(entry.metrics) | {"error": "dropped by k6"}
        lost = dataclasses.replace(entry, fields=fields, failed=True)
        yield from [lost] * dropped[entry.fields.get("scenario")]


def _rows(
    points: Iterable[Record], kinds: set[str], dropped: Counter[Any], seen: dict[str, None]
) -> Iterator[Record]:
    row: Record = {}
    before, is_wanted = None, functools.cache(lambda metric: not kinds or _kind(metric) in kinds)
    for point in points:
        if not (metric := point.pop("metric_name")):
            continue
        seen[metric] = None
        if metric == "dropped_iterations":
            dropped[point.get("scenario")] += 1
        if not is_wanted(metric) or (not kinds and metric in ("vus", "vus_max")):
            continue
        key = (_kind(metric), *map(point.get, ("name", "status", "extra_tags", *_TAGS)))
        if row and (key != before or metric in row):
            yield row
            row = {}
        row, before = row or point, key
        row[metric] = point.pop("metric_value")
        row.setdefault(_METRICS, []).append(metric)
    if row:
        yield row


def _kind(metric: str) -> str:
    return "request" if metric.lower().startswith(("http_req", "time")) else metric.lower()


def _entry(row: Record, file: File) -> Entry:
    """A request that k6 counts as failed has failed, unless http_req_failed is asked for."""
    names = [name for name in row.pop(_METRICS) if name != "http_reqs"]
    metrics = {name: "ms" if _TIME.search(name) else "" for name in names}
    row["name"] = row.get("name") or row.get("check") or row.get("scenario") or "all"
    is_lost = file.number(row.get("status")) == 0 or file.number(row.get("expected_response")) == 0
    is_counted = "http_req_failed" in file.wanted
    if is_lost and is_counted and file.number(row.get("error_code")) not in _TIMED_OUT:
        # An error may be quick, and is no reply.
        row |= dict.fromkeys(metrics.keys() - {"http_req_failed"})
    pairs = (each.partition("=") for each in str(row.get("extra_tags") or "").split("&"))
    own = {key: value for key, mark, value in pairs if mark}
    settings = {tag: row.get(tag) for tag in _TAGS if row.get(tag) not in (row["name"], "default")}
    failed = is_lost and not is_counted
    return Entry(own | row, ("name", row["name"]), metrics, settings | own, failed=failed)


def _points(documents: list[Any]) -> Iterator[Record]:
    for line, each in enumerate(documents, 1):
        if each.get("type") == "Point":
            tags = each["data"].get("tags") or {}
            own = "&".join(f"{key}={tags[key]}" for key in sorted(tags.keys() - _NOT_THE_SCRIPTS))
            point = {"metric_name": each["metric"], "metric_value": each["data"]["value"]}
            yield (
                tags
                | point
                | {"extra_tags": own, "timestamp": each["data"].get("time"), LINE: line}
            )


_ADVICE = "k6 writes them with --out csv=results.csv"
TOOLS = [
    Tool(
        "k6",
        _read,
        None,
        ("metric_name", "timestamp", "metric_value", "check", "expected_response"),
        ("name", "status", "error_code", "extra_tags", *_TAGS),
    ),
    Tool(
        "k6",
        lambda documents, file: _read(_points(documents), file),
        None,
        document=lambda x: has(x, "metric", "data") and x.get("type") in ("Metric", "Point"),
    ),
    Summary(("metrics.http_req_duration.avg",), _ADVICE),
    Summary(("metrics.http_req_duration.values.avg",), _ADVICE),
]
