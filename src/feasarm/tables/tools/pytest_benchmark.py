"""pytest-benchmark, with --benchmark-json. A candidate is a test, in its own module."""

from collections.abc import Iterator
from typing import Any

from feasarm.tables.tools.tool import IN_A_PROCESS, Entry, File, Summary, Tool, dig, has


def _read(documents: list[Any], file: File) -> Iterator[Entry]:
    for result in (each for document in documents for each in document["benchmarks"]):
        yield Entry(
            result,
            ("name", result["name"]),
            {"stats.data": "s"},
            identity={"fullname": result["fullname"]},
        )


TOOLS = [
    Tool(
        "pytest-benchmark",
        _read,
        document=lambda first: has(dig(first, "benchmarks", 0), "name", "fullname", "stats"),
        timing=IN_A_PROCESS,
    ),
    Summary(
        ("stats.rounds", "stats.mean"),
        "pytest-benchmark has them as 'stats.data', with --benchmark-json or --benchmark-save-data",
    ),
]
