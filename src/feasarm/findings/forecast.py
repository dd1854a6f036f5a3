"""About how much more it would take to decide the whole question, in each possible world."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from feasarm.checks import Floats
from feasarm.engine.snapshot import Snapshot
from feasarm.evidence.error_budget import duel_level
from feasarm.evidence.forecast import usual_counts
from feasarm.evidence.tails import enough_to_meet
from feasarm.evidence.tally import EXACT
from feasarm.findings.possibilities import Possibilities
from feasarm.goals.goal import BASELINE, BEATEN, REJECTED
from feasarm.records import Range

_TAIL = 0.05  # of the worlds, on each side of the range
_LEAST_MORE = 0.1  # of an arm's results so far, if a test of it has not yet won
_DETOURS = 1.17  # On random tables, studies took so much more than the formulas say.
_ENDLESS = 1e12


@dataclass(frozen=True)
class Forecast:
    snapshot: Snapshot
    possible: Possibilities

    def to_decide(self, tolerance: float) -> Range:
        """In the budget's unit, if the objective had this tolerance."""
        snapshot, design = self.snapshot, self.snapshot.design
        if design.criteria.score:
            more = self._with_duels(tolerance)
        else:
            feasible, merits = self.possible.feasible, self.possible.merits
            more = self._to_settle * design.goal.must_settle(feasible, merits, self._to_settle)
        if design.criteria.compared and design.baseline is not None:
            behind = snapshot.finished - snapshot.finished[design.baseline]
            if design.numbers_rounds:  # The baseline never catches up on a round.
                behind[:] = 0
            more[:, design.baseline] = np.where(more > 0, more + behind, 0).max(axis=1).clip(0)
        usual = snapshot.total_spent / max(snapshot.finished.sum(), 1)
        prices = np.full(design.arms, design.per_result)
        if design.priced:
            prices = (snapshot.spent + usual) / (snapshot.finished + 1)
        misfit = np.exp(design.goal.misfit * self.possible.misfit)
        left = math.inf if design.is_sample else (design.orders.sizes - snapshot.finished) @ prices
        watching = np.where(more > 0, self._to_watch, 0).max(axis=1) * prices.mean()
        totals = np.maximum(more @ prices, watching) * _DETOURS * misfit
        if design.counts_rounds:  # One round serves every arm, and takes no detours.
            sharing = np.maximum((more > 0).sum(axis=1), 1)
            totals = np.maximum(more.max(axis=1) * prices.mean(), watching / sharing) * misfit
            left = math.inf if design.is_sample else (design.orders.sizes - snapshot.finished).max()
        totals = np.maximum(np.minimum(totals, left), prices.min())
        ends = np.quantile(totals, [_TAIL, 0.5, 1 - _TAIL]).tolist()
        rounded = [float(f"{each:.2g}") if each < _ENDLESS / 10 else math.inf for each in ends]
        is_count = not design.priced
        return Range(
            *(math.ceil(each) if is_count and each < math.inf else each for each in rounded)
        )

    def suggested_tolerance(self) -> tuple[float, Range] | None:
        """The least round ± that would halve the need, and that need.

        It is no larger than the likely gap between the best arm and the fourth, or half of that to
        the worst, as then it would make nearly every arm a right answer.
        """
        goal = self.snapshot.design.goal
        merits = np.where(self.possible.feasible, self.possible.merits, np.nan)
        ranked = np.sort(merits[self.possible.feasible.sum(axis=1) > goal.wanted], axis=1)
        if not len(ranked):
            return None
        spans = np.nanmax(ranked[:, : goal.wanted + 3], axis=1) - ranked[:, 0]
        most = float(np.median(spans)) * (1 if self.possible.feasible.shape[1] > 8 else 0.75)
        if not most > 0:
            return None
        power, now = math.floor(math.log10(most)), self.to_decide(goal.tolerance).typical
        steps = (float(f"{first}e{power + shift}") for shift in (-1, 0) for first in (1, 2, 3, 5))
        found = None
        for step in (each for each in steps if goal.tolerance < each <= most):
            found = step, self.to_decide(step)
            if 2 * found[1].typical <= now:
                break
        return found if found and found[1].typical < 0.85 * now else None

    def _beyond(self, counts: Floats, had: Any, items: Any) -> Floats:
        """The results still to come, if a test needs these counts in all."""
        return np.asarray(
            np.minimum(np.maximum(counts - had, _LEAST_MORE * had + 1), (items - had).clip(0))
        )

    @cached_property
    def _sides(self) -> list[tuple[Any, Floats]]:
        """The faces' tests for passing and then those for failing, each with the arms' levels."""
        tests = self.snapshot.tests[: 2 * self.snapshot.faces.shape[1]]
        levels = self.snapshot.design.levels
        if self.snapshot.design.criteria.curved:
            return [(tests[side::2], levels.box[:, None]) for side in (0, 1)]
        passing = levels.clearing if self.snapshot.design.clears else levels.passing
        return [(tests[::2], passing[:, None]), (tests[1::2], levels.failing)]

    def _for_verdict(self, to_pass: Floats, to_fail: Floats) -> Floats:
        """`to_fail` is by face. An arm that breaks some faces fails by the cheapest of them."""
        is_broken = self.possible.excesses > 0
        cheapest = np.where(is_broken, to_fail, np.inf).min(axis=2, initial=np.inf)
        return np.where(is_broken.any(axis=2), cheapest, to_pass)

    @cached_property
    def _to_settle(self) -> Floats:
        """For each world and arm, the further trials that its verdict takes."""
        snapshot, possible, criteria = self.snapshot, self.possible, self.snapshot.design.criteria
        faces = snapshot.faces
        streams = [face.nominal.stream for face in criteria.faces] or [0] * faces.shape[1]
        items, blocks = (
            each[:, streams] for each in (snapshot.design.populations, snapshot.design.block_sizes)
        )
        sides, luck = [], np.sqrt(possible.luck)[..., None]
        room = (np.abs(possible.excesses) + faces["tolerance"]) / luck
        for tests, levels in self._sides:
            variances = possible.variances * (len(criteria.metrics) if criteria.curved else 1)
            counts = blocks * usual_counts(
                room, variances, tests["high"], tests["support"], levels, items
            )
            sides.append(self._beyond(counts.clip(max=_ENDLESS), faces["count"], items))
        passing = sides[0] if criteria.curved else np.where(snapshot.proofs.suffices, 0, sides[0])
        slices = np.array([criteria.slices.index(criteria.streams[at].where) for at in streams])
        to_pass = np.zeros(possible.feasible.shape)
        for each in np.unique(slices):  # The trials of different slices add up.
            to_pass += passing[..., slices == each].max(axis=2)
        is_open = (snapshot.grades == 0) & ~snapshot.is_aside & (snapshot.statuses != BASELINE)
        return np.where(is_open & ~snapshot.cleared, self._for_verdict(to_pass, sides[1]), 0)

    @cached_property
    def _to_watch(self) -> Floats:
        """For each world and arm, the trials of any arms that the guard against tails awaits."""
        if self.snapshot.design.criteria.curved:
            return np.zeros(self.possible.feasible.shape)
        enough = np.vectorize(enough_to_meet, "d")
        sides = []
        for tests, levels in self._sides:
            lacking = np.maximum(enough(levels), tests["fewest_watched"]) - tests["watched"]
            sides.append(np.where(tests["support"] == EXACT, 0, lacking.clip(0)))
        waiting = self._for_verdict(sides[0].max(axis=1, initial=0), sides[1])
        return np.where(self._to_settle > 0, waiting, 0)

    def _with_duels(self, tolerance: float) -> Floats:
        """Each rival must fail or lose, and each leader must pass and keep pace with them all."""
        snapshot, possible, design = self.snapshot, self.possible, self.snapshot.design
        assert design.criteria.score is not None
        best, is_filled = possible.best(design.goal.wanted)
        ranked, last = snapshot.candidates, best[:, -1:]
        above, below = snapshot.tests[snapshot.scores_test :][:2]
        level = duel_level(design.levels.leading[0], design.levels.rivalling)
        items = design.populations[:, design.criteria.score.stream]
        behind = possible.merits - np.take_along_axis(possible.merits, last, axis=1)
        room, variances = (behind + tolerance).clip(0), ranked["noise"] + ranked["noise"][last]
        support, high = min(above["support"], below["support"]), above["high"] + below["high"]
        counts = usual_counts(room / np.sqrt(possible.luck), variances, high, support, level, items)
        counts = counts.clip(max=_ENDLESS)
        to_lose = np.where(
            is_filled[:, -1:] & (room > 0) | possible.feasible,
            self._beyond(counts, ranked["scores"], items),
            np.inf,
        )
        is_failing = (possible.excesses > 0).any(axis=2) & (snapshot.grades == 0)
        more = np.minimum(to_lose, np.where(is_failing, self._to_settle, np.inf))
        more[(more == np.inf) | np.isin(snapshot.statuses, (BASELINE, BEATEN, REJECTED))] = 0
        leads = np.zeros(more.shape, bool)
        np.put_along_axis(leads, best, is_filled, axis=1)
        is_duelled = (more == to_lose) & ~leads
        pace = np.where(is_duelled, more + ranked["scores"], 0).max(axis=1, keepdims=True)
        if support != EXACT:
            pace = np.maximum(pace, np.minimum(enough_to_meet(level[0]), items))
        return np.where(leads, np.maximum(self._to_settle, pace - ranked["scores"]), more)
