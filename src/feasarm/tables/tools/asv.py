"""airspeed velocity's result files. A candidate is a benchmark with its parameters and commit."""

import itertools
from collections.abc import Iterator
from typing import Any

from feasarm.tables.tools.tool import IN_A_PROCESS, Entry, File, Tool, dig, has


def _read(documents: list[Any], file: File) -> Iterator[Entry]:
    for document in documents:
        results = {
            name: dict(zip(document["result_columns"], row, strict=False))
            for name, row in document["results"].items()
        }
        if not any(each.get("samples") for each in results.values()):
            raise file.refusal(
                "is a result file of asv, and holds only each benchmark's median. A verdict needs "
                "the single measurements, which asv run keeps with --record-samples."
            )
        about = {"commit": str(document.get("commit_hash"))[:8], "env": document.get("env_name")}
        for name, result in results.items():
            combinations = itertools.product(*(result.get("params") or []))
            for at, values in enumerate(combinations):
                settings = {f"param{place}": x for place, x in enumerate(values, 1)}
                samples, median = dig(result, "samples", at), dig(result, "result", at)
                yield Entry(
                    {"name": name, "samples": samples or None} | settings | about,
                    ("name", name),
                    {"samples": "s" if name.rpartition(".")[2].startswith("time") else ""},
                    settings,
                    about,
                    failed=median is None,
                    skipped="were skipped" if median != median else "",
                )


TOOLS = [
    Tool(
        "asv",
        _read,
        None,
        document=lambda first: has(first, "result_columns", "results"),
        timing=IN_A_PROCESS,
    )
]
