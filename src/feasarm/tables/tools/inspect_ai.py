"""Inspect's logs. A candidate is a model with its task's arguments, and a case is a sample."""

from collections.abc import Iterator
from typing import Any

from feasarm.tables.tools.tool import Entry, File, Tool, flat, has, without_seeds

_SETTINGS = ("task_args", "solver_args", "model_generate_config")
_TIMES = {"total_time": "s", "working_time": "s"}


def _read(documents: list[Any], file: File) -> Iterator[Entry]:
    for log in documents:
        about, settings = log["eval"], {"solver": log["eval"].get("solver")}
        for key in _SETTINGS:
            settings |= without_seeds(flat(about.get(key)))
        if log["status"] == "success" and not log.get("samples"):
            raise file.refusal(
                "is an Inspect log with no samples. Run it without --no-log-samples."
            )
        texts = {key: x for key, x in flat(about, "eval.").items() if not isinstance(x, list)}
        for sample in log.get("samples") or [{"id": "none"}]:
            scores = [f"scores.{name}.value" for name in sample.get("scores") or ()]
            scored = [
                key
                for key in flat(sample.get("scores"), "scores.")
                if key.startswith(tuple(scores))
            ]
            yield Entry(
                texts | sample,
                ("model", about["model"]),
                dict.fromkeys(scored, "") | _TIMES,
                settings,
                case=f"{about.get('task')}: {sample['id']}",
                failed=bool(sample.get("error")),
                aborted=log["status"] != "success",
            )


TOOLS = [
    Tool(
        "Inspect",
        _read,
        document=lambda first: has(first, "status") and has(first.get("eval"), "task", "model"),
    )
]
