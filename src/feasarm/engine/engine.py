"""The compiled engine as Python drives it."""

import math

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.compiled import kernel
from feasarm.engine import estimates, transitions
from feasarm.engine.state import Design, State, new_state
from feasarm.engine.transitions import EVERY_ARM, ITS_ARM, NO_ARM
from feasarm.errors import InputError
from feasarm.evidence.layout import Evidence
from feasarm.regions.forms import derive

# A step is an arm times 16 plus one of these. Each from OBSERVE to WEIGH takes the next row.
RESET, PEEK, COMMIT, OBSERVE, IMPORT, OBSERVE_AND_WEIGH, COLLECT, WEIGH, JUDGE = range(9)
_NONE = np.empty(0, np.int64)


@kernel
def _advance(
    state: State, evidence: Evidence, steps: Integers, rows: Floats, row: Floats, chosen: Integers
) -> int:
    """Apply steps, then commit to as many arms as fit `chosen`, and return their number.

    A PEEK ends the steps, and returns whether an arm could be chosen.
    """
    taken = 0
    for at in range(len(steps) + len(chosen)):
        kind, arm = (steps[at] & 15, steps[at] >> 4) if at < len(steps) else (COMMIT, -1)
        if kind == RESET:
            transitions.reset(state, evidence)
        elif kind <= COMMIT:
            choice = transitions.choose(state)  # also for a logged ask: it may end a phase
            if kind == PEEK:
                return 1 if choice >= 0 else 0
            if arm < 0:
                if choice < 0:
                    return at - len(steps)
                arm = chosen[at - len(steps)] = choice
            transitions.commit(state, arm)
        else:
            if kind != JUDGE:
                for column in range(rows.shape[1] - 1):
                    row[column] = rows[taken, column]
                derive(state.indicators, row)
                taken += 1
            if kind <= COLLECT:
                transitions.observe(
                    state, arm, row, rows[taken - 1, -1], kind != IMPORT and kind != COLLECT
                )
            if state.status[0].settling:
                judge = EVERY_ARM if kind == JUDGE else NO_ARM if kind == COLLECT else ITS_ARM
                due = arm if kind >= OBSERVE_AND_WEIGH else -1
                transitions.weigh(state, evidence, due, row, judge)
    return len(chosen)


@kernel
def _guess_all(state: State, guesses: Integers) -> None:
    for arm in range(len(guesses)):
        guesses[arm] = estimates.guess(state, arm)


class Engine:
    """One game. Steps are queued and applied together, since each compiled call has a fixed cost.

    A row is the values of `criteria.metrics` and then the cost, with NaN for a blank.
    """

    def __init__(self, design: Design, lean: bool = False) -> None:
        self.design = design
        self._geometry = design.criteria.region._geometry(design.criteria.width)
        self.state, self.evidence = new_state(design, self._geometry, lean)
        self._row = np.zeros(design.criteria.width)
        self._steps: list[int] = [RESET]
        self._rows: list[float] = []

    def queue(self, kind: int, arm: int, row: list[float] | tuple[()] = ()) -> None:
        self._steps.append(arm << 4 | kind)
        self._rows += row
        if len(self._steps) >= 65_536:
            self.advance()

    def advance(self, wanted: int = 0) -> list[int]:
        """Apply queued steps, then choose and commit to up to `wanted` arms."""
        chosen = np.empty(wanted, np.int64)
        return chosen[: self._flush(chosen)].tolist()

    def can_choose(self) -> bool:
        self._steps.append(PEEK)
        return bool(self._flush(_NONE))

    def affordable(self) -> float:
        """How many more results the budget would pay for, at the mean cost so far."""
        status = self.state.status[0]
        if not status["priced"] or not status["price_total"]:
            return math.inf
        return float(status["budget"] - status["spent"]) * status["prices"] / status["price_total"]

    def collect(self, arms: Integers, rows: Floats) -> None:
        """Take results that already exist, and judge them once: their order then cannot matter."""
        self.advance()
        self._apply(
            np.append(arms << 4 | COLLECT, -1 << 4 | JUDGE), np.ascontiguousarray(rows), _NONE
        )

    def guesses(self) -> Integers:
        """For each arm: 1 if it looks feasible, -1 if not, 0 for want of data."""
        self.advance()
        guesses = np.zeros(self.design.arms, np.int64)
        _guess_all(self.state, guesses)
        return guesses

    def standing(self) -> tuple[float, str]:
        """What is spent, and a few words on it for a progress bar."""
        status, arms = self.state.status[0], self.design.arms
        settled = arms - status["unsettled"]
        return status["spent"], f"{status['spent']:,.6g} spent, {settled:,} of {arms:,} settled"

    def raise_faults(self) -> None:
        """Raise what went wrong in a user's region or strategy, out of compiled code's reach."""
        if self._geometry.errors:
            raise self._geometry.errors[0]
        if self.state.status["broken"][0]:
            raise InputError(
                f"The strategy {self.design.strategy.name} raised an error or gave NaN. "
                "Check it for an index out of range, 0/0, or the root or log of a negative."
            )

    def _flush(self, chosen: Integers) -> int:
        steps, rows = np.array(self._steps, np.int64), np.array(self._rows, np.float64)
        self._steps, self._rows = [], []
        return self._apply(steps, rows.reshape(-1, len(self.design.criteria.metrics) + 1), chosen)

    def _apply(self, steps: Integers, rows: Floats, chosen: Integers) -> int:
        count = _advance(self.state, self.evidence, steps, rows, self._row, chosen)
        if count < max(len(chosen), 1) or self._geometry.errors:
            self.raise_faults()
        return count
