"""JMH, with -rf json. A candidate is a benchmark with its mode, threads and @Param values."""

from collections.abc import Iterator, Sequence
from typing import Any

from feasarm.limits import within_limit
from feasarm.randomness import shuffled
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
    refusing,
)
from feasarm.text import quote

_OF_THE_JVM = ("jdkVersion", "vmName", "jvmArgs", "jvm")


_ONLY_SUMMARIES = (
    "holds only summaries. A verdict needs the single measurements: JMH has them as "
    "'primaryMetric.rawData', with -rf json."
)


def _read(documents: list[Any], file: File) -> Iterator[Entry]:
    for result in (each for document in documents for each in document):
        measured = {"primaryMetric": result["primaryMetric"]} | {
            f"secondaryMetrics.{name}": each
            for name, each in result.get("secondaryMetrics", {}).items()
        }
        forks = {f"{name}.rawData": _forks(each) for name, each in measured.items()}
        values = {name: [x for fork in each for x in fork] for name, each in forks.items() if each}
        first = next((name for name in values if name in file.wanted), "primaryMetric.rawData")
        threads = None if result.get("threads") == 1 else result.get("threads")
        yield Entry(
            flat(result) | values,
            ("benchmark", result["benchmark"]),
            {f"{name}.rawData": each.get("scoreUnit", "") for name, each in measured.items()},
            flat(result.get("params")) | {"mode": result.get("mode"), "threads": threads},
            {key: result.get(key) for key in _OF_THE_JVM},
            process=[at for at, fork in enumerate(forks[first]) for _ in fork],
        )


def _account(documents: list[Any], entries: Sequence[Entry], file: File) -> Iterator[str]:
    for each in entries:
        name, own = each.name[1], each.fields
        forks = own.get("primaryMetric.rawDataHistogram") or []
        if own.get("forks") and (count := len(forks) or len(set(each.process))):
            yield from counted(f"forks of {quote(name)}", own["forks"], count)
        yield from averaged(
            name, own.get("primaryMetric.score"), own.get("primaryMetric.rawData"), file
        )


def _forks(metric: Record) -> list[list[float]]:
    """In sample mode, an iteration is a list of values with their counts, which has no order."""
    if "rawDataHistogram" not in metric:
        return list(metric.get("rawData", []))
    pairs = [pair for fork in metric["rawDataHistogram"] for each in fork for pair in each]
    within_limit("values in a result's list", sum(count for _, count in pairs))
    return [[x for each in fork for x in _mixed(each)] for fork in metric["rawDataHistogram"]]


def _mixed(histogram: list[list[Any]]) -> list[float]:
    values = [value for value, count in histogram for _ in range(int(count))]
    return [values[at] for at in shuffled(len(values), 0).tolist()]


TOOLS = [
    Tool(
        "JMH",
        _read,
        _account,
        document=lambda first: has(dig(first, 0), "benchmark", "primaryMetric"),
        timing=IN_A_PROCESS,
        command="java -jar benchmarks.jar -f 1 -rf json -rff {out} {filter}",
    ),
    Summary(("primaryMetric.score",), "JMH has them as 'primaryMetric.rawData'"),
    Tool("JMH", refusing(_ONLY_SUMMARIES), None, ("Benchmark", "Mode", "Score", "Unit")),
]
