"""Inspect's logs. A candidate is a model with its arguments and its task's, and a case a sample."""

import math
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from feasarm.tables.numbers import GRADES
from feasarm.tables.tools.tool import (
    Entry,
    File,
    Record,
    Tool,
    averaged,
    counted,
    dig,
    flat,
    has,
    without_seeds,
)
from feasarm.text import quote

_SETTINGS = ("task_args", "solver_args", "model_args", "model_generate_config")
_TIMES = {"total_time": "s", "working_time": "s"}
_PLAIN: dict[str, Callable[[list[float]], float]] = {
    "median": statistics.median, "mode": statistics.mode, "max": max,
}  # fmt: skip


def _read(documents: list[Any], file: File) -> Iterator[Entry]:
    for log in documents:
        about = log["eval"]
        settings = {key: about.get(key) for key in ("solver", "model_base_url")}
        for key in _SETTINGS:
            settings |= without_seeds(flat(about.get(key)))
        if log["status"] == "success" and not log.get("samples"):
            raise file.refusal(
                "is an Inspect log with no samples. Run it without --no-log-samples."
            )
        texts = {key: x for key, x in flat(about, "eval.").items() if not isinstance(x, list)}
        samples = log.get("samples") or [{"id": "none"}]
        for sample, scores in zip(samples, _scores(log, samples, file), strict=True):
            yield Entry(
                texts | flat(sample.get("scores"), "scores.") | sample | {"scores": None} | scores,
                ("model", about["model"]),
                dict.fromkeys(scores, "") | _TIMES,
                context={key: x for key, x in settings.items() if "api_key" not in key},
                case=f"{about.get('task')}: {sample['id']}",
                failed=bool(sample.get("error")),
            )


def _scores(log: Record, samples: list[Record], file: File) -> list[Record]:
    """Under a reducer other than the mean, each epoch of a sample has the reduced score."""
    found, by_id = list[Record](), defaultdict[Any, list[Record]](list)
    for sample in samples:
        values = {
            name: {"value": x.get("value")} for name, x in (sample.get("scores") or {}).items()
        }
        found.append(flat(values, "scores."))
        by_id[sample["id"]].append(found[-1])
    if (name := _reducer(log)) == "mean":
        return found
    for epochs in by_id.values():
        for key in dict.fromkeys(key for each in epochs for key in each):
            numbers = [_number(each.get(key), file) for each in epochs]
            reduced = None if any(map(math.isnan, numbers)) else _reduced(name, numbers, file)
            for each in epochs:
                each[key] = reduced
    return found


def _number(score: Any, file: File) -> float:
    return file.number(GRADES.get(score, score) if isinstance(score, str) else score)


def _reducer(log: Record) -> str:
    return str(dig(log, "eval", "config", "epochs_reducer", 0) or "mean")


def _reduced(name: str, values: list[float], file: File) -> float:
    right = sum(value >= 1 for value in values)
    if name in _PLAIN:
        return _PLAIN[name](values)
    if found := re.fullmatch(r"at_least_([0-9]+)", name):
        return float(right >= int(found[1]))
    if found := re.fullmatch(r"pass_at_([0-9]+)", name):
        tries = min(int(found[1]), len(values))
        return 1 - math.comb(len(values) - right, tries) / math.comb(len(values), tries)
    raise file.refusal(
        f"joins its epochs with {quote(name)}, which feasarm does not know. Write one score for "
        "each sample to a table, and check that."
    )


def _account(documents: list[Any], entries: Sequence[Entry], file: File) -> Iterator[str]:
    for log in documents:
        if log["status"] != "success":
            yield f"its status is {quote(log['status'])}, so the run was stopped before its end"
            continue
        whole = [each for each in log["samples"] if not each.get("error")]
        yield from counted(
            "completed samples", dig(log, "results", "completed_samples"), len(whole)
        )
        scores = _scores(log, whole, file)
        for each in dig(log, "results", "scores") or ():
            is_ours = (each.get("reducer") or _reducer(log)) == _reducer(log)
            if is_ours and len(whole) == len(log["samples"]):
                stated = dig(each, "metrics", "accuracy", "value")
                values = [_number(own.get(f"scores.{each['name']}.value"), file) for own in scores]
                yield from averaged(each["name"], stated, values, file)


TOOLS = [
    Tool(
        "Inspect",
        _read,
        _account,
        document=lambda first: has(first, "status") and has(first.get("eval"), "task", "model"),
    )
]
