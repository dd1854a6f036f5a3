"""Criterion.rs's sample.json and raw.csv. A sample is the total time of many iterations."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from feasarm.tables.tools.tool import (
    IN_A_PROCESS,
    Entry,
    File,
    Record,
    Tool,
    averaged,
    counted,
    dig,
    has,
)

_VALUE, _NAMES = "sample_measured_value", ("group", "function", "value")


def _read_csv(records: Iterable[Record], file: File) -> Iterator[Entry]:
    for record in records:
        parts = {key: record[key] for key in _NAMES}
        yield Entry(
            record | {_VALUE: file.number(record[_VALUE]) / file.number(record["iteration_count"])},
            ("benchmark", "/".join(str(each) for each in parts.values() if each not in ("", None))),
            {_VALUE: record.get("unit") or ""},
            context=parts,
        )


def _read_json(documents: list[Any], file: File) -> Iterator[Entry]:
    """It stands in BENCHMARK/new, or in the folder of a saved baseline."""
    folder = file.path.absolute().parent if file.path else None
    name = dig(_beside(file, "benchmark.json"), "full_id") or (folder and folder.parent.name)
    for each in documents:
        pairs = zip(each["times"], each["iters"], strict=False)
        yield Entry(
            {"times": [total / count for total, count in pairs]},
            ("benchmark", name or "benchmark"),
            {"times": "ns"},
            context={"baseline": folder and folder.name},
        )


def _account(documents: list[Any], entries: Sequence[Entry], file: File) -> Iterator[str]:
    stated = dig(_beside(file, "estimates.json"), "mean", "point_estimate")
    for document, entry in zip(documents, entries, strict=True):
        yield from counted("samples", len(document["iters"]), len(document["times"]))
        yield from averaged(entry.name[1], stated, entry.fields["times"], file)


def _beside(file: File, name: str) -> Any:
    is_there = file.path and file.path.with_name(name).is_file()
    return json.loads(file.path.with_name(name).read_bytes()) if file.path and is_there else None


TOOLS = [
    Tool(
        "Criterion.rs",
        _read_csv,
        None,
        (*_NAMES, _VALUE, "iteration_count"),
        ("unit",),
        timing=IN_A_PROCESS,
    ),
    Tool(
        "Criterion.rs",
        _read_json,
        _account,
        document=lambda first: has(first, "sampling_mode", "iters", "times"),
        timing=IN_A_PROCESS,
    ),
]
