"""Plain immutable values that the layers hand to each other."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

INTERRUPTED = "Interrupted: this is the result so far."
Stop = Literal["decided", "budget", "items", "doubtful", "interrupted"]


@dataclass(frozen=True, slots=True)
class Trial:
    """One measurement to make.

    `item` is the element of the study's `items` to measure on, or None. `seed` is below 2**31 and
    belongs to this trial alone, or in rounds to its item: draw all of the measurement's randomness
    from it. With `together`, `round` is the same for the trials of one measurement.
    """

    id: int
    arm: str
    params: Any = field(compare=False)
    item: Any = field(compare=False)
    seed: int
    round: int | None = None


@dataclass(frozen=True, slots=True)
class Verdict:
    """What is known of one arm.

    Attributes:
        feasible: the best answer, settled or not; None without data.
        guarantee: of a settled verdict. "approximate" if it rests on a metric with no known range
            or on blocks, or if the arm fails only with its missing results left out.
        n: results, blanks included. `failures` and `pending` count the arm's other trials.
        blanks: for each required metric that has any, the number of results without a value.
        retried, released: the trials that were, whatever became of them afterwards.
        doubtful: its missing results, at their worst, stand in the way of its verdict. Such an arm
            is never settled as feasible, and a gate takes it as unsettled.
        cleared: under `gate="all"`, it needs no more results. Once all are, the gate passes and
            they are settled. Until then, a few among many cleared arms may be bad.
        block: how many neighbouring results count as one observation, since they are alike.
        implied_by: under a trend, the arms whose results settle this one. It may then have none.
        reason: why a goal left this arm out; None if it is chosen, or there is no goal.
        spent: on this arm, in the budget's unit.
        means: by metric, and by each percentile, ratio or sum that is required; None without data.
        counts: the results on which an estimate rests, for each quantity on a slice, and for any
            other that rests on only some of them.
        paired: for each metric that is compared, this arm's mean and the baseline's, on the
            items that both have had.
        intervals: (low, high) for each required one. An end may be infinite.
        limiting: the requirement that the arm most clearly breaks, or least clearly meets.
        needed: for an unsettled arm, about how many more measurements would settle it if its
            means stay put; None if it sits on a bound or lacks data.
        settled_at: what the whole study had spent when the verdict was settled.
    """

    name: str
    params: Any
    feasible: bool | None
    settled: bool
    guarantee: Literal["exact", "approximate"] | None
    n: int
    failures: int
    pending: int
    blanks: Mapping[str, int]
    spent: float
    means: Mapping[str, float | None]
    intervals: Mapping[str, tuple[float, float]]
    limiting: str | None
    needed: int | None
    settled_at: float | None
    retried: int = 0
    released: int = 0
    doubtful: bool = False
    cleared: bool = False
    paired: Mapping[str, tuple[float, float]] = field(default_factory=dict)
    reason: str | None = None
    block: int = 1
    implied_by: tuple[str, ...] = ()
    counts: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Bound:
    """One side of a requirement: `quantity <= value` if `upper`, else `quantity >= value`.

    `quantity` is a key of each verdict's `means` and `intervals`. If it is a weighted sum of
    metrics' means, `weights` spells it out; for a percentile or a ratio they are empty.
    """

    requirement: str
    quantity: str
    upper: bool
    value: float
    tolerance: float
    weights: tuple[tuple[str, float], ...]
    whole: str = ""  # on a slice: the quantity without it
    compared: tuple[str, ...] = ()  # the metrics whose baseline it uses
    slice: str = ""  # as in "level = 'hard'"
    in_percent: bool = False  # as it was written
    factor: float | None = None  # if it compares one metric with so many times the baseline's
    is_pair_ratio: bool = False  # if it is one metric over the baseline's


@dataclass(frozen=True, slots=True)
class Comparison:
    """Another answer to set beside a result, such as that of the full table.

    `label` reads as a noun: "the full table". `spent` is None for an answer that is known exactly.
    """

    label: str
    feasible: tuple[str, ...]
    spent: float | None
    decided: bool = True


@dataclass(frozen=True, slots=True)
class GoalSummary:
    """A goal: to find so many arms, and with an `objective` the best of them.

    `quantity` is the objective's key in each verdict's `means`.
    """

    wanted: int
    objective: str | None = None
    quantity: str | None = None
    maximize: bool = False
    tolerance: float = 0.0


@dataclass(frozen=True, slots=True)
class Declarations:
    """What the user has said, on which the answer rests though nothing can check it."""

    revision: str | None = None
    kept: tuple[str, ...] = ()  # the changes over which results were kept
    outages: int = 0  # the trials that were put down to an outage
    independent: bool = False


class Range(NamedTuple):
    """A budget: its median, between ends that hold it nine times in ten. Any may be infinite."""

    low: float
    typical: float
    high: float

    def __getitem__(self, key: Any) -> Any:
        """By its name too, as in the JSON."""
        return getattr(self, key) if isinstance(key, str) else tuple.__getitem__(self, key)


class Activity(NamedTuple):
    """What is going on in a study that is watched."""

    trials: list[tuple[Trial, float]]  # the oldest that are pending, with their seconds so far
    pending: int
    failures: list[tuple[Trial, str]]  # the latest first
    lags: bool  # the estimates and counts of the arms lack the latest results
    last_result: float | None  # when it came, by the clock
    state: Literal["ended", "measuring", "idle", "abandoned"]


class Reported(NamedTuple):
    arm: str
    round: int | None
    values: dict[str, Any]
    error: str | None


class Repeats(NamedTuple):
    """What `repeat` adds to a study's findings. Its tests go by their whole names."""

    seconds: float
    failures: Mapping[str, str]  # each test's commonest message
    unjudged: Mapping[str, str]  # the tests that have no verdict, and why
    runs_parts: bool


class Change(NamedTuple):
    """One metric of one benchmark, as a cost: where more is better, it has been turned over."""

    name: str
    metric: str
    unit: str
    is_turned: bool
    base: float | None  # the two sides' means
    new: float | None
    ratio: float | None  # of new to base, with its interval and its limit
    low: float
    high: float
    limit: float
    pairs: tuple[tuple[int, float, float], ...]  # the round, the base's value and the new one
    trouble: str  # why its latest missing pair is

    def means(self) -> dict[str, float | None]:
        parts = {"ratio": self.ratio, "base": self.base, "new": self.new}
        return {f"{self.metric}.{part}": value for part, value in parts.items()}


class Changes(NamedTuple):
    """What `compare --suite` and `diff` add. Their benchmarks go by their whole names."""

    each: tuple[Change, ...]
    unjudged: Mapping[str, str]
    seconds: float = 0.0
    runs_parts: bool = False
    command: str = ""  # For `diff`, one that would measure the suite in turns.


class TimedRun(NamedTuple):
    """Times are in seconds, and `at` is when it ended. `memory` is its peak, in bytes."""

    name: str
    at: float
    wall: float
    cpu: float
    memory: float | None


@dataclass(frozen=True, slots=True)
class Timing:
    """What `compare` adds to a study's findings."""

    metrics: tuple[str, ...]
    within: float
    seconds: float
    runs: tuple[TimedRun, ...]
    is_primed: bool = False  # Each came after an untimed run of the same command.


@dataclass(frozen=True, slots=True)
class Layout:
    """The arms as trends order them.

    Each of `lines` has the names of arms that differ in `axis` alone, in the order of its values.
    """

    axis: str
    lines: tuple[tuple[str, ...], ...]
    orders: Mapping[str, tuple[Any, ...]]  # for each parameter with a trend, its values in order

    @property
    def values(self) -> tuple[Any, ...]:
        return self.orders[self.axis]


@dataclass(frozen=True, slots=True)
class Findings:
    """Everything that a report shows.

    Attributes:
        bounds: empty for a curved region. Then `region` is that region, over `metrics`, and
            `requirements` is its description alone.
        metrics: the measured metrics that the requirements use.
        unit: the metric that `spent` and `budget` are in; None for measurements.
        confidence: None if nothing was to be settled.
        strategy, seed: None for data that was collected beforehand.
        errors: each distinct message of a failed trial and its count, the commonest first.
        approximate_for: what the settled verdicts that are not exact assume, each as a clause.
        unbounded: the metrics that lack the range which an exact test needs.
        goal: None if every arm is to be sorted. `chosen` are then the feasible ones.
        baseline: its row, which is not among `verdicts`.
        baseline_leads: it looks better than the choice.
        items: how many there are, if all arms have the same.
        measured: the trials that this call ran.
        stale: the results may be of something that has since changed, so no gate passes.
        gates: for "all" and "any", whether the results pass that gate; None if that is not sure.
        withheld: by arm, why it is kept from passing, whatever its results are.
        asked_gate: the keyword `gate`.
        is_held: missing, stale or misread results keep it from passing, and not just too few.
        whole_names: by the short name under which an arm stands here, its name for programs.
        obstacles: why no number of results could decide the question, each with a remedy.
        comparisons: the first, if any, is the reference that the answer should match.
    """

    verdicts: tuple[Verdict, ...]
    requirements: tuple[str, ...]
    bounds: tuple[Bound, ...]
    metrics: tuple[str, ...]
    spent: float
    budget: float | None
    unit: str | None
    confidence: float | None
    strategy: str | None
    seed: int | None
    gates: Mapping[str, bool | None]
    withheld: Mapping[str, str] = field(default_factory=dict)
    whole_names: Mapping[str, str] = field(default_factory=dict)
    asked_gate: str | None = None
    together: bool = False
    is_held: bool = False
    in_outage: bool = False  # A run has stopped for one, and has yet to be resumed.
    best_sure: tuple[str, ...] = ()
    obstacles: tuple[str, ...] = ()
    tolerance: float = 0.0
    region: Any = None
    warnings: tuple[str, ...] = ()
    errors: tuple[tuple[str, int], ...] = ()
    comparisons: tuple[Comparison, ...] = ()
    approximate_for: tuple[str, ...] = ()
    unbounded: tuple[str, ...] = ()
    stopped: Stop | None = None
    measured: int = 0
    goal: GoalSummary | None = None
    chosen: tuple[str, ...] = ()
    decided: bool = False
    guarantee: Literal["exact", "approximate"] | None = None
    baseline: Verdict | None = None
    baseline_leads: bool = False
    scope: Literal["items", "population"] = "population"
    items: int | None = None
    declared: Declarations = field(default_factory=Declarations)
    stale: bool = False
    timing: Timing | None = None
    repeats: Repeats | None = None
    changes: Changes | None = None
    assume: tuple[str, ...] = ()  # the trends that were declared
    contradicted: tuple[str, ...] = ()  # those of them that were dropped
    layout: Layout | None = None
    units: Mapping[str, str] = field(default_factory=dict)  # of the metrics whose file says
    shortlist: tuple[str, ...] = ()
    needed: Range | None = None  # to decide the question
    rerun: Mapping[str, float] = field(default_factory=dict)  # see `findings.reruns`
    suggestion: tuple[float, Range] | None = None  # a ± for the objective, and the need with it

    def renamed(self, names: Mapping[str, str]) -> "Findings":
        """With other names for these arms. Sentences that speak of them stay as they are."""

        def each(listed: Iterable[str]) -> tuple[str, ...]:
            return tuple(names.get(name, name) for name in listed)

        def arm(x: Verdict) -> Verdict:
            return replace(x, name=names.get(x.name, x.name), implied_by=each(x.implied_by))

        if not names:
            return self
        return replace(
            self,
            verdicts=tuple(map(arm, self.verdicts)),
            baseline=self.baseline and arm(self.baseline),
            chosen=each(self.chosen),
            shortlist=each(self.shortlist),
            best_sure=each(self.best_sure),
            withheld=dict(zip(each(self.withheld), self.withheld.values(), strict=True)),
            comparisons=tuple(replace(x, feasible=each(x.feasible)) for x in self.comparisons),
            whole_names={},
        )

    def for_programs(self) -> "Findings":
        return self.renamed(self.whole_names)

    def gate(self, name: str) -> bool | None:
        """True if it has surely passed, False if it has surely failed, and else None."""
        return None if self.stale and self.gates[name] else self.gates[name]
