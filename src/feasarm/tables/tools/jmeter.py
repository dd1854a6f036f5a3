"""JMeter, with -l, as CSV or XML. A candidate is a label. It states nothing of the whole run."""

from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element

from feasarm.tables.tools.tool import Entry, File, Record, Summary, Tool

_METRICS = {"elapsed": "ms", "Latency": "ms", "Connect": "ms", "success": "", "bytes": "B"}
_ATTRIBUTES = {
    "ts": "timeStamp", "t": "elapsed", "lt": "Latency", "ct": "Connect", "s": "success",
    "lb": "label", "rc": "responseCode", "rm": "responseMessage", "tn": "threadName", "by": "bytes",
}  # fmt: skip


def _read(records: Iterable[Record], file: File) -> Iterator[Entry]:
    for record in records:
        is_lost = file.number(record["success"]) == 0
        has_failed = is_lost and "success" not in file.wanted
        if is_lost:  # It may have failed quickly, so its time is no result.
            record |= dict.fromkeys(record.keys() & _METRICS.keys() - {"success"})
        record["error"] = record.get("responseMessage") if has_failed else None
        yield Entry(record, ("label", record["label"]), _METRICS, failed=has_failed)


def _read_xml(root: Element, file: File) -> Iterator[Entry]:
    samples = (each.attrib for each in root if each.tag in ("httpSample", "sample"))
    return _read(({_ATTRIBUTES.get(k, k): x for k, x in each.items()} for each in samples), file)


TOOLS = [
    Tool(
        "JMeter",
        _read,
        None,
        ("timeStamp", "elapsed", "label", "responseCode", "success"),
        ("responseMessage", *_METRICS),
    ),
    Tool("JMeter", _read_xml, None, roots=("testResults",)),
    Summary(("Label", "# Samples"), "JMeter writes them with -l results.csv"),
]
