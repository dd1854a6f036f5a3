"""The arrays that hold all evidence, and how they follow from the criteria."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, records, struct
from feasarm.evidence import error_budget
from feasarm.evidence.betting import BETS, plan_bets, plan_for_pairs
from feasarm.evidence.columns import DECLARED, new_columns
from feasarm.evidence.tails import FIRSTS
from feasarm.evidence.tally import TALLY
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.forms import Form, Forms, pack

TEST = struct(
    low="f8",  # the limits of the form's values
    high="f8",
    binary="?",  # those limits take each metric with no range to be 0/1
    plausible="?",  # some 0/1 values would meet the bound, and some would not
    portion="f8",  # of an arm's share of the error
    takes_ties="?",  # a mean of exactly 0 counts as a win
    # Changing, with the values of all arms.
    support="i1",  # the best grade that a bet on these limits can earn; UNPROVEN if it cannot bet
    limited="?",  # no value so far belies those limits
    has_missing="?",
    worst="f8",  # the highest value
    watched="i8",  # the number of values that were watched for a tail
    tail="f8",  # how far the longest of those reached
)
RUN = struct(value="f8", begun="?", broken="?")
ACCOUNT = struct(
    share="f8",  # of the chance of error
    duel_share="f8",  # a duel's level is its leader's share times its rival's part
    part="f8",
    rough="?",  # it is set beside a baseline with other items, which no proof covers
    doubtful="?",  # its missing values, at their worst, would overturn the sample's answer
    lasting="?",  # and by more than chance, so that more results would not remove the doubt
    unlike="?",  # it is compared on items that are plainly no random sample
    improvable="?",  # its verdict is approximate for unsure trials alone, and more may mend that
)
RULES = struct(
    excusing="i8",  # the column of `failed`, if a requirement allows for failures; else -1
    lost="i8",  # the column with the share of a row's repeats that are missing, or -1
    scores="i8",  # the first of a measured objective's two tests
    sums="i8",  # the first test of a sum of faces
    curved="?",
)
AS_SEEN, AT_WORST = range(2)
_SUMS_PORTION = 0.5  # of the share for failing, where a face has 1


class Evidence(NamedTuple):
    """Test 2f passes face f and test 2f + 1 fails it.

    For a curved region, they bound metric f from above and from below. Two more do so for a
    measured objective, but only keep its tallies. Last comes one for each stream with several
    faces, on their sum. Memory in the last two arrays is touched only by the tests that use it.
    """

    rules: Records  # (1,)
    tests: Records  # (tests,)
    forms: Forms  # (tests,)
    plans: Floats  # (tests, 2, BETS)
    columns: Records  # (row,)
    runs: Records  # (arms, row): whether a metric has had one value alone; empty if none is summed
    accounts: Records  # (arms,)
    tallies: Records  # (arms, tests)
    wealth: Floats  # (AS_SEEN or AT_WORST, arms, tests, BETS)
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
    criteria: Criteria, accounts: Records, items: Floats, booleans: Collection[str], in_order: bool
) -> Evidence:
    """Empty evidence. `items` has the size of the population for each arm and stream.

    Sums of faces learn their weights as they go, so they need rows that come `in_order`.
    """
    declared, columns = criteria.column_ranges(), new_columns(criteria, booleans)
    as_binary = np.where((columns["first_kind"] != DECLARED)[:, None], [0.0, 1.0], declared)
    tests, forms = list[dict[str, Any]](), list[Form]()

    def add(form: Form, **fields: Any) -> None:
        binary = form.span(as_binary)[1] < form.span(declared)[1] == math.inf
        low, high = form.span(as_binary if binary else declared)
        tests.append({"low": low, "high": high, "binary": binary, **fields})
        forms.append(form)

    counts = Counter(face.nominal.stream for face in criteria.faces)
    summed = [stream for stream, count in counts.items() if count > 1 and in_order]
    portion = 1 / max(len(criteria.faces) + _SUMS_PORTION * len(summed), 1)
    for face in criteria.faces:
        low, high = face.nominal.span(as_binary)
        plausible, ties_pass = low < 0 < high, not face.nominal.open
        add(face.lenient, plausible=plausible, portion=1.0, takes_ties=ties_pass)
        add(face.strict.negated(), plausible=plausible, portion=portion, takes_ties=not ties_pass)
    for column in range(criteria.width if criteria.curved else 0):
        for sign in (1.0, -1.0):
            add(Form(((column, sign),), 0.0), plausible=True, portion=1 / (2 * criteria.width))
    scores = len(tests)
    for form in (criteria.score, criteria.score.negated()) if criteria.score else ():
        add(form, plausible=True)
    sums = len(tests)
    for stream in summed:
        tests.append({"low": -1.0, "high": 1.0, "portion": _SUMS_PORTION * portion})
        forms.append(Form((), 0.0, stream=stream))

    plans = np.empty((len(tests), 2, BETS))
    for test, form, plan in zip(tests, forms, plans, strict=True):
        if criteria.streams[form.stream].paired:
            plan_for_pairs(plan)
        else:
            plan_bets(test["low"], test["high"], plan)
    shape, has_sums = (len(accounts), len(tests)), any(len(form.terms) > 1 for form in forms)
    tallies = np.zeros(shape, TALLY)
    tallies["items"] = items[:, [form.stream for form in forms]]
    rules = {
        "excusing": criteria.metrics.index("failed") if criteria.allows_failures else -1,
        "lost": criteria.width - 1 if criteria.repeats else -1,
        "scores": scores,
        "sums": sums,
        "curved": criteria.curved,
    }
    return Evidence(
        rules=records(RULES, [rules]),
        tests=records(TEST, tests),
        forms=pack(forms),
        plans=plans,
        columns=columns,
        runs=np.zeros((len(accounts), criteria.width if has_sums else 0), RUN),
        accounts=accounts,
        tallies=tallies,
        wealth=np.zeros((2, *shape, BETS)),
        firsts=np.zeros((*shape, FIRSTS)),
    )
