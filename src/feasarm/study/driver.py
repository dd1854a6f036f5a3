"""Keeps an engine in step with a ledger's trials."""

import copy
from array import array

import numpy as np

from feasarm.engine.design import Design
from feasarm.engine.engine import Checkpoint, Engine
from feasarm.findings.history import History
from feasarm.requirements.forms import COST, EARLY
from feasarm.requirements.rows import Outcome
from feasarm.study.history_builder import HistoryBuilder
from feasarm.study.ledger import Ledger
from feasarm.study.metric_kinds import MetricKinds


class Driver:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger, self._rewrites = ledger, len(ledger.rewritten)
        self.rows = array("d")  # of all outcomes, in order of arrival
        self.returns = 0  # how often the engine has gone back, or begun again
        self.start(ledger.spec.design)

    def start(self, design: Design) -> None:
        self._engine, self._builder = Engine(design), HistoryBuilder(self._ledger)
        self._read, self._kinds = 0, MetricKinds(design.criteria)
        self._paid: dict[int, int] = {}  # by round, the place of its first result
        self._saved: tuple[int, MetricKinds, int, Checkpoint] | None = None
        self.returns += 1
        del self.rows[:]

    def follow(self) -> Engine:
        """Bring the engine up to the end of the ledger."""
        ledger = self._ledger
        if self._rewrites < len(ledger.rewritten):
            first, self._rewrites = min(ledger.rewritten[self._rewrites :]), len(ledger.rewritten)
            if first < self._read:
                self._go_back(first)
        if self._read < len(ledger.order):
            self._read_to(len(ledger.order))
        return self._engine

    def choose(self, count: int) -> list[tuple[int, int]]:
        """Up to `count` new trials, as arm and item. The caller must next log their asks."""
        chosen = self.follow().choose(count)
        self._read += len(chosen)
        return chosen

    def _go_back(self, entry: int) -> None:
        """A retry or a correction has changed this entry. The next is likely to be a later one."""
        if self._saved and self._saved[0] <= entry:
            self._read, self._kinds, numbers, checkpoint = self._saved
            self._engine.restore(checkpoint)
            self._builder, self.returns = HistoryBuilder(self._ledger), self.returns + 1
            self._paid = {key: at for key, at in self._paid.items() if at < self._read}
            del self.rows[numbers:]
        else:
            self.start(self._engine.design)
        self._read_to(entry)
        self._saved = entry, copy.deepcopy(self._kinds), len(self.rows), self._engine.checkpoint()

    def _read_to(self, stop: int) -> None:
        ledger, engine = self._ledger, self._engine
        if self._read < ledger.changed_at < stop:
            self._read_to(ledger.changed_at)
        # An import may be the easy start of a list. So among items that stand for a population
        # it waits for its turn in the random order, and among fixed ones it is a known part.
        rules, are_fixed = ledger.spec.rules, ledger.spec.question.scope == "items"
        rounds = ledger.rounds
        counts_rounds = engine.design.counts_rounds
        scales = ledger.spec.scales
        for at, entry in enumerate(ledger.order[self._read : stop], self._read):
            if entry is None:
                continue
            if entry >= 0:
                if rounds and ledger.openers[rounds[entry]] == entry:
                    engine.began_round()
                engine.asked(ledger.arms[entry], ledger.items[entry])
                continue
            outcome, is_imported = ledger.outcomes[trial := ~entry], ~entry in ledger.imported
            assert outcome is not None
            if scales and (own := scales.get(ledger.spec.names[ledger.arms[trial]])):
                outcome = _scaled(outcome, own)
            retried, is_lost = ledger.retried.get(trial, ()), trial in ledger.lost
            row = rules.row(outcome, retried, is_lost, is_imported and are_fixed)
            row[EARLY] = trial < ledger.revised_at  # by when it began, as slow ones may differ
            if counts_rounds:  # A round is paid for with its first result.
                row[COST] = self._paid.setdefault(rounds[trial], at) == at
            self.rows.extend(row)
            lists = rules.lists(outcome) if list in map(type, outcome["values"].values()) else {}
            if lists:
                engine.saw_extremes({at: (min(xs), max(xs)) for at, xs in lists.items()})
            if numbers := self._kinds.notice(row, lists):
                engine.saw_numbers(numbers)
            engine.tell(ledger.arms[trial], ledger.items[trial], row, not is_imported)
        self._read = stop
        if stop == ledger.changed_at:  # No added arm may join a round that began before it came.
            engine.end_round()

    def refuse_other_scales(self) -> None:
        """Before a trial or a verdict is given out, and never as a result comes in."""
        criteria = self._ledger.spec.criteria
        if criteria.percent_bounds or criteria.percent_margins:
            self.follow()
            advice = " The results are kept: use revise." if self.rows else ""
            self._kinds.refuse_other_scales(criteria, advice)

    def history(self) -> History:
        self.follow()
        return self._builder.history(np.array(self.rows))

    def failures(self) -> list[tuple[int, str]]:
        """Trials and their errors, in order of arrival."""
        self.follow()
        self._builder.catch_up()
        return self._builder.failures


def _scaled(outcome: Outcome, factors: dict[str, float]) -> Outcome:
    values = dict(outcome["values"])
    for name in factors.keys() & values.keys():
        values[name] = (np.array(values[name], float) * factors[name]).tolist()
    return outcome | {"values": values}
