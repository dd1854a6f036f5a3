"""Criterion.rs's raw.csv. A sample is the total time of `iteration_count` iterations."""

from collections.abc import Iterable, Iterator

from feasarm.tables.tools.tool import (
    IN_A_PROCESS,
    Entry,
    File,
    Record,
    Tool,
)

_VALUE, _NAMES = "sample_measured_value", ("group", "function", "value")


def _read(records: Iterable[Record], file: File) -> Iterator[Entry]:
    for record in records:
        parts = {key: record[key] for key in _NAMES}
        yield Entry(
            record | {_VALUE: file.number(record[_VALUE]) / file.number(record["iteration_count"])},
            ("benchmark", "/".join(str(each) for each in parts.values() if each not in ("", None))),
            {_VALUE: record.get("unit") or ""},
            parts,
        )


TOOLS = [
    Tool(
        "Criterion.rs", _read, (*_NAMES, _VALUE, "iteration_count"), ("unit",), timing=IN_A_PROCESS
    )
]
