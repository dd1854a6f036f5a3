"""HELM's per_instance_stats.json. A candidate is a run's folder, and a case is an instance."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from feasarm.tables.tools.tool import Entry, File, Record, Tool, dig, has, refusing


def _read(documents: list[Any], file: File) -> Iterator[Entry]:
    trials = defaultdict[tuple[Any, Any, Any], Record](dict)
    for entry in (each for document in documents for each in document):
        if not entry.get("perturbation"):  # A perturbed instance is another question.
            for each in entry["stats"]:
                key = (
                    entry["instance_id"],
                    entry.get("train_trial_index"),
                    each["name"].get("split"),
                )
                trials[key][each["name"]["name"]] = each.get("mean")
    for (instance, trial, split), values in trials.items():
        fields = values | {"instance_id": instance, "train_trial_index": trial, "split": split}
        yield Entry(
            fields, ("folder", None), dict.fromkeys(values, ""), {"split": split}, case=instance
        )


_ONLY_SUMMARIES = (
    "holds only HELM's summaries. A verdict needs the single measurements, which stand beside it "
    "in per_instance_stats.json."
)


TOOLS = [
    Tool(
        "HELM",
        _read,
        None,
        document=lambda first: (
            has(dig(first, 0), "instance_id") and has(dig(first, 0, "stats", 0, "name"), "name")
        ),
    ),
    Tool(
        "HELM",
        refusing(_ONLY_SUMMARIES),
        None,
        document=lambda first: (
            has(dig(first, 0), "count", "sum") and has(dig(first, 0, "name"), "name")
        ),
    ),
]
