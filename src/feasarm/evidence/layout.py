"""The arrays that hold all evidence, and how they follow from the criteria."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from feasarm.checks import Floats, Integers
from feasarm.compiled import Record, Records, records, struct
from feasarm.evidence import error_budget
from feasarm.evidence.betting import BETS, plan_for, plan_for_pairs
from feasarm.evidence.columns import DECLARED, new_columns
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

RUN = struct(value="f8", begun="?", broken="?")
ACCOUNT = struct(
    share="f8",  # of the chance of error
    duel_share="f8",  # A duel's level is its leader's share times its rival's part.
    part="f8",
    rough="?",  # No proof covers it, as its results come in blocks or its baseline's items differ.
    unlike="?",  # Its items are plainly no random sample.
    doubt="i1",
    holds_as_seen="?",  # Only its missing results stand between the arm and a verdict.
)
RULES = struct(
    unexcused="i8",  # how far after a face's test is its twin that excuses no failure; or 0
    scores="i8",  # the first of a measured objective's two tests
    sums="i8",  # the first test of a sum of faces
    curved="?",
    fewest="i8",  # values, before any test wins
    fewest_binary="f8",  # values that it takes to trust numbers which have only been 0 and 1
    has_unknown="?",  # Some value has been unknown, so each test's `worst` is kept up.
)
_SUMS_PORTION = 0.5  # of the share for failing, where a face has 1
_BOLDER = 60.0  # Pairs are compared to find large effects, and this moves the bets toward those.
_CROSS_CHECK_PORTION = 0.1  # of the share for failing, where another face has 1
_RAREST_COUNT = 50  # A count that is above 1 once in this many is not to be taken for 0 or 1.


class Evidence(NamedTuple):
    """Test 2f passes face f and test 2f + 1 fails it.

    For a curved region, they bound metric f from above and from below. Two more do so for a
    measured objective, but only keep its tallies. Last comes one for each stream with several
    faces, on their sum. Memory in the last two arrays is touched only by the tests that use it.
    """

    rules: Records  # (1,)
    tests: Records  # (tests,)
    forms: Forms  # (tests,)
    columns: Records  # (row,)
    runs: Records  # (arms, row): whether a metric has had one value alone; empty if none is summed
    accounts: Records  # (arms,)
    tallies: Records  # (arms, tests)
    wealth: Floats  # (arms, tests, AS_SEEN or AT_WORST, BETS)
    firsts: Floats  # (arms, tests, FIRSTS), sorted


# A curved region as (locate, tangent, data, tolerance): see `Geometry`.
CompiledRegion = tuple[Record, Record, Floats, float]


def new_accounts(
    criteria: Criteria, confidence: float, cohorts: Sequence[int], reserve: float, find: int
) -> Records:
    accounts, duelling = np.zeros(sum(cohorts), ACCOUNT), error_budget.duels_part(criteria)
    shares = error_budget.shares(confidence, cohorts, reserve)
    accounts["share"] = shares * ((1 - duelling) or 1)  # with no faces, it serves intervals alone
    accounts["duel_share"] = shares * duelling / find
    accounts["part"] = error_budget.cohort_parts(cohorts, reserve)
    return accounts


def new_evidence(
    criteria: Criteria,
    accounts: Records,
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
    tests, forms, scores, sums = _tests(
        criteria, columns, in_order and not (criteria.cross_checks or criteria.trends)
    )
    shape, has_sums = (len(accounts), len(tests)), any(len(form.terms) > 1 for form in forms)
    tallies = np.zeros(shape, TALLY)
    tallies["items"], tallies["guarded"] = items[:, [form.stream for form in forms]], -1
    tallies["block"] = blocks[:, [form.stream for form in forms]]
    # That many values miss the rare kind with half of the chance of error.
    fewest = math.log((1 - confidence) / 2) / math.log1p(-1 / _RAREST_COUNT)
    rules = {"scores": scores, "sums": sums, "curved": criteria.curved, "fewest": criteria.fewest}
    rules["unexcused"] = 2 * len(criteria.faces) * bool(criteria.trends and criteria.excused)
    return Evidence(
        rules=records(RULES, [rules | {"fewest_binary": fewest * in_order}]),
        tests=tests,
        forms=pack(forms),
        columns=columns,
        runs=np.zeros((len(accounts), criteria.width if has_sums else 0), RUN),
        accounts=accounts,
        tallies=tallies,
        wealth=np.zeros((*shape, 2, BETS)),
        firsts=np.zeros((*shape, FIRSTS)),
    )


def _tests(
    criteria: Criteria, columns: Records, with_sums: bool
) -> tuple[Records, list[Form], int, int]:
    """The tests, their forms, and where those of the objective and of the sums start."""
    declared = criteria.column_ranges()
    as_binary = np.where((columns["kind"] != DECLARED)[:, None], [0.0, 1.0], declared)
    tests, forms = list[dict[str, Any]](), list[Form]()

    def add(form: Form, **fields: Any) -> None:
        binary = form.span(as_binary)[1] < form.span(declared)[1] == math.inf
        low, high = form.span(as_binary if binary else declared)
        stream = criteria.streams[form.stream]
        plan = plan_for(low, high)
        if stream.paired:  # An indicator is always at one of its limits, and a difference seldom.
            plan = plan_for_pairs() if len(form.terms) > 1 else plan_for(low, _BOLDER * high)
        limits = {"plan": plan, "offset": form.offset, "high": high, "binary": binary}
        tests.append(limits | {"excused": stream.where in criteria.excused} | fields)
        forms.append(form)

    counts = Counter(face.nominal.stream for face in criteria.faces)
    summed = [stream for stream, count in counts.items() if count > 1 and with_sums]
    parts = [
        _CROSS_CHECK_PORTION if at in criteria.cross_checks else 1
        for at in range(len(criteria.faces))
    ]
    portion = 1 / max(sum(parts) + _SUMS_PORTION * len(summed), 1)
    passing = portion if criteria.trends else 1.0  # Under trends any one face may be passed on.
    for at, face in enumerate(criteria.faces):
        low, high = face.nominal.span(as_binary)
        plausible, ties_pass = low < 0 < high, not face.nominal.open
        add(face.lenient, plausible=plausible, portion=passing, takes_ties=ties_pass, passes=True)
        tests[-1]["is_cross_check"] = at in criteria.cross_checks
        add(
            face.strict.negated(),
            plausible=plausible,
            portion=portion * parts[at],
            takes_ties=not ties_pass,
        )
    if criteria.trends and criteria.excused:
        tests += [test | {"excused": False} for test in tests]
        forms *= 2
    for column in range(criteria.width if criteria.curved else 0):
        for sign in (1.0, -1.0):
            form = Form(((column, sign),), 0.0)
            add(form, plausible=True, portion=1 / (2 * criteria.width), passes=True)
    scores = len(tests)
    if criteria.score:
        add(criteria.score, plausible=True, passes=True)
        add(criteria.score.negated(), plausible=True)
    sums = len(tests)
    for stream in summed:
        plan = plan_for_pairs() if criteria.streams[stream].paired else plan_for(-1.0, 1.0)
        tests.append({"plan": plan, "portion": _SUMS_PORTION * portion})
        forms.append(Form((), 0.0, stream=stream))
    return records(TEST, tests), forms, scores, sums
