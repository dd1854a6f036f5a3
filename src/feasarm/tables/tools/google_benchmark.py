"""Google Benchmark, as JSON or CSV. Rows such as the mean of the repetitions are left out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from feasarm.tables.tools.tool import (
    IN_A_PROCESS,
    Entry,
    File,
    Record,
    Summary,
    Tool,
    averaged,
    counted,
    dig,
    has,
)
from feasarm.text import quote

_AGGREGATES = ("_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS")


def _read(records: Sequence[Record], file: File) -> Iterator[Entry]:
    runs = [each for each in records if not _is_aggregate(each)]
    if records and not runs:
        raise file.refusal(f"holds only summaries. A verdict needs the single runs: {_ADVICE}.")
    for record in runs:
        unit, name = record.get("time_unit") or "", record.get("run_name") or record.get("name")
        yield Entry(
            record | {"error": record.get("error_message")},
            ("run_name", name),
            {"real_time": unit, "cpu_time": unit, "bytes_per_second": "", "items_per_second": ""},
            failed=_is_true(record.get("error_occurred")),
            skipped="were skipped" if _is_skipped(record) else "",
        )


def _account(records: Sequence[Record], entries: Sequence[Entry], file: File) -> Iterator[str]:
    runs = defaultdict[str, list[Record]](list)
    for each in entries:
        runs[each.name[1]].append(each.fields)
    broken = {each.name[1] for each in entries if each.failed or each.skipped}
    means = {x["name"].removesuffix("_mean"): x for x in records if x["name"].endswith("_mean")}
    for name, own in ((name, own) for name, own in runs.items() if name not in broken):
        if len(own) < file.number(stated := own[0].get("repetitions")):
            yield from counted(f"repetitions of {quote(name)}", stated, len(own))
        if means and len(own) > 1 and name not in means:
            yield f"{quote(name)} lacks its closing mean, so the run was cut short"
        if name in means and sum(x["name"] == f"{name}_mean" for x in records) == 1:
            times = [each["real_time"] for each in own]
            yield from averaged(name, means[name].get("real_time"), times, file)


def _benchmarks(documents: list[Any]) -> list[Record]:
    return [each for document in documents for each in document["benchmarks"]]


def _is_aggregate(record: Record) -> bool:
    if "run_type" in record:
        return bool(record["run_type"] == "aggregate")
    return str(record.get("name")).endswith(_AGGREGATES)


def _is_true(cell: Any) -> bool:
    return str(cell).strip().lower() in ("true", "1")


def _is_skipped(record: Record) -> bool:
    """In CSV, a skip has a message that is no error."""
    if _is_true(record.get("skipped")):
        return True
    return bool(record.get("error_message")) and not _is_true(record.get("error_occurred"))


_ADVICE = (
    "Google Benchmark writes them with --benchmark_repetitions=30, unless it is told to report "
    "aggregates only"
)
TOOLS = [
    Tool(
        "Google Benchmark",
        lambda documents, file: _read(_benchmarks(documents), file),
        lambda documents, entries, file: _account(_benchmarks(documents), entries, file),
        opening=r'\s*\{\s*"context":\s*\{[^{}]*"num_cpus"',
        document=lambda first: has(first, "context") and has(dig(first, "benchmarks", 0), "name"),
        timing=IN_A_PROCESS,
        command="./bench --benchmark_filter={filter} --benchmark_out={out}",
    ),
    Tool(
        "Google Benchmark",
        _read,
        _account,
        ("name", "iterations", "real_time", "cpu_time", "time_unit"),
        timing=IN_A_PROCESS,
        command="./bench --benchmark_filter={filter} --benchmark_out={out}",
    ),
    Summary(("real_time", "cpu_time"), _ADVICE),
]
