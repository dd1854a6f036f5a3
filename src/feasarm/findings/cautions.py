"""What a reader of the verdicts should be told about the data."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from feasarm.calling import either, option
from feasarm.checks import Flags, Integers
from feasarm.engine.snapshot import Snapshot
from feasarm.engine.spending import MOST_FREE
from feasarm.evidence.tally import EXACT
from feasarm.findings.history import History
from feasarm.findings.neighbours import on_neighbours
from feasarm.findings.small_slices import on_small_slices
from feasarm.messages import warnings as say
from feasarm.text import listing, plural, printable, quote

_STRONG_SKEW = 2.0
_FEWEST_REPEATS = 5
Which = Callable[[Flags], str]


def cautions(
    snapshot: Snapshot, names: Sequence[str], rows: History, failures: Integers
) -> Iterator[str]:
    """`rows` are the results without failures."""

    def which(flags: Flags) -> str:
        return listing((names[at] for at in np.flatnonzero(flags).tolist()), 4)

    yield from _on_doubts(snapshot, rows, which)
    yield from on_neighbours(snapshot, which)
    if failures.any():
        yield from _on_failures(snapshot, failures, which)
    yield from _on_missing_data(snapshot, rows, which)
    yield from dict.fromkeys(_on_scales(snapshot, rows))
    yield from on_small_slices(snapshot.design)
    yield from _on_distributions(snapshot, rows, which)


def _on_doubts(snapshot: Snapshot, rows: History, which: Which) -> Iterator[str]:
    """What missing results do to the verdicts."""
    proofs, unlike = snapshot.proofs, snapshot.design.unlike  # Those have a warning of their own.
    doubtful = proofs.doubtful if unlike is None else proofs.doubtful & ~unlike
    if (unproved := doubtful & ~proofs.overturned).any():
        text = say.UNPROVED.format(names=which(unproved))
        yield text if snapshot.exhausted[unproved].all() else text + say.MORE_MAY_PROVE
    if (overturned := doubtful & proofs.overturned).any():
        yield say.OVERTURNED.format(names=which(overturned))
    if (lacking := doubtful & proofs.lacking & (snapshot.guesses > 0)).any():
        metric = printable(next(iter(proofs.unbounded), "latency"))
        limits = option("ranges", {metric: (0, 60)})
        yield say.TOO_MANY_MISSING.format(names=which(lacking), option=limits, metric=metric)
    failed = (snapshot.finished > snapshot.whole) & (
        proofs.doubtful | (not snapshot.design.is_sample)
    )
    stuck = snapshot.exhausted & (snapshot.grades == 0) & (snapshot.guesses != 0) & failed
    if (
        snapshot.design.confidence
        and stuck.any()
        and rows.absent is None
        and not snapshot.design.at_once
    ):
        yield say.OUT_OF_ITEMS.format(
            names=which(stuck),
            retry=either("feasarm retry", "study.retry()"),
            correct=either("feasarm correct", "study.correct()"),
        )
    if (slow := doubtful & np.isin(np.arange(rows.count), list(rows.timeouts))).any():
        metric = printable(next((x for x in snapshot.proofs.unbounded), "latency"))
        yield say.TIMED_OUT.format(names=which(slow), option=option("ranges", {metric: (0, 60)}))
    for verb, counts in (("retried", rows.retried), ("released", rows.released)):
        arms = np.isin(np.arange(rows.count), list(counts)) & doubtful
        if arms.any():
            yield say.TRIED_AGAIN.format(
                names=which(arms), verb=verb, option=either("--outage", "outage=True")
            )


def _on_failures(snapshot: Snapshot, failures: Integers, which: Which) -> Iterator[str]:
    metrics = snapshot.design.criteria.metrics
    text = say.FAILED.format(trials=plural(failures.sum(), "trial"), names=which(failures))
    if "failed" not in metrics and not snapshot.proofs.doubtful.any():
        text += say.LIMIT_FAILURES
    yield text
    failing = snapshot.failing & (2 * failures > snapshot.finished) & (snapshot.grades == 0)
    if failing.any() and not snapshot.design.at_once:
        yield say.MOSTLY_FAILED.format(names=which(failing))


def _on_missing_data(snapshot: Snapshot, rows: History, which: Which) -> Iterator[str]:
    for metric in snapshot.design.criteria.metrics:
        if (blanks := rows.tally(np.isnan(rows.columns[metric]))).any():
            yield say.BLANKS.format(
                metric=quote(metric), blanks=plural(blanks.sum(), "blank"), names=which(blanks)
            )
    if (blind := (snapshot.guesses == 0) & (snapshot.finished > 0) & snapshot.rests_on).any():
        yield say.NO_DATA.format(names=which(blind))
    waiting, pending = _waiting(snapshot, rows), snapshot.pending
    held = (waiting > pending) & (pending > 0) & (snapshot.grades == 0)
    if snapshot.design.confidence and held.any() and not snapshot.decided:
        yield say.AWAITS_EARLIER.format(names=which(held))
    unordered = (2 * waiting > snapshot.finished) & (pending == 0) & (snapshot.grades == 0)
    if snapshot.design.confidence and unordered.any() and not snapshot.decided:
        yield say.OUT_OF_ORDER.format(names=which(unordered))
    if (free := snapshot.out_of_free_trials).any():
        yield say.FREE.format(names=which(free), count=MOST_FREE)


def _waiting(snapshot: Snapshot, rows: History) -> Integers:
    """For each arm, the outcomes that none of its streams has read."""
    criteria = snapshot.design.criteria
    # Slices may overlap, and a duel may read another arm's order, so this is a rough count.
    is_duelled = criteria.score is not None and len(snapshot.design.cohorts) > 1
    known = 0 if rows.known is None else rows.tally(rows.known)
    unread = snapshot.finished - snapshot.weighed.sum(axis=1) - known
    serves = np.arange(rows.count) == snapshot.design.baseline
    return np.where(serves | is_duelled, 0, unread)


def _on_scales(snapshot: Snapshot, rows: History) -> Iterator[str]:
    """Signs that a metric and its bound are in different units, or that its size is unknown."""
    for each in snapshot.design.criteria.conditions:
        (name, weight), *others = each.quantity.weights
        values = rows.columns[name][~np.isnan(rows.columns[name])]
        if others or weight != 1 or each.quantity.denominator or len(values) < _FEWEST_REPEATS:
            continue
        if 1 < each.bound <= 100 and not each.upper and 0 < values.max() <= 1:
            yield say.NEVER_ABOVE_ONE.format(metric=quote(name), requirement=quote(each.text))
    if not snapshot.design.confidence or (snapshot.status_grades == EXACT)[snapshot.rests_on].all():
        return
    for name in snapshot.proofs.look_binary:
        yield say.ZEROS_AND_ONES.format(
            metric=quote(name), option=option("ranges", {printable(name): (0, 1)})
        )


def _on_distributions(snapshot: Snapshot, rows: History, which: Which) -> Iterator[str]:
    if snapshot.design.criteria.batches:  # These guards are not used on averages.
        return
    sampled = ~snapshot.exhausted | snapshot.design.is_sample
    for metric in snapshot.proofs.unbounded:
        if metric in snapshot.proofs.look_binary:
            continue
        values = rows.columns[metric]
        counts, deviations = rows.tally(~np.isnan(values)), values - rows.means(values)[rows.arms]
        with np.errstate(all="ignore"):
            skew = np.abs(rows.means(deviations * deviations**2)) / rows.means(deviations**2) ** 1.5
        if (skewed := sampled & (counts >= 10) & (skew > _STRONG_SKEW)).any():
            yield say.SKEWED.format(
                metric=quote(metric), names=which(skewed), option=option("ranges")
            )
    for metric in snapshot.design.criteria.metrics:
        values = rows.columns[metric]
        if metric == "failed" or ((values == 0) | (values == 1) | np.isnan(values)).all():
            continue
        repeats = np.append(False, (values[1:] == values[:-1]) & (np.diff(rows.arms) == 0))
        counts, same = rows.tally(~np.isnan(values)), rows.tally(repeats & (values != 0))
        mostly = 2 * rows.tally(repeats & (values != np.round(values))) > counts
        echoes = sampled & (counts >= _FEWEST_REPEATS) & (mostly | (same == counts - 1))
        if echoes.any():
            yield say.IDENTICAL.format(
                metric=quote(metric), names=which(echoes), option=option("ranges")
            )
