"""hyperfine, with --export-json. A candidate is a command with its -L or -P values."""

from collections.abc import Iterator
from typing import Any

from feasarm.tables.tools.tool import WHOLE_RUNS, Entry, File, Summary, Tool, dig, flat, has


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


TOOLS = [
    Tool(
        "hyperfine",
        _read,
        document=lambda first: has(dig(first, "results", 0), "command", "times"),
        timing=WHOLE_RUNS,
    ),
    Summary(("command", "mean"), "hyperfine has them as 'times', with --export-json"),
]
