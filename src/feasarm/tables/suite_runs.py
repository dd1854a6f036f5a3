"""One run of a suite, as the values of each of its tests or benchmarks."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from feasarm.calling import option
from feasarm.errors import TableError
from feasarm.tables.candidates import Name, spelt
from feasarm.tables.durations import seconds_in
from feasarm.tables.failures import MARKING_COLUMNS, failed_rows
from feasarm.tables.formats import folder_names, grids
from feasarm.tables.results import read_results
from feasarm.tables.source import CANDIDATE, Grid, ReadOptions, Wanted
from feasarm.tables.tools.tool import PASSED, TIME, Entry, File, Tool, value_of
from feasarm.text import listing, quote

_IN_A_FOLDER = (".json", ".jsonl", ".xml", ".txt", ".csv", "")


@dataclass
class Case:
    """By metric, its values, in which NaN is a blank, and their unit. A time is in seconds."""

    name: Name
    selector: str
    values: dict[str, list[float]] = field(default_factory=dict)
    units: dict[str, str] = field(default_factory=dict)
    processes: dict[str, list[Any]] = field(default_factory=dict)  # that made each value
    has_failed: bool = False  # so that its values are no result
    message: str = ""  # of a failure, or of a test that did not pass
    is_skipped: bool = True  # until it has an entry that is not


@dataclass
class SuiteRun:
    cases: dict[str, Case]
    tool: Tool | None = None
    faults: list[str] = field(default_factory=list)
    stops_early: bool = False  # whether the tool was told to stop at a failure
    stamp: Any = None  # the same only for a copy of this run, or None
    exact_times: list[float] = field(default_factory=list)  # some that no clock would repeat


def read_run(
    place: Path, metrics: Sequence[str], arm: Sequence[str], timed: Sequence[str] | None = None
) -> SuiteRun:
    """From a file, or from the files in a folder. With `arm`, they are plain tables.

    The metrics that are `timed` become seconds, as by default all times do.
    """
    paths = _files_in(place) if place.is_dir() else [place]
    if arm:
        return _of_a_table(paths, metrics, arm)
    wanted = Wanted(
        [CANDIDATE], metrics, (), ReadOptions(), folders=folder_names(paths), entries=True
    )
    run, lacking, others = SuiteRun({}), set(metrics), list[Grid]()
    for grid in _of_tools(paths, wanted):
        if (run.tool or grid.tool) is not grid.tool:  # A tool may write the same in two formats.
            others.append(grid)
        else:
            run.tool, file = grid.tool, File(grid.name, grid.path, metrics, (), None)
            run.faults += grid.faults
            for entry in grid.entries:
                lacking -= _take(run, entry, file, timed)
            run.exact_times += _exact_times(grid.entries)
            if grid.tool.tests and grid.entries and grid.entries[0].case != grid.name:
                run.stamp = (run.stamp, grid.entries[0].case)
    heads = {_type_and_method(x.name.head) for x in run.cases.values()} if others else set()
    for other in others:
        if any(_type_and_method(str(entry.name[1])) not in heads for entry in other.entries):
            raise TableError(
                f"{other.name} has other results than the files beside it, in another format. "
                "Write them all in one."
            )
    if lacking and any(not (x.has_failed or x.is_skipped) for x in run.cases.values()):
        known = dict.fromkeys(name for entry in grid.entries[:100] for name in entry.metrics)
        raise TableError(
            f"The results have no {listing(map(quote, lacking))}, but "
            f"{listing(map(quote, known), 12)}."
        )
    return run


def _type_and_method(name: str) -> tuple[str, ...]:
    """BenchmarkDotNet's JSON has Shop.Codec::Encode where its CSV has Codec.Encode."""
    return tuple(name.strip().replace("::", ".").split(".")[-2:])


def _exact_times(entries: Sequence[Entry]) -> list[float]:
    """A time of four digits, or several of three. A test that sleeps does repeat 0.25."""
    given = (entry.fields.get(TIME) for entry in entries[:200])
    firsts = (each[0] if isinstance(each, list) and each else each for each in given)
    times = [x for x in map(_number, firsts) if x > 0 and float(f"{x:.2g}") != x]
    return times if len({*times}) > 1 or any(float(f"{x:.3g}") != x for x in times) else []


def _number(given: Any) -> float:
    try:
        return float(given)
    except (TypeError, ValueError):
        return math.nan


def _files_in(folder: Path) -> list[Path]:
    """Criterion keeps the run before the latest one in `base`, beside `new`."""
    paths = (x for x in folder.rglob("*") if x.is_file())
    paths = (
        x for x in paths if not (x.parent.name == "base" and x.parent.with_name("new").exists())
    )
    if len(found := sorted(paths, key=lambda path: (path.suffix == ".csv", path))) > 1:
        found = [path for path in found if path.suffix in _IN_A_FOLDER]
    if not found:
        raise TableError(f"{folder} has no file of results.")
    return found


def _of_tools(paths: Sequence[Path], wanted: Wanted) -> Iterator[Grid]:
    """Among several files, logs and summaries are passed over, but not one that was cut short."""
    has_any = False
    for path in paths:
        try:
            grid = next(grids(path, wanted))
        except TableError as error:
            if len(paths) == 1 or " is not valid " in str(error):
                raise
            continue
        if grid.tool:
            has_any = True
            yield grid
    if not has_any:
        raise TableError(
            f"{paths[0].name} is no file of a tool that feasarm knows. If it is a table, name the "
            f"column of its tests or benchmarks with {option('arm')}."
        )


def _take(run: SuiteRun, entry: Entry, file: File, timed: Sequence[str] | None) -> set[str]:
    """Add an entry to its case, and return the metrics that it has."""
    name = Name(
        str(entry.name[1] or "results").strip(), spelt(entry.settings) if entry.settings else {}
    )
    if "title" in entry.fields and entry.case:  # In an evaluation, each case is a test.
        name = Name(
            f"{entry.fields['title']} #{entry.case[:4]}", {"provider": name.head, **name.settings}
        )
    if (case := run.cases.get(key := str(name))) is None:
        case = run.cases[key] = Case(name, entry.selector or name.head)
    if entry.skipped:
        return set()
    case.is_skipped, fields, found = False, entry.fields, set()
    case.has_failed |= any(entry.failed) if isinstance(entry.failed, list) else bool(entry.failed)
    if entry.failed is True or fields.get(PASSED) is False:
        case.message = case.message or str(fields.get("message") or fields.get("error") or "failed")
    for metric in file.wanted:
        if (given := value_of(entry, metric)) is None and metric not in fields:
            continue
        found.add(metric)
        unit, listed = entry.metrics.get(metric, ""), given if isinstance(given, list) else [given]
        factor = seconds_in(unit) if timed is None or metric == TIME or metric in timed else 0.0
        if len(listed) == 1:
            numbers = (
                listed if type(listed[0]) is bool else [file.number(listed[0]) * (factor or 1)]
            )
        else:
            numbers = (file.numbers(listed) * (factor or 1)).tolist()
        processes = (
            entry.process if isinstance(entry.process, list) else [entry.process] * len(listed)
        )
        case.values.setdefault(metric, []).extend(numbers)
        case.processes.setdefault(metric, []).extend(zip(itertools.repeat(file.name), processes))
        case.units[metric] = "s" if factor else unit
    return found


def _of_a_table(paths: Sequence[Path], metrics: Sequence[str], arm: Sequence[str]) -> SuiteRun:
    extras = ["failed", *MARKING_COLUMNS]
    table = read_results(
        list(paths), arm=arm, metrics=[*metrics, "failed"], texts=MARKING_COLUMNS, optional=extras,
        if_numbers=["failed"], repeats=True, options=ReadOptions(exact_names=True),
    )  # fmt: skip
    failed = table.numbers.get("failed", np.zeros(len(table.arm_index))) == 1
    if marked := failed_rows(table.texts):
        failed |= marked[1]
    run = SuiteRun({name: Case(Name(name, {}), name, is_skipped=False) for name in table.arms})
    cases, run.faults = list(run.cases.values()), list(dict.fromkeys(table.faults.values()))
    for metric in metrics:
        unit, values = table.units.get(metric, ""), table.numbers[metric]
        factor = seconds_in(unit)
        is_boolean = metric in table.booleans or (
            metric == PASSED and np.isin(values, (0, 1)).all()
        )
        for at, value in zip(table.arm_index.tolist(), values.tolist(), strict=True):
            own = bool(value) if is_boolean and not math.isnan(value) else value
            cases[at].values.setdefault(metric, []).append(own * factor if factor else own)
            cases[at].processes.setdefault(metric, []).append(None)
            cases[at].units[metric] = "s" if factor else unit
    failing = set(table.arm_index[failed].tolist())
    for at, case in enumerate(cases):
        case.has_failed = at in failing
        if case.has_failed or not all(case.values.get(PASSED, ())):
            case.message = "failed"
    return run
