"""A table and a question about it, as the engine takes them."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from feasarm.checks import Flags, Floats, Integers
from feasarm.engine.design import Design
from feasarm.engine.orders import Orders
from feasarm.engine.snapshot import Snapshot
from feasarm.findings.assessment import assess
from feasarm.findings.history import History
from feasarm.goals.question import Question, QuestionKeywords
from feasarm.records import Declarations, Findings
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.forms import TIMED_OUT
from feasarm.tables.source import ReadKeywords


class TableKeywords(QuestionKeywords, ReadKeywords):
    pass


@dataclass(frozen=True, kw_only=True)
class Observations:
    """It has one observation for each arm and item. With no items, each row is its own."""

    question: Question
    criteria: Criteria
    params: dict[str, Any]  # by the arm's name
    arms: Integers
    items: Integers
    has_items: bool
    rows: Floats  # as the engine takes them
    failed: Flags
    absent: Flags | None = None  # the rows that stand in for items which their arm lacks
    columns: dict[str, Floats]  # the cost, and whatever else was read beside the metrics
    booleans: frozenset[str]
    notes: tuple[str, ...]
    units: Mapping[str, str]
    withheld: Mapping[str, str]  # by arm, why it may not pass
    whole_names: Mapping[str, str]
    repeats: History | None = None
    unlike: Flags | None = None  # see evidence/samples.py
    blocks: Integers | None = None  # if some arm's rows follow each other
    measured: Integers | None = None  # then the rows by arm, in the order of measuring

    @property
    def sizes(self) -> Integers:
        return np.bincount(self.arms, minlength=len(self.params))

    @property
    def baseline(self) -> int | None:
        name = self.question.baseline
        return None if name is None else list(self.params).index(name)

    def orders(self, seed: int) -> Orders:
        """Random ones; or, if neighbouring rows make blocks, those in which they were measured."""
        if self.measured is not None:
            return Orders.as_listed(self.items[self.measured], self.sizes)
        count = len(self.params)
        is_paired = self.criteria.compares or self.question.together
        return Orders.of_table(self.arms, self.items, count, seed, is_paired)

    def design(self, question: Question, **rules: Any) -> Design:
        known: dict[str, Any] = {
            "booleans": self.booleans,
            "unlike": self.unlike,
            "blocks": self.blocks,
            "withheld": np.array([name in self.withheld for name in self.params]),
        }
        known["extremes"] = self.repeats and self.repeats.extremes(self.criteria.metrics)
        is_sample = question.is_sample(has_items=True)
        return Design.of(question, self.criteria, self.params, is_sample=is_sample, **known | rules)

    def assess(
        self, snapshot: Snapshot, used: Integers, cost: str | None, seed: int | None
    ) -> Findings:
        notes = (*dict.fromkeys(self.withheld.values()), *self.notes)
        findings = assess(snapshot, self.params, self.history(used), cost, seed, notes)
        if self.criteria.batches or self.criteria.allowance:  # No range would make these exact.
            findings = dataclasses.replace(findings, unbounded=())
        return dataclasses.replace(
            findings,
            items=findings.items if self.has_items else None,
            units=self.units,
            whole_names=self.whole_names,
            asked_gate=self.question.gate,
            withheld=self.withheld,
            declared=Declarations(independent=self.question.independent),
        )

    def history(self, places: Integers) -> History:
        """Of these observations, which must come arm after arm."""
        columns = {name: values[places] for name, values in self.columns.items()}
        columns |= {name: self.rows[places, at] for at, name in enumerate(self.criteria.metrics)}
        arms = self.arms[places]
        return History(
            count=len(self.params),
            arms=arms,
            items=self.items[places],
            columns=columns,
            failed=self.failed[places],
            absent=None if self.absent is None else self.absent[places],
            timeouts=set(arms[self.rows[places, TIMED_OUT] > 0].tolist()),
            repeats=self.repeats,
        )
