"""Google Benchmark, as JSON or CSV. Rows such as the mean of the repetitions are left out."""

from collections.abc import Iterable, Iterator
from typing import Any

from feasarm.tables.tools.tool import (
    IN_A_PROCESS,
    Entry,
    File,
    Record,
    Summary,
    Tool,
    dig,
    has,
)

_AGGREGATES = ("_mean", "_median", "_stddev", "_cv", "_BigO", "_RMS")


def _read(records: Iterable[Record], file: File) -> Iterator[Entry]:
    records = list(records)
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
        lambda documents, file: _read((x for each in documents for x in each["benchmarks"]), file),
        document=lambda first: has(first, "context") and has(dig(first, "benchmarks", 0), "name"),
        timing=IN_A_PROCESS,
    ),
    Tool(
        "Google Benchmark",
        _read,
        ("name", "iterations", "real_time", "cpu_time", "time_unit"),
        timing=IN_A_PROCESS,
    ),
    Summary(("real_time", "cpu_time"), _ADVICE),
]
