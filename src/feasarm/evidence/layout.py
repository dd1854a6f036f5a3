"""The arrays that hold all evidence, and how they follow from the criteria."""

import itertools
import math
from collections import Counter
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.compiled import Record, Records, records, struct
from feasarm.evidence.betting import BETS, plan_for, plan_for_pairs
from feasarm.evidence.columns import DECLARED, new_columns
from feasarm.evidence.error_budget import Levels
from feasarm.evidence.mean_test import TEST
from feasarm.evidence.tails import FIRSTS
from feasarm.evidence.tally import TALLY
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.forms import Form, Forms, pack

# How much doubt an arm's missing results cast on the verdict to which it leans.
NO_DOUBT = 0
UNPROVED = 1  # It passes as seen. At their worst it still looks feasible, but is not proved so.
OVERTURNED = 2  # At their worst, they put the sample on the other side of a bound.
LASTING = 3  # They do so by more than chance, so more results would not remove the doubt.

STREAK = struct(value="f8", begun="?", broken="?")
ACCOUNT = struct(
    doubt_level="f8",  # These three are as in `Levels`.
    leading="f8",
    rivalling="f8",
    withheld="?",  # It may not pass, whatever its results are.
    rough="?",  # No proof covers it, as its results come in blocks or its baseline's items differ.
    unlike="?",  # Its items are plainly no random sample.
    cleared="i1",  # the grade with which all of its faces are cleared for a gate
    doubt="i1",
    on_a_bound="?",  # Only faces whose values have all been right at the bound are left to settle.
    holds_as_seen="?",  # Only its missing results stand between the arm and a verdict.
)
RULES = struct(
    unexcused="i8",  # how far after a face's test is its twin that excuses no failure; or 0
    clearing="i8",  # the first of the tests that clear the faces; or 0
    scores="i8",  # the first of a measured objective's two tests
    sums="i8",  # the first test of a sum of faces
    curved="?",
    fewest_binary="f8",  # values that it takes to trust numbers which have only been 0 and 1
    has_unknown="?",  # Some value has been unknown, so each test's `worst` is kept up.
)
_BOLDER = 60.0  # Pairs are compared to find large effects, and this moves the bets toward those.
RAREST_COUNT = 50  # A count that is above 1 once in this many is not to be taken for 0 or 1.


class Evidence(NamedTuple):
    """Test 2f passes face f and test 2f + 1 fails it.

    For a curved region, they bound metric f from above and from below. A gate has one more for each
    face, which clears it. Two bound a measured objective, but only keep its tallies. Last comes one
    for each stream with several faces, on their sum. Memory in the last two arrays is touched only
    by the tests that use it.
    """

    rules: Records  # (1,)
    tests: Records  # (tests,)
    forms: Forms  # (tests,)
    columns: Records  # (row,)
    streaks: Records  # (arms, row): whether a metric has had one value alone; empty without sums
    accounts: Records  # (arms,)
    tallies: Records  # (arms, tests)
    wealth: Floats  # (arms, tests, AS_SEEN or AT_WORST, BETS)
    firsts: Floats  # (arms, tests, FIRSTS), sorted


# A curved region as (locate, tangent, data, tolerance): see `Geometry`.
CompiledRegion = tuple[Record, Record, Floats, float]


def new_evidence(
    criteria: Criteria,
    levels: Levels,
    items: Floats,
    blocks: Integers,
    booleans: Collection[str],
    confidence: float,
    in_order: bool,
) -> Evidence:
    """Empty evidence. For each arm and stream, it has the size of the population and of a block.

    Rows come `in_order` unless they are judged all at once.
    """
    columns = new_columns(criteria, booleans)
    tests, forms, scores, sums = _tests(criteria, levels, columns, in_order)
    shape, has_sums = (len(items), len(tests)), any(len(form.terms) > 1 for form in forms)
    accounts, tallies = np.zeros(len(items), ACCOUNT), np.zeros(shape, TALLY)
    accounts["doubt_level"] = levels.doubt
    accounts["leading"], accounts["rivalling"] = levels.leading, levels.rivalling
    for index, test in enumerate(tests):
        tallies["level"][:, index] = test["level"]
    tallies["items"], tallies["guarded"] = items[:, [form.stream for form in forms]], -1
    tallies["block"] = blocks[:, [form.stream for form in forms]]
    # That many values miss the rare kind with half of the chance of error.
    fewest = math.log((1 - confidence) / 2) / math.log1p(-1 / RAREST_COUNT)
    rules = {"scores": scores, "sums": sums, "curved": criteria.curved}
    if levels.clearing.any():
        rules["clearing"] = scores - len(criteria.faces)
    if criteria.trends and criteria.excused:
        rules["unexcused"] = 2 * len(criteria.faces)
    own = [{key: value for key, value in test.items() if key != "level"} for test in tests]
    return Evidence(
        rules=records(RULES, [rules | {"fewest_binary": fewest if in_order else 0}]),
        tests=records(TEST, own),
        forms=pack(forms),
        columns=columns,
        streaks=np.zeros((len(accounts), criteria.width if has_sums else 0), STREAK),
        accounts=accounts,
        tallies=tallies,
        wealth=np.zeros((*shape, 2, BETS)),
        firsts=np.zeros((*shape, FIRSTS)),
    )


def summed_streams(criteria: Criteria, in_order: bool) -> list[int]:
    """The streams whose faces are also tested as a sum."""
    if not in_order or criteria.cross_checks or criteria.trends:
        return []
    counts = Counter(face.nominal.stream for face in criteria.faces)
    return [stream for stream, count in counts.items() if count > 1]


def _tests(
    criteria: Criteria, levels: Levels, columns: Records, in_order: bool
) -> tuple[list[dict[str, Any]], list[Form], int, int]:
    """The tests with their levels, their forms, and where those of the objective and sums start."""
    declared = criteria.column_ranges()
    as_binary = np.where((columns["kind"] != DECLARED)[:, None], [0.0, 1.0], declared)
    tests, forms, clears = list[dict[str, Any]](), list[Form](), bool(levels.clearing.any())

    def add(form: Form, **fields: Any) -> None:
        binary = form.span(as_binary)[1] < form.span(declared)[1] == math.inf
        low, high = form.span(as_binary if binary else declared)
        stream = criteria.streams[form.stream]
        plan = plan_for(low, high, clears)
        # An indicator is always at one of its limits, and a difference seldom.
        if stream.paired and not clears:
            plan = plan_for_pairs() if len(form.terms) > 1 else plan_for(low, _BOLDER * high)
        limits = {"plan": plan, "offset": form.offset, "high": high, "binary": binary}
        limits["fewest"] = criteria.fewest_to_pass if fields.get("passes") else criteria.fewest
        names = [criteria.columns[at] for at, _ in form.terms if at < len(criteria.columns)]
        if (batches := criteria.batches) and (names or batches.overlap):
            limits |= {"of_averages": True, "overlap": batches.overlap}
            limits["is_count"] = bool(names) and {*names} <= batches.counts_and_baselines
        tests.append(limits | {"excused": stream.where in criteria.excused} | fields)
        forms.append(form)

    for at, face in enumerate(criteria.faces):
        low, high = face.nominal.span(as_binary)
        plausible, ties_pass = low < 0 < high, not face.nominal.open
        add(
            face.lenient,
            plausible=plausible,
            level=levels.passing,
            takes_ties=ties_pass,
            passes=True,
        )
        tests[-1]["is_cross_check"] = criteria.is_cross_check(criteria.conditions[at])
        failing = levels.failing[:, at]
        add(face.strict.negated(), plausible=plausible, level=failing, takes_ties=not ties_pass)
    if clears:
        tests += [test | {"level": levels.clearing, "clears": True} for test in tests[::2]]
        forms += forms[::2]
    if criteria.trends and criteria.excused:
        tests += [test | {"excused": False} for test in tests]
        forms *= 2
    if criteria.curved:
        for column, sign in itertools.product(range(criteria.width), (1.0, -1.0)):
            add(Form(((column, sign),), 0.0), plausible=True, level=levels.box, passes=True)
    scores = len(tests)
    if criteria.score:
        add(
            criteria.leaders_score or criteria.score,
            plausible=True,
            level=0.0,
            only_counts=True,
            passes=True,
        )
        add(criteria.score.negated(), plausible=True, level=0.0, only_counts=True)
    sums = len(tests)
    for stream in summed_streams(criteria, in_order):
        plan = plan_for_pairs() if criteria.streams[stream].paired else plan_for(-1.0, 1.0)
        tests.append({"plan": plan, "level": levels.summed})
        forms.append(Form((), 0.0, stream=stream))
    return tests, forms, scores, sums
