"""What a reader of the verdicts should be told about the data."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from feasarm.checks import Flags, Integers
from feasarm.engine.engine import Engine
from feasarm.engine.spending import FEWEST_WASTED, MOST_FREE
from feasarm.study.estimates import Rows
from feasarm.text import listing, plural, quote

_STRONG_SKEW = 2.0
_FEWEST_REPEATS = 5
Which = Callable[[Flags], str]


def cautions(
    engine: Engine, names: Sequence[str], rows: Rows, failures: Integers, guesses: Integers
) -> Iterator[str]:
    """`rows` are the results without failures."""

    def which(flags: Flags) -> str:
        return listing((names[at] for at in np.flatnonzero(flags).tolist()), 4)

    if failures.any():
        yield from _on_failures(engine, failures, which)
    yield from _on_missing_data(engine, rows, guesses, which)
    yield from _on_scales(engine, rows)
    yield from _on_distributions(engine, rows, which)


def _on_failures(engine: Engine, failures: Integers, which: Which) -> Iterator[str]:
    metrics, arms = engine.design.criteria.metrics, engine.state.arms
    yield (
        f"{plural(failures.sum(), 'trial')} failed, on {which(failures)}. Means leave failures out"
        + ("." if "failed" in metrics else "; to bound them, require 'failed <= 0.05'.")
    )
    finished = arms["pulls"] - arms["pending"]
    if (partial := (finished == arms["items"]) & (failures > 0) & (failures < finished)).any():
        yield (
            f"No items are left for {which(partial)}, so the verdict is of those that did not "
            "fail. To measure the others again, use retry."
        )
    failing = (failures >= FEWEST_WASTED) & (2 * failures > finished) & (arms["settled"] == 0)
    if failing.any():
        yield f"Most trials of {which(failing)} failed. Such an arm gets an equal share at most."


def _on_missing_data(engine: Engine, rows: Rows, guesses: Integers, which: Which) -> Iterator[str]:
    criteria, arms = engine.design.criteria, engine.state.arms
    for metric in criteria.metrics:
        if (blanks := rows.tally(np.isnan(rows.columns[metric]))).any():
            yield (
                f"{quote(metric)} has {plural(blanks.sum(), 'blank')}, on {which(blanks)}. "
                "Its requirements are judged on the other results."
            )
    if (blind := (guesses == 0) & (arms["pulls"] > arms["pending"])).any():
        yield f"No usable data for {which(blind)}: not counted as feasible."
    waiting = arms["pulls"] - arms["pending"] - engine.evidence.accounts["seen"]
    held = (waiting > arms["pending"]) & (arms["pending"] > 0) & (arms["settled"] == 0)
    if engine.design.confidence and held.any():
        yield (
            f"Results of {which(held)} cannot settle anything until an earlier trial is in. "
            "Tell its result, or fail it."
        )
    if (free := engine.state.books["free"] >= MOST_FREE).any():
        yield f"Stopped measuring {which(free)} after {MOST_FREE:,} measurements that cost nothing."


def _on_scales(engine: Engine, rows: Rows) -> Iterator[str]:
    """Signs that a metric and its bound are in different units, or that its size is unknown."""
    criteria, columns = engine.design.criteria, engine.evidence.columns
    for each in criteria.conditions:
        (name, weight), *others = each.quantity.weights
        values = rows.columns[name][~np.isnan(rows.columns[name])]
        if others or weight != 1 or each.quantity.denominator or len(values) < _FEWEST_REPEATS:
            continue
        if "%" in each.text.replace(name, "") and 0 < each.bound <= 1 and np.median(values) > 2:
            yield (
                f"{quote(each.text)} is a bound of {each.bound:g}, but {quote(name)} goes up to "
                f"{values.max():g}. If it is in percent already, leave out the % sign."
            )
        elif 1 < each.bound <= 100 and not each.upper and 0 < values.max() <= 1:
            yield (
                f"{quote(name)} has never been above 1, so no arm meets {quote(each.text)}. "
                "If the bound is in percent, add a % sign."
            )
    if engine.evidence.tests["unsized"].any() and engine.state.arms["settled"].any():
        for name, column in zip(criteria.metrics, columns, strict=False):
            if column["presumed"] and not column["sized"]:
                yield (
                    f"{quote(name)} has been 0 every time, and is taken to be 0 or 1. "
                    "If it can be larger, declare its range."
                )


def _on_distributions(engine: Engine, rows: Rows, which: Which) -> Iterator[str]:
    criteria, arms = engine.design.criteria, engine.state.arms
    sampled = arms["pulls"] - arms["pending"] < arms["items"]  # an exhausted arm is known exactly
    for metric in _lacking_range(engine):
        values = rows.columns[metric]
        counts, deviations = rows.tally(~np.isnan(values)), values - rows.means(values)[rows.arms]
        with np.errstate(all="ignore"):
            skew = np.abs(rows.means(deviations * deviations**2)) / rows.means(deviations**2) ** 1.5
        if (skewed := sampled & (counts >= 10) & (skew > _STRONG_SKEW)).any():
            yield (
                f"{quote(metric)} is strongly skewed for {which(skewed)}. A rare extreme value "
                "that has not come up yet could overturn an approximate verdict. Declare its "
                "range, or require a percentile, to make verdicts exact."
            )
    for metric in criteria.metrics:
        values = rows.columns[metric]
        if metric == "failed" or ((values == 0) | (values == 1) | np.isnan(values)).all():
            continue
        repeats = np.append(False, (values[1:] == values[:-1]) & (np.diff(rows.arms) == 0))
        counts, same = rows.tally(~np.isnan(values)), rows.tally(repeats & (values != 0))
        mostly = 2 * rows.tally(repeats & (values != np.round(values))) > counts
        echoes = sampled & (counts >= _FEWEST_REPEATS) & (mostly | (same == counts - 1))
        if echoes.any():
            yield (
                f"{quote(metric)} repeats identical values for {which(echoes)}. If a cache or a "
                "fixed seed is the cause, they are not new evidence: use each trial's seed. If it "
                "is truly constant, declaring its range settles it sooner."
            )


def _lacking_range(engine: Engine) -> list[str]:
    """The metrics behind a test that is not exact."""
    evidence, metrics = engine.evidence, engine.design.criteria.metrics
    tests = evidence.tests
    loose = np.where(tests["presumable"], ~tests["presumed"], np.isinf(tests["high"]))
    columns = {
        column
        for head in evidence.forms.heads[loose]
        for column in evidence.forms.terms["column"][head["start"] : head["stop"]].tolist()
    }
    width = evidence.columns["high"] - evidence.columns["low"]
    return [metrics[column] for column in sorted(columns) if width[column] == np.inf]
