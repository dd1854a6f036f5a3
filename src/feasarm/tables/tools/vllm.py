"""vLLM's serving benchmark, with --save-detailed. A candidate is a model under one load."""

from collections.abc import Iterator, Sequence
from typing import Any

from feasarm.tables.tools.tool import Entry, File, Summary, Tool, averaged, counted, dig, has

_METRICS = {"ttfts": "s", "itls": "s", "latencies": "s", "input_lens": "", "output_lens": ""}
_SETTINGS = ("request_rate", "max_concurrency", "burstiness", "backend", "label")


def _read(documents: list[Any], file: File) -> Iterator[Entry]:
    for result in documents:
        about = {key: x for key, x in result.items() if isinstance(x, str) or key in _SETTINGS}
        settings = {key: result.get(key) for key in _SETTINGS}
        for at, error in enumerate(result["errors"]):
            values = {name: dig(result, name, at) for name in _METRICS if name in result}
            if not error and (values["ttfts"] == 0 or values.get("output_lens") == 0):
                error = "no token came"
            if gaps := "itls" in file.wanted and values.get("itls"):  # The others go in step.
                values = {k: x if k == "itls" else [x] * len(gaps) for k, x in values.items()}
            yield Entry(
                about | values | {"errors": error, "error": error},
                ("model_id", result["model_id"]),
                _METRICS,
                context=settings,
                process=at if "itls" in file.wanted else None,  # A request's tokens share its luck.
                failed=bool(error),
            )


def _account(documents: list[Any], entries: Sequence[Entry], file: File) -> Iterator[str]:
    for result in documents:
        yield from counted("requests", result.get("num_prompts"), len(result["errors"]))
        pairs = zip(result["ttfts"], result["errors"], strict=True)
        replies = [1000 * file.number(first) for first, error in pairs if not error]
        if len(answered := list(filter(None, replies))) > result.get("completed", len(replies)):
            yield from counted("completed requests", result["completed"], len(answered))
        if len(replies) == result.get("completed"):
            yield from averaged("ttft_ms", result.get("mean_ttft_ms"), replies, file)


TOOLS = [
    Tool("vLLM", _read, _account, document=lambda first: has(first, "model_id", "ttfts", "errors")),
    Summary(("model_id", "mean_ttft_ms"), "vLLM has them as 'ttfts', with --save-detailed"),
]
