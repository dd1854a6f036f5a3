"""The names of a suite's arms: in a study, in reports, and in patterns with * for any text."""

import dataclasses
import re
from collections.abc import Mapping
from typing import Any

from feasarm.findings.result import Result, findings_of
from feasarm.tables.candidates import Name, short_names
from feasarm.tables.suite_runs import Case

Params = Mapping[str, Any]


def params_of(case: Case) -> Params:
    """What a study keeps of a test or a benchmark."""
    return {"head": case.name.head, "settings": case.name.settings, "selector": case.selector}


def labels_of(arms: Mapping[str, Params]) -> dict[str, str]:
    names = [Name(each["head"], each["settings"]) for each in arms.values()]
    return dict(zip(arms, short_names(names), strict=True))


def with_labels(result: Result, arms: Mapping[str, Params], **changes: Any) -> Result:
    """With these fields of `Findings`, and with short names in its reports."""
    labels = {name: short for name, short in labels_of(arms).items() if name != short}
    findings = findings_of(result).renamed(labels)
    whole = {short: name for name, short in labels.items()}
    return Result(dataclasses.replace(findings, whole_names=whole, **changes))


def matching(pattern: str, arms: Mapping[str, Params]) -> list[str]:
    """By the whole name, the one in reports, the one in the source, or pytest's id."""
    dotted = re.sub(r"^[^\[]*", lambda x: re.sub(r"\.py::|::|/", ".", x[0]), pattern)
    either = (".*".join(map(re.escape, each.split("*"))) for each in (pattern, dotted))
    fits, labels = re.compile("|".join(either), re.DOTALL).fullmatch, labels_of(arms)

    def spellings(name: str) -> tuple[str, ...]:
        own = arms[name]["selector"].rpartition("\n")[2]
        head, bare = arms[name]["head"], own.removeprefix("Benchmark")
        return name, labels[name], head, head.rpartition(" › ")[2], own, bare

    return [name for name in arms if any(map(fits, spellings(name)))]
