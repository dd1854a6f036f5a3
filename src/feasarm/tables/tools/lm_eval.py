"""lm-evaluation-harness, with --log_samples. A candidate is a folder, and a case a document."""

import re
from collections.abc import Iterator
from typing import Any

from feasarm.tables.tools.tool import LINE, Entry, File, Summary, Tool, has
from feasarm.text import quote

_TASK = re.compile(r"samples_(.*)_[0-9]{4}-[0-9]{2}-[0-9]{2}T")


def _read(documents: list[Any], file: File) -> Iterator[Entry]:
    task = found[1] if file.path and (found := _TASK.match(file.path.name)) else ""
    for line, sample in enumerate(documents, 1):
        names = sample.get("metrics") or [key for key, x in sample.items() if type(x) is float]
        pooled = [key for key in names if isinstance(sample.get(key), list) or "perplexity" in key]
        if name := next((key for key in pooled if key in file.wanted), None):
            raise file.refusal(
                f"has no score for each sample under {quote(name)}. lm-evaluation-harness works "
                "that out from all samples together, as from pairs of a label and a prediction, so "
                "it is no mean of rows. Require a metric such as acc or exact_match."
            )
        yield Entry(
            {LINE: line, "task": task} | sample,
            ("folder", None),
            {name: "" for name in names if name not in pooled},
            {"filter": None if sample.get("filter") == "none" else sample.get("filter")},
            case=f"{task}: {sample['doc_id']}",
        )


def _is_sample(first: Any) -> bool:
    return has(first, "doc_id", "filtered_resps") or has(first, "doc_id", "doc_hash", "metrics")


TOOLS = [
    Tool("lm-evaluation-harness", _read, None, document=_is_sample),
    Summary(("lm_eval_version",), "lm-evaluation-harness writes them with --log_samples"),
]
