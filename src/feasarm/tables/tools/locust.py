"""Locust, whose own CSV files hold only summaries."""

from collections.abc import Iterable, Iterator

from feasarm.tables.tools.tool import (
    Entry,
    File,
    Record,
    Summary,
    Tool,
)

_ADVICE = (
    "Locust's CSV files hold only summaries. Write a row for each request from a listener on "
    "events.request"
)


def _refuse(records: Iterable[Record], file: File) -> Iterator[Entry]:
    """These rows look like many measurements, and each repeats those before it."""
    raise file.refusal(f"has running totals. A verdict needs the single measurements: {_ADVICE}.")


TOOLS = [
    Tool("Locust", _refuse, ("Timestamp", "Total Request Count")),
    Summary(("Name", "Request Count"), _ADVICE),
]
