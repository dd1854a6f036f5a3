"""scikit-learn's cv_results_. A candidate is a set of parameters, and a case is a split."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from feasarm.tables.tools.tool import Entry, File, Record, Tool, averaged, named_by, under

_SPLIT = re.compile(r"split([0-9]+)_((?:test|train)_.+)")


def _read(records: Iterable[Record], file: File) -> Iterator[Entry]:
    for record in records:
        scores = defaultdict[str, list[Any]](list)
        for found in filter(None, map(_SPLIT.fullmatch, record)):
            scores[found[2]].append(record[found[0]])
        splits, settings = list(range(len(next(iter(scores.values()))))), under(record, "param_")
        yield Entry(
            record | scores | {"split": splits},
            named_by(settings, "the estimator"),
            dict.fromkeys(scores, ""),
            context=settings,
            case=splits,
        )


def _account(records: Sequence[Record], entries: Sequence[Entry], file: File) -> Iterator[str]:
    for each in entries:
        for name in each.metrics:
            yield from averaged(name, each.fields.get(f"mean_{name}"), each.fields[name], file)


TOOLS = [
    Tool(
        "scikit-learn",
        _read,
        _account,
        ("params", "mean_fit_time"),
        ("param_",),
        also=lambda names: any(map(_SPLIT.fullmatch, names)),
        folds=True,
    )
]
