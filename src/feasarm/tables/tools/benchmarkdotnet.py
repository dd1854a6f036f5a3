"""BenchmarkDotNet, as full JSON or as its CSV of measurements.

A candidate is a method with its parameters and its job. The measurements are the workload's actual
iterations. Its own results and `OriginalValues` leave out the outliers that make a tail.
"""

import re
import statistics
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from feasarm.tables.tools.tool import (
    IN_A_PROCESS,
    Entry,
    File,
    Record,
    Summary,
    Tool,
    averaged,
    counted,
    dig,
    flat,
    has,
    under,
)
from feasarm.text import quote

_VALUES, _VALUE = "Statistics.OriginalValues", "Measurement_Value"
_JOB = re.compile(r": (.*?)( \[.*\])?$")  # in "Codec.Encode: DefaultJob [N=16]"
Stages = dict[tuple[str, str], list[float]]  # nanoseconds an operation, by mode and stage
_ACTUAL = ("Workload", "Actual")


def _overhead(stages: Stages) -> float:
    """The cost of an empty iteration, if the tool has taken that off its own results."""
    idle, results = stages["Overhead", "Actual"], stages["Workload", "Result"]
    usual = statistics.median(idle) if idle else 0.0
    taken = min(stages[_ACTUAL]) - min(results) if results and stages[_ACTUAL] else usual
    return usual if taken > usual / 2 else 0.0


def _parameters(text: str | None) -> Record:
    return dict(re.findall(r"([^&=,\[\] ]+)=([^&\]]*?)(?=&|, [^=,]+=|\]|$)", text or ""))


def _read_json(documents: list[Any], file: File) -> Iterator[Entry]:
    for result in (each for document in documents for each in document["Benchmarks"]):
        launches = defaultdict[Any, Stages](lambda: defaultdict(list))
        for each in result.get("Measurements") or ():
            stage = each["IterationMode"], each["IterationStage"]
            launches[each.get("LaunchIndex")][stage].append(
                each["Nanoseconds"] / each["Operations"]
            )
        actual = [
            (at, max(x - _overhead(own), 0.0)) for at, own in launches.items() for x in own[_ACTUAL]
        ]
        values = [x for _, x in actual] or dig(result, "Statistics", "OriginalValues")
        if len(set(map(_has_crashed, launches.values()))) > 1 or not result["Statistics"]:
            actual, values = [], None
        if values and not actual and _VALUES in file.percentiles:
            raise file.refusal(
                "has only OriginalValues, which leave out outliers, so no percentile can be taken "
                "of them. Export the measurements too, with --exporters fulljson."
            )
        job = _JOB.search(result.get("DisplayInfo", ""))
        owner = ".".join(filter(None, map(result.get, ("Namespace", "Type"))))
        yield Entry(
            flat(result) | {_VALUES: values or None},
            ("Method", f"{owner}::{result['Method']}".removeprefix("::")),
            {_VALUES: "ns"},
            _parameters(result.get("Parameters")) | _job(job and job[1]),
            {"job": job and job[1]},
            selector=result.get("FullName") or f"{owner}.{result['Method']}*",
            process=[at for at, _ in actual] or None,
            failed=not values,
        )


def _has_crashed(stages: Stages) -> bool:
    """The results are written last."""
    return not stages["Workload", "Result"]


def _job(name: str | None) -> Record:
    """A job with no name of its own gets a random one in each run."""
    return {} if re.fullmatch(r"Default(Job)?|Job-[A-Z]{6}", name or "") else {"job": name}


def _account(documents: list[Any], entries: Sequence[Entry], file: File) -> Iterator[str]:
    for own in (each.fields for each in entries if each.process):
        results = [
            each["Nanoseconds"] / each["Operations"]
            for each in own["Measurements"]
            if (each["IterationMode"], each["IterationStage"]) == ("Workload", "Result")
        ]
        if len(results) < own.get("Statistics.N", 0):
            yield from counted(
                f"results of {quote(own['Method'])}", own["Statistics.N"], len(results)
            )
        yield from averaged(own["Method"], own.get("Statistics.Mean"), results, file)


def _read_csv(records: Iterable[Record], file: File) -> Iterator[Entry]:
    launches = defaultdict[Any, list[Record]](list)
    for each in records:
        options = tuple(under(each, "Job_").values())
        launches[
            each["Target"], each.get("Params"), options, each.get("Measurement_LaunchIndex")
        ].append(each)
    for (target, params, _, launch), rows in launches.items():
        stages: Stages = defaultdict(list)
        for each in rows:
            stages[_stage(each)].append(file.number(each[_VALUE]))
        overhead, job = _overhead(stages), under(rows[0], "Job_")
        for each in (each for each in rows if _stage(each) == _ACTUAL):
            yield Entry(
                each | {_VALUE: max(file.number(each[_VALUE]) - overhead, 0.0)},
                ("Target", target),
                {_VALUE: "ns"},
                _parameters(params) | _job(job.get("Id")),
                job,
                selector=f"*{target}*",
                process=launch,
                failed=_has_crashed(stages),
            )


def _stage(record: Record) -> tuple[str, str]:
    return record["Measurement_IterationMode"].strip(), record["Measurement_IterationStage"].strip()


_COLUMNS = ("Target", "Measurement_IterationMode", "Measurement_IterationStage", _VALUE)
TOOLS = [
    Tool(
        "BenchmarkDotNet",
        _read_json,
        _account,
        document=lambda first: has(dig(first, "Benchmarks", 0), "Method", "Statistics"),
        timing=IN_A_PROCESS,
    ),
    Tool(
        "BenchmarkDotNet",
        _read_csv,
        None,
        _COLUMNS,
        ("Params", "Measurement_LaunchIndex", "Job_Id", "Job_"),
        timing=IN_A_PROCESS,
    ),
    Summary(("Statistics.Mean",), f"BenchmarkDotNet has them as '{_VALUES}'"),
    Summary(
        ("Method", "Mean"), f"BenchmarkDotNet has them as '{_VALUES}', with --exporters fulljson"
    ),
]
