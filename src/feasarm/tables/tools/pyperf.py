"""pyperf. A candidate is a benchmark of the suite. Warm-ups and calibration have no `values`."""

from collections.abc import Iterator
from typing import Any

from feasarm.tables.tools.tool import IN_A_PROCESS, Entry, File, Tool, dig, has

_UNITS = {"second": "s", "byte": "B"}


def _read(documents: list[Any], file: File) -> Iterator[Entry]:
    for document in documents:
        for benchmark in document["benchmarks"]:
            about = document.get("metadata", {}) | benchmark.get("metadata", {})
            runs = [run["values"] for run in benchmark["runs"] if run.get("values")]
            yield Entry(
                {
                    "metadata": about,
                    "name": about.get("name"),
                    "values": [x for run in runs for x in run],
                },
                ("name", about.get("name", "benchmark")),
                {"values": _UNITS.get(about.get("unit", "second"), "")},
                context={"python": about.get("python_version")},
                process=[at for at, run in enumerate(runs) for _ in run],
            )


TOOLS = [
    Tool(
        "pyperf",
        _read,
        None,
        document=lambda first: has(first, "version") and has(dig(first, "benchmarks", 0), "runs"),
        timing=IN_A_PROCESS,
    )
]
