"""pytest-benchmark, with --benchmark-json. A candidate is a test, in its own module."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from feasarm.tables.tools.tool import (
    IN_A_PROCESS,
    Entry,
    File,
    Summary,
    Tool,
    averaged,
    counted,
    dig,
    has,
)
from feasarm.text import quote


def _read(documents: list[Any], file: File) -> Iterator[Entry]:
    for result in (each for document in documents for each in document["benchmarks"]):
        yield Entry(result, ("name", result["fullname"]), {"stats.data": "s"})


def _account(documents: list[Any], entries: Sequence[Entry], file: File) -> Iterator[str]:
    for each in entries:
        name, stats = each.name[1], each.fields["stats"]
        if "data" in stats:
            yield from counted(f"rounds of {quote(name)}", stats.get("rounds"), len(stats["data"]))
            yield from averaged(name, stats.get("mean"), stats["data"], file)


def _argument(node_id: str, folder: Path) -> str | None:
    """The id starts at pytest's root, which may be above the folder."""
    path, mark, rest = node_id.partition("::")
    roots = (folder.absolute(), *folder.absolute().parents)
    found = next((root / path for root in roots if (root / path).is_file()), None)
    return None if found is None else f"{os.path.relpath(found, folder)}{mark}{rest}"


TOOLS = [
    Tool(
        "pytest-benchmark",
        _read,
        _account,
        argument=_argument,
        document=lambda first: has(dig(first, "benchmarks", 0), "name", "fullname", "stats"),
        timing=IN_A_PROCESS,
        command="python -m pytest --benchmark-json {out} {names}",
    ),
    Summary(
        ("stats.rounds", "stats.mean"),
        "pytest-benchmark has them as 'stats.data', with --benchmark-json or --benchmark-save-data",
    ),
]
