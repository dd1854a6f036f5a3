"""About how much more it would take to decide the whole question, in each possible world."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from feasarm.checks import Floats
from feasarm.engine.snapshot import Snapshot
from feasarm.evidence.forecast import usual_counts
from feasarm.evidence.tails import enough_to_meet
from feasarm.evidence.tally import EXACT
from feasarm.findings.possibilities import Possibilities
from feasarm.goals.enough import Enough
from feasarm.goals.goal import BASELINE, BEATEN, REJECTED
from feasarm.records import Range

_TAIL = 0.05  # of the worlds, on each side of the range
_LEAST_MORE = 0.1  # of an arm's results so far, if a test of it has not yet won
_SEARCH = 1.8  # times what the easiest arms take, since the search for them costs too
# On random tables, studies took so much more than the formulas say, with this spread in the log.
_DETOURS, _MISFIT = 1.17, 0.25
_MISFIT_OF_SEARCH = 0.85  # A search for any arms that will do may be lucky, or stay with hard ones.
_ENDLESS = 1e12


@dataclass(frozen=True)
class Needs:
    snapshot: Snapshot
    possible: Possibilities

    def to_decide(self, tolerance: float) -> Range:
        """In the budget's unit, if the objective had this tolerance."""
        snapshot, design = self.snapshot, self.snapshot.design
        more = (
            self._with_duels(tolerance)
            if design.criteria.score
            else self._to_settle * self._wanted(tolerance)
        )
        if design.criteria.compared and design.baseline is not None:
            behind = (
                0
                if design.numbers_rounds
                else snapshot.finished - snapshot.finished[design.baseline]
            )
            more[:, design.baseline] = ((more + behind) * (more > 0)).max(axis=1).clip(0)
        usual = snapshot.total_spent / max(snapshot.finished.sum(), 1)
        prices = (
            (snapshot.spent + usual) / (snapshot.finished + 1)
            if design.priced
            else np.ones(design.arms)
        )
        spread = _MISFIT_OF_SEARCH if isinstance(design.goal, Enough) else _MISFIT
        misfit = np.exp(spread * self.possible.misfit)
        left = math.inf if design.is_sample else (design.orders.sizes - snapshot.finished) @ prices
        watching = (self._to_watch * (more > 0)).max(axis=1) * prices.mean()
        totals = np.maximum(more @ prices, watching) * _DETOURS * misfit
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
        goal, merits = (
            self.snapshot.design.goal,
            np.where(self.possible.feasible, self.possible.merits, np.nan),
        )
        ranked = np.sort(merits[self.possible.feasible.sum(axis=1) > goal.find], axis=1)
        if not len(ranked):
            return None
        spans = np.nanmax(ranked[:, : goal.find + 3], axis=1) - ranked[:, 0]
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
        shares = self.snapshot.design.accounts()["share"][:, None]
        return [(tests[side::2], shares * tests[side::2]["portion"]) for side in (0, 1)]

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
        room, sides = (
            (np.abs(possible.excesses) + faces["tolerance"]) / np.sqrt(possible.luck)[..., None],
            [],
        )
        for tests, levels in self._sides:
            variances = possible.variances * (len(criteria.metrics) if criteria.curved else 1)
            counts = blocks * usual_counts(
                room, variances, tests["high"], tests["support"], levels, items
            )
            sides.append(self._beyond(counts.clip(max=_ENDLESS), faces["count"], items))
        passing = sides[0] if criteria.curved else sides[0] * ~snapshot.proofs.passed
        slices = np.array([criteria.slices.index(criteria.streams[at].where) for at in streams])
        to_pass = np.zeros(possible.feasible.shape)
        for each in np.unique(slices):  # The trials of different slices add up.
            to_pass += passing[..., slices == each].max(axis=2)
        is_open = (snapshot.grades == 0) & ~snapshot.is_aside & (snapshot.statuses != BASELINE)
        return self._for_verdict(to_pass, sides[1]) * is_open

    @cached_property
    def _to_watch(self) -> Floats:
        """For each world and arm, the trials of any arms that the guard against tails awaits."""
        if self.snapshot.design.criteria.curved:
            return np.zeros(self.possible.feasible.shape)
        enough = np.vectorize(enough_to_meet, "d")
        to_pass, to_fail = (
            (np.maximum(enough(levels), tests["fewest_watched"]) - tests["watched"]).clip(0)
            * (tests["support"] != EXACT)
            for tests, levels in self._sides
        )
        return self._for_verdict(to_pass.max(axis=1, initial=0), to_fail) * (self._to_settle > 0)

    def _wanted(self, tolerance: float) -> Any:
        """For each world and arm, how much of its verdict's cost the goal must pay."""
        design, possible = self.snapshot.design, self.possible
        if not (find := design.goal.find):
            return 1.0
        merits = possible.merits if design.criteria.objective else self._to_settle
        ranked = np.where(possible.feasible, merits, np.inf)
        last = np.partition(ranked, find - 1, axis=1)[:, find - 1 : find]
        if design.criteria.objective:
            return (ranked <= last) | (merits < last - tolerance)
        return np.where(last < np.inf, _SEARCH * (ranked <= last), 1.0)

    def _with_duels(self, tolerance: float) -> Floats:
        """Each rival must fail or lose, and each leader must pass and keep pace with them all."""
        snapshot, possible, design = self.snapshot, self.possible, self.snapshot.design
        assert design.criteria.score is not None
        best, is_filled = possible.best(design.goal.find)
        ranked, last, accounts = snapshot.candidates, best[:, -1:], design.accounts()
        above, below = snapshot.tests[snapshot.scores_test :][:2]
        level, items = (
            accounts["duel_share"][0] * accounts["part"],
            design.populations[:, design.criteria.score.stream],
        )
        room = (
            possible.merits - np.take_along_axis(possible.merits, last, axis=1) + tolerance
        ).clip(0)
        support, variances = (
            min(above["support"], below["support"]),
            ranked["noise"] + ranked["noise"][last],
        )
        counts = usual_counts(
            room / np.sqrt(possible.luck),
            variances,
            above["high"] + below["high"],
            support,
            level,
            items,
        ).clip(max=_ENDLESS)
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
        pace = ((more + ranked["scores"]) * ((more == to_lose) & ~leads)).max(axis=1, keepdims=True)
        if support != EXACT:
            pace = np.maximum(pace, np.minimum(enough_to_meet(level[0]), items))
        return np.where(leads, np.maximum(self._to_settle, pace - ranked["scores"]), more)
