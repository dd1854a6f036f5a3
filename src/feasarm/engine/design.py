"""The rules of one game: a study, a replay, a check or a simulated run."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from feasarm import checks
from feasarm.calling import option
from feasarm.checks import Flags, Floats, Integers
from feasarm.engine.orders import Orders
from feasarm.errors import InputError
from feasarm.evidence.columns import widen
from feasarm.evidence.error_budget import RESERVE, Levels, levels
from feasarm.evidence.layout import Evidence, new_evidence, summed_streams
from feasarm.evidence.weighing import set_support
from feasarm.goals.every_arm import EveryArm
from feasarm.goals.goal import Goal
from feasarm.goals.question import Question
from feasarm.limits import within_limit
from feasarm.requirements.conditions import Slice
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.ordering import Ordering, ordering_of
from feasarm.strategies.lookup import BUILT_IN, serving
from feasarm.strategies.strategy import Strategy
from feasarm.text import plural


@dataclass(frozen=True, kw_only=True)
class Design:
    criteria: Criteria
    cohorts: tuple[int, ...]  # the number of first arms, then of each later addition
    reserve: float = RESERVE  # the part of the error that is kept for the additions
    may_grow: bool = False  # whether there can be any
    left_out: Flags | None = None  # the arms that a gate is told to skip
    together: bool = False  # whether one measurement is a round, with a trial of each arm
    strategy: Strategy
    goal: Goal = field(default_factory=EveryArm)
    baseline: int | None = None
    ordering: Ordering | None = None  # of the arms, if there are trends
    budget: float = math.inf
    priced: bool = False  # whether the budget is a cost, and not a count
    confidence: float | None = None
    orders: Orders = field(default_factory=Orders.endless)
    seed: int = 0  # of the order within each round
    is_sample: bool = False  # the items stand for a population, and are not all that matters
    unlike: Flags | None = None  # the arms whose items are plainly no random sample
    withheld: Flags | None = None  # the arms that the caller keeps from passing
    per_result: int = 1  # measurements, in which `budget` and all that is reported are counted
    blocks: Integers | None = None  # (arms, streams): see dependence.py; by default, all 1
    at_once: bool = False  # the results exist already, and are judged once
    booleans: frozenset[str] = frozenset()  # the metrics that are sure to be 0/1, so far
    extremes: Mapping[int, tuple[float, float]] | None = None  # by metric, of averaged repeats
    gaps: Floats | None = field(default=None, repr=False)  # the true ones, in the simulator

    @classmethod
    def of(
        cls, question: Question, criteria: Criteria, arms: Mapping[str, Any], **rules: Any
    ) -> "Design":
        """For a question about these arms, which map name to parameters."""
        goal, names = question.goal(arms), list(arms)
        baseline = None if question.baseline is None else names.index(question.baseline)
        asked: dict[str, Any] = {
            "goal": goal,
            "baseline": baseline,
            "confidence": question.confidence,
            "together": question.together,
        }
        rules |= {"ordering": ordering_of(criteria, arms), "per_result": question.per_result}
        return cls(criteria=criteria, **{"cohorts": (len(arms),), **asked, **rules})

    def __post_init__(self) -> None:
        """Refuse what cannot go together."""
        criteria, rule = self.criteria, self.rule
        if self.confidence is None and self.goal.stops_early:
            raise InputError(
                "find, minimize, maximize and gate need a confidence, as in confidence=0.95."
            )
        if self.together and self.strategy.name not in ("auto", "uniform"):
            raise InputError(
                f"The strategy {self.strategy.name} picks one arm at a time, so it cannot go with "
                "together. Use 'auto' or, to measure settled arms too, 'uniform'."
            )
        if self.together and not (self.orders.common or self.at_once):
            raise InputError(
                "With together, a round is the rows of one item, so every candidate needs the same "
                f"items. Name their column with {option('item')}, and keep those that all have."
            )
        if self.confidence is None and criteria.trends:
            raise InputError("assume needs a confidence, as in confidence=0.95.")
        if criteria.compared and self.baseline is None:
            raise InputError(
                "A requirement uses baseline(...). Name that candidate, as in "
                f"{option('baseline', 'prod')}."
            )
        if criteria.score and rule.name in BUILT_IN and not rule.serves_duels:
            raise InputError(
                f"The strategy {rule.name} looks at the requirements alone, so it cannot go with a "
                "measured objective. Use 'auto' or 'uniform'."
            )
        if rule.reads_gap and criteria.region is None:
            raise InputError(
                f"The strategy {rule.name} needs each arm's distance from one region, so it cannot "
                "go with slices, a baseline's terms or no requirement. Use 'auto' or 'uniform'."
            )

    @property
    def arms(self) -> int:
        return sum(self.cohorts)

    @cached_property
    def is_candidate(self) -> Flags:
        is_other: Flags = np.arange(self.arms) != self.baseline
        return is_other if self.left_out is None else is_other & ~self.left_out

    @property
    def clears(self) -> bool:
        """Whether a gate has tests of its own. With trends or a curved region it has none."""
        return self.goal.clears and not (self.criteria.trends or self.criteria.curved)

    @property
    def counts_rounds(self) -> bool:
        """Whether the budget is in rounds, and not in trials or a cost."""
        return self.together and not (self.priced or self.at_once)

    @cached_property
    def rule(self) -> Strategy:
        """What chooses the arms, under this goal."""
        return serving(self.strategy, self.goal.name, bool(self.criteria.trends))

    @property
    def shares_rows(self) -> bool:
        """Whether several streams or duels may read one row."""
        is_shared = len(self.criteria.streams) > 1 or bool(self.criteria.score)
        return is_shared or self.numbers_rounds or (self.together and self.has_rounds)

    @property
    def has_rounds(self) -> bool:
        """See rounds.py. Arms of a table that have different items cannot meet on one."""
        is_joint = self.together or self.baseline is not None
        return is_joint and self.orders.common and not self.at_once

    @property
    def numbers_rounds(self) -> bool:
        """Whether a trial's item is the number of its round, as there is no test set."""
        return self.has_rounds and self.orders.is_endless

    @cached_property
    def steered(self) -> list[bool]:
        """For each stream, whether its results so far may be no fair sample of it.

        That is so if trials for another slice fall inside it, or if it pairs different items.
        """
        members = self.criteria.members
        shared = np.bincount(np.hstack([np.zeros(0, np.int64), *members.values()])) > 1
        return [
            bool(shared[members[where]].any() if where else members)
            or (paired and not self.orders.common)
            for where, paired in self.criteria.streams
        ]

    @property
    def ranked_items(self) -> int:
        """How many items a measured objective's best guess allows for the difficulty of."""
        score, orders = self.criteria.score, self.orders
        if not score or orders.is_endless or not orders.common or self.steered[score.stream]:
            return 0
        return int(orders.items.max() + 1 if len(orders.items) else orders.sizes.max())

    @cached_property
    def slice_orders(self) -> dict[Slice | None, Orders]:
        members = self.criteria.members
        return {None: self.orders} | {
            where: self.orders.of_slice(members[where]) for where in members
        }

    @cached_property
    def stream_sizes(self) -> Floats:
        """The rows of each arm and stream. Unpaired arms have as many as the smaller one."""
        own = self._own_sizes
        if self.baseline is None or self.orders.common:
            return own
        return np.where(self._paired, np.minimum(own, own[self.baseline]), own)

    @cached_property
    def uneven(self) -> Flags:
        """For each arm and stream: it has no exact test, as for finite sets of different sizes."""
        own = self._own_sizes
        if self.baseline is None or self.orders.common:
            return np.zeros(own.shape, bool)
        is_apart = self.orders.starts != self.orders.starts[self.baseline]
        overlaps = is_apart[:, None] & self.overlapping
        return self._paired & ((own != own[self.baseline]) & (not self.is_sample) | overlaps)

    @cached_property
    def overlapping(self) -> bool:
        """Whether samples that are not paired share some items, and so depend on each other."""
        items, unpaired = self.orders.items, self.criteria.compares and not self.orders.common
        return self.is_sample and unpaired and len(np.unique(items)) < len(items)

    @cached_property
    def populations(self) -> Floats:
        """The number of items that the tests of each arm and stream are about."""
        return np.where(self.uneven | self.is_sample, math.inf, self.stream_sizes)

    @cached_property
    def block_sizes(self) -> Integers:
        ones = np.ones((self.arms, len(self.criteria.streams)), np.int64)
        return ones if self.blocks is None else ones * self.blocks

    @property
    def leaders(self) -> int:
        """How many arms the duels are to choose."""
        return self.goal.wanted if self.criteria.score else 0

    @property
    def limit(self) -> float:
        """The budget as the engine counts it, which is in results unless it is a cost."""
        if self.priced or self.budget == math.inf:
            return self.budget
        return self.budget // self.per_result

    @cached_property
    def levels(self) -> Levels:
        sums = len(summed_streams(self.criteria, in_order=not self.at_once))
        confidence = self.confidence or 0
        is_alone = self.arms - (self.baseline is not None) == 1 and not self.may_grow
        return levels(
            self.criteria, confidence, self.cohorts, self.reserve, self.leaders, sums,
            self.clears, is_alone,
        )  # fmt: skip

    def new_evidence(self) -> Evidence:
        evidence = new_evidence(
            self.criteria, self.levels, self.populations, self.block_sizes, self.booleans,
            self.confidence or 0, in_order=not self.at_once,
        )  # fmt: skip
        accounts = evidence.accounts
        accounts["rough"] = (self.uneven | (self.block_sizes > 1)).any(axis=1)
        accounts["rough"] |= bool(self.criteria.batches or self.criteria.allowance)
        if self.unlike is not None:
            accounts["unlike"] = accounts["withheld"] = self.unlike
        if self.withheld is not None:
            accounts["withheld"] |= self.withheld
        widen(evidence.columns, self.extremes or {})
        set_support(evidence._replace(accounts=accounts[:0]))  # No arm has a proof to lose.
        return evidence

    @property
    def _paired(self) -> Flags:
        return np.array([stream.paired for stream in self.criteria.streams])

    @property
    def _own_sizes(self) -> Floats:
        sizes = [self.slice_orders[stream.where].sizes for stream in self.criteria.streams]
        return np.column_stack([np.broadcast_to(each, self.arms) for each in sizes])


def checked_budget(
    budget: object, cost: str | None, criteria: Criteria, goal: Goal, arms: int, together: bool
) -> float:
    """Any positive amount of a cost, or a count that lets each arm be tried if it must be."""
    if cost is not None:
        return checks.positive("budget", budget)
    tries_every_arm = goal.tries_every_arm and not (criteria.trends or together)
    count = checks.whole("budget", budget, 0 if tries_every_arm else 1)
    within_limit("measurements in a budget", count)
    if count < arms and tries_every_arm:
        raise InputError(
            f"A budget of {count:,} is too small to try each of the {plural(arms, 'candidate')}. "
            f"Raise it to at least {arms:,}; 100 for each is a usual start."
        )
    return count
