"""vLLM's serving benchmark, with --save-detailed. A candidate is a model under one load."""

from collections.abc import Iterator
from typing import Any

from feasarm.tables.tools.tool import Entry, File, Summary, Tool, dig, has

_METRICS = {"ttfts": "s", "itls": "s", "latencies": "s", "input_lens": "", "output_lens": ""}
_SETTINGS = ("request_rate", "max_concurrency", "burstiness", "backend", "label")


def _read(documents: list[Any], file: File) -> Iterator[Entry]:
    for result in documents:
        about = {key: x for key, x in result.items() if isinstance(x, str) or key in _SETTINGS}
        settings = {key: result.get(key) for key in _SETTINGS}
        for at, error in enumerate(result["errors"]):
            values = {name: dig(result, name, at) for name in _METRICS if name in result}
            fields = about | values | {"errors": error, "error": error}
            yield Entry(
                fields, ("model_id", result["model_id"]), _METRICS, settings, failed=bool(error)
            )


TOOLS = [
    Tool("vLLM", _read, document=lambda first: has(first, "model_id", "ttfts", "errors")),
    Summary(("model_id", "mean_ttft_ms"), "vLLM has them as 'ttfts', with --save-detailed"),
]
