"""HELM's per_instance_stats.json. A candidate is a run's folder, and a case is an instance."""

from collections.abc import Iterator
from typing import Any

from feasarm.tables.tools.tool import Entry, File, Record, Tool, dig, has


def _read(documents: list[Any], file: File) -> Iterator[Entry]:
    trials: dict[tuple[Any, Any], Record] = {}
    for entry in (each for document in documents for each in document):
        if not entry.get("perturbation"):  # A perturbed instance is another question.
            values = {each["name"]["name"]: each.get("mean") for each in entry["stats"]}
            trials.setdefault((entry["instance_id"], entry.get("train_trial_index")), {}).update(
                values
            )
    for (instance, trial), values in trials.items():
        fields = values | {"instance_id": instance, "train_trial_index": trial}
        yield Entry(fields, ("folder", None), dict.fromkeys(values, ""), case=instance)


def _refuse(documents: list[Any], file: File) -> Iterator[Entry]:
    raise file.refusal(
        "holds only HELM's summaries. A verdict needs the single measurements, which stand beside "
        "it in per_instance_stats.json."
    )


TOOLS = [
    Tool(
        "HELM",
        _read,
        document=lambda first: (
            has(dig(first, 0), "instance_id") and has(dig(first, 0, "stats", 0, "name"), "name")
        ),
    ),
    Tool(
        "HELM",
        _refuse,
        document=lambda first: (
            has(dig(first, 0), "count", "sum") and has(dig(first, 0, "name"), "name")
        ),
    ),
]
