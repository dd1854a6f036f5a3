"""What a reader of the verdicts should be told about the data."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from feasarm.checks import Flags, Integers
from feasarm.engine.snapshot import Snapshot
from feasarm.engine.spending import MOST_FREE
from feasarm.evidence.tally import EXACT
from feasarm.findings.history import History
from feasarm.findings.neighbours import on_neighbours
from feasarm.findings.small_slices import on_small_slices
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
        more = "More results may prove it." if not snapshot.exhausted[unproved].all() else ""
        yield (
            f"Doubtful: {which(unproved)}. The results that came in would pass, but that is not "
            f"proved with the missing ones at their worst. {more}"
        ).strip()
    if (overturned := doubtful & proofs.overturned).any():
        yield (
            f"Doubtful: {which(overturned)}. At their worst, the missing results would put the "
            "mean on the other side of a bound. Mend their cause or, if failures are acceptable, "
            "bound them, as in 'failed <= 0.05', or on slices 'failed <= 0.05 for each language'."
        )
    failed = snapshot.finished > snapshot.whole
    stuck = snapshot.exhausted & (snapshot.grades == 0) & (snapshot.guesses != 0) & failed
    if (
        snapshot.design.confidence
        and stuck.any()
        and rows.absent is None
        and not snapshot.design.at_once
    ):
        yield (
            f"No items are left for {which(stuck)}, and those that failed or were blank could "
            "overturn the verdict. Use retry for the failed ones, and correct for the blanks."
        )
    if (slow := doubtful & np.isin(np.arange(rows.count), list(rows.timeouts))).any():
        yield (
            f"Trials of {which(slow)} timed out. They may be the slow ones, so no bound on "
            "'failed' excuses them from an upper bound. Raise the timeout, or declare the most "
            "that each metric can be, as with --range latency=0:60."
        )
    for verb, counts in (("retried", rows.retried), ("released", rows.released)):
        arms = np.isin(np.arange(rows.count), list(counts)) & doubtful
        if arms.any():
            yield (
                f"Trials of {which(arms)} were {verb}, and count at their worst, since the first "
                "try may have been the bad one. When the cause has nothing to do with the arms, "
                "say so with outage=True (--outage)."
            )


def _on_failures(snapshot: Snapshot, failures: Integers, which: Which) -> Iterator[str]:
    metrics = snapshot.design.criteria.metrics
    yield (
        f"{plural(failures.sum(), 'trial')} failed, on {which(failures)}. Means leave failures out"
        + ("." if "failed" in metrics else "; to bound them, require 'failed <= 0.05'.")
    )
    failing = snapshot.failing & (2 * failures > snapshot.finished) & (snapshot.grades == 0)
    if failing.any() and not snapshot.design.at_once:
        yield f"Most trials of {which(failing)} failed. Such an arm gets an equal share at most."


def _on_missing_data(snapshot: Snapshot, rows: History, which: Which) -> Iterator[str]:
    for metric in snapshot.design.criteria.metrics:
        if (blanks := rows.tally(np.isnan(rows.columns[metric]))).any():
            yield (
                f"{quote(metric)} has {plural(blanks.sum(), 'blank')}, on {which(blanks)}. "
                "Means leave blanks out, and a pass must hold with them at their worst."
            )
    if (blind := (snapshot.guesses == 0) & (snapshot.finished > 0) & snapshot.rests_on).any():
        yield f"No usable data for {which(blind)}: not counted as feasible."
    waiting, pending = _waiting(snapshot, rows), snapshot.pending
    held = (waiting > pending) & (pending > 0) & (snapshot.grades == 0)
    if snapshot.design.confidence and held.any() and not snapshot.decided:
        yield (
            f"Results of {which(held)} cannot settle anything until an earlier trial is in. "
            "Tell its result, or fail it."
        )
    unordered = (2 * waiting > snapshot.finished) & (pending == 0) & (snapshot.grades == 0)
    if snapshot.design.confidence and unordered.any() and not snapshot.decided:
        yield (
            f"Most results of {which(unordered)} wait at a gap, and settle nothing until it is "
            "filled. Measure the items in the order that study.order(arm) gives."
        )
    if (free := snapshot.out_of_free_trials).any():
        yield f"Stopped measuring {which(free)} after {MOST_FREE:,} measurements that cost nothing."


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
            yield (
                f"{quote(name)} has never been above 1, so no arm meets {quote(each.text)}. "
                "If the bound is in percent, add a % sign."
            )
    could_be_firmer = (
        snapshot.design.confidence and (snapshot.status_grades != EXACT)[snapshot.rests_on].any()
    )
    for name in snapshot.proofs.look_binary if could_be_firmer else ():
        yield (
            f"{quote(name)} has only been 0 or 1 so far, which proves nothing of its range. For "
            f"exact verdicts, report True and False, or declare its range, as with "
            f"--range {printable(name)}=0:1."
        )


def _on_distributions(snapshot: Snapshot, rows: History, which: Which) -> Iterator[str]:
    sampled = ~snapshot.exhausted | snapshot.design.is_sample
    for metric in snapshot.proofs.unbounded:
        if metric in snapshot.proofs.look_binary:
            continue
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
    for metric in snapshot.design.criteria.metrics:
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
