"""Taking in most rows of a large table at once, with numpy, so that `check` needs no compiler.

Whole rows from a population only add to sums and products, in which their order plays no part.
Every row that could do more goes through the transitions: an arm's first ones, which set its fence
for tails; those that show what kind a metric is; and any with something missing.
tests/engine/test_bulk.py holds the two ways to the same state.
"""

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.compiled import Records
from feasarm.engine.design import Design
from feasarm.engine.guessing import is_violated
from feasarm.engine.state import State
from feasarm.evidence import betting, tails, tally
from feasarm.evidence.mean_test import AS_SEEN
from feasarm.evidence.tally import EXACT
from feasarm.requirements.forms import FAILED, LOST, Forms, terms_of

FIRST, BULK, LAST = range(3)


def turns(design: Design, arms: Integers, rows: Floats) -> Integers:
    """When each row is taken in. They stand arm after arm, with their indicators filled in."""
    criteria, found = design.criteria, np.full(len(arms), FIRST, np.int8)
    is_plain = design.is_sample and criteria.faces and design.block_sizes.max() == 1
    if design.shares_rows or not is_plain:
        return found
    metrics = rows.T[: len(criteria.metrics)]
    is_whole = ~np.isnan(metrics).any(axis=0) & (rows[:, LOST] == 0) & (rows[:, FAILED] == 0)
    for form in (form for face in criteria.faces for form in face if form.ratio):
        is_whole &= rows[:, [column for column, _ in form.terms]].any(axis=1)
    whole = np.flatnonzero(is_whole)
    counts = np.bincount(arms[whole], minlength=design.arms)
    is_later = np.arange(len(whole)) >= (counts.cumsum() - counts + tails.FIRSTS).repeat(counts)
    found[~is_whole], found[whole[is_later]] = LAST, BULK
    for column in rows.T[: criteria.width]:
        own = column[whole]
        if len(own):
            found[whole[[own.argmin(), own.argmax(), ((own != 0) & (own != 1)).argmax()]]] = FIRST
    return found


def take_in(state: State, arms: Integers, rows: Floats) -> None:
    """Take in the rows whose turn is BULK."""
    counts, evidence = np.bincount(arms, minlength=len(state.arms)), state.evidence
    state.arms["pulls"] += counts
    state.game[0].schedule.clock += 2 * len(arms)
    for name in ("handed", "read"):
        state.streams.cursors[name][:, 0] += counts
    for column, streaks in enumerate(evidence.streaks.T):
        streaks["broken"][arms[rows[:, column] != streaks["value"].repeat(counts)]] = True
    for index in range(state.faces.shape[1]):
        _estimate(state, index, rows, counts)
    for index, test in enumerate(evidence.tests):
        tallies = evidence.tallies[:, index]
        values = _values(evidence.forms, index, rows, tallies, counts)
        tally.add_all(tallies, values, counts)
        tallies["seen"] += counts
        for name in ("at_limits", "at_extremes"):
            tallies[name] += np.bincount(arms, values, len(counts))
        if test.support != EXACT:
            tails.watch_all(test, tallies, values, counts)
        if test.limited:
            for arm, own in enumerate(np.split(values, counts.cumsum()[:-1])):
                betting.stake_all(evidence.wealth[arm, index, AS_SEEN], test.plan, test.high, own)


def _values(forms: Forms, index: int, rows: Floats, sums: Records, counts: Integers) -> Floats:
    """A form's values. The `size` of each arm's `sums` is kept up too."""
    terms, starts = terms_of(forms, index, rows), (counts.cumsum() - counts)[counts > 0]
    if len(terms) > 1:
        largest = np.maximum.reduceat(sum(map(np.abs, terms)), starts)
        sums["size"][counts > 0] = np.maximum(sums["size"][counts > 0], largest)
    return np.asarray(sum(terms[1:], terms[0]) - forms.heads[index].offset)


def _estimate(state: State, index: int, rows: Floats, counts: Integers) -> None:
    faces, count = state.faces[:, index], state.faces.shape[1]
    sums = np.zeros(len(faces), tally.TALLY)
    sums["count"] = faces["count"]
    sums["origin"] = faces["excess"]
    sums["squares"] = faces["squares"]
    tally.add_all(sums, _values(state.forms, index, rows, faces, counts), counts)
    if state.game[0].estimates.banded:
        lenient, strict = (
            _values(state.forms, index + at * count, rows, sums, counts) for at in (1, 2)
        )
        origins, shifts, _, _ = tally.moments((strict - lenient) / 2, counts)
        faces["tolerance"] += (
            (origins + shifts - faces["tolerance"]) * counts / sums["count"].clip(1)
        )
    faces["count"], faces["squares"] = sums["count"], sums["squares"]
    faces["excess"] = sums["origin"] + sums["shift"]
    for arm in np.flatnonzero(counts).tolist():
        faces[arm].violated = is_violated(state.forms.heads[index], faces[arm])
