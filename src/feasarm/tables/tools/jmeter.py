"""JMeter, with -l. A candidate is a label. Require `success` to bound the failures."""

from collections.abc import Iterable, Iterator

from feasarm.tables.tools.tool import (
    Entry,
    File,
    Record,
    Summary,
    Tool,
)

_METRICS = {"elapsed": "ms", "Latency": "ms", "Connect": "ms", "success": "", "bytes": "B"}


def _read(records: Iterable[Record], file: File) -> Iterator[Entry]:
    for record in records:
        # A request that failed may have failed quickly, so its time is no result by itself.
        has_failed = file.number(record["success"]) == 0 and "success" not in file.wanted
        error = record.get("responseMessage") if has_failed else None
        yield Entry(
            record | {"error": error}, ("label", record["label"]), _METRICS, failed=has_failed
        )


TOOLS = [
    Tool(
        "JMeter",
        _read,
        ("timeStamp", "elapsed", "label", "responseCode", "success"),
        ("responseMessage", *_METRICS),
    ),
    Summary(("Label", "# Samples"), "JMeter writes them with -l results.csv"),
]
