"""hyperfine, with --export-json. A candidate is a command with its -L or -P values."""

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from feasarm.tables.tools.tool import (
    WHOLE_RUNS,
    Entry,
    File,
    Summary,
    Tool,
    averaged,
    counted,
    dig,
    flat,
    has,
)
from feasarm.text import quote


def _read(documents: list[Any], file: File) -> Iterator[Entry]:
    for result in (each for document in documents for each in document["results"]):
        failed = None  # With -i it also times runs that crash, unless their codes are asked for.
        if "exit_codes" in result and "exit_codes" not in file.wanted and "failed" not in result:
            failed = [file.number(code) != 0 for code in result["exit_codes"]]
        metrics = {"times": "s", "memory_usage_byte": "B"}
        yield Entry(
            result,
            ("command", result["command"]),
            metrics,
            flat(result.get("parameters")),
            failed=failed,
        )


_MEMORY = "memory_usage_byte"


def _account(documents: list[Any], entries: Sequence[Entry], file: File) -> Iterator[str]:
    for each in entries:
        name, own = each.name[1], each.fields
        yield from averaged(name, own.get("mean"), own["times"], file)
        yield from counted(
            f"runs of {quote(name)}", len(own.get("exit_codes") or own["times"]), len(own["times"])
        )
    for document in documents if _MEMORY in file.wanted else ():
        peaks = [each.get(_MEMORY) or [0] for each in document["results"]]
        if any(0 < min(later) <= 1.01 * max(first) for first, later in itertools.pairwise(peaks)):
            yield (
                "hyperfine gives each command the highest memory of all commands so far, so it "
                "cannot compare them, as feasarm compare --metric memory can"
            )


TOOLS = [
    Tool(
        "hyperfine",
        _read,
        _account,
        document=lambda first: has(dig(first, "results", 0), "command", "times"),
        timing=WHOLE_RUNS,
    ),
    Summary(("command", "mean"), "hyperfine has them as 'times', with --export-json"),
]
