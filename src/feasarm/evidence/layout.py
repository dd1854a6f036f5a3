"""The arrays that hold all evidence, and how they follow from the criteria."""

import math
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, records, struct
from feasarm.evidence.betting import BETS, plan_bets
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
    doubtful="?",  # its missing values, at their worst, would overturn the sample's answer
    improvable="?",  # its verdict is approximate for unsure trials alone, and more may mend that
)
RULES = struct(
    excusing="i8",  # the column of `failed`, if a requirement allows for failures; else -1
    curved="?",
)
AS_SEEN, AT_WORST = range(2)


class Evidence(NamedTuple):
    """Test 2f passes face f and test 2f + 1 fails it.

    For a curved region, they bound metric f from above and from below. Memory in the last two
    arrays is touched only by the tests that use it.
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


def new_evidence(
    criteria: Criteria, shares: Floats, items: Floats, booleans: Collection[str]
) -> Evidence:
    """Empty evidence, for arms with these shares of the error and numbers of items."""
    declared, columns = criteria.column_ranges(), new_columns(criteria, booleans)
    as_binary = np.where((columns["first_kind"] != DECLARED)[:, None], [0.0, 1.0], declared)
    tests, forms = list[dict[str, Any]](), list[Form]()

    def add(form: Form, **fields: Any) -> None:
        binary = form.span(as_binary)[1] < form.span(declared)[1] == math.inf
        low, high = form.span(as_binary if binary else declared)
        tests.append({"low": low, "high": high, "binary": binary, **fields})
        forms.append(form)

    for face in criteria.faces:
        low, high = face.nominal.span(as_binary)
        plausible, ties_pass = low < 0 < high, not face.nominal.open
        add(face.lenient, plausible=plausible, portion=1.0, takes_ties=ties_pass)
        portion = 1 / len(criteria.faces)
        add(face.strict.negated(), plausible=plausible, portion=portion, takes_ties=not ties_pass)
    for column in range(criteria.width if criteria.curved else 0):
        for sign in (1.0, -1.0):
            add(Form(((column, sign),), 0.0), plausible=True, portion=1 / (2 * criteria.width))

    plans = np.empty((len(tests), 2, BETS))
    for test, plan in zip(tests, plans, strict=True):
        plan_bets(test["low"], test["high"], plan)
    shape, summed = (len(shares), len(tests)), any(len(form.terms) > 1 for form in forms)
    accounts, tallies = np.zeros(len(shares), ACCOUNT), np.zeros(shape, TALLY)
    accounts["share"], tallies["items"] = shares, items[:, None]
    excusing = criteria.metrics.index("failed") if criteria.allows_failures else -1
    return Evidence(
        rules=records(RULES, [{"excusing": excusing, "curved": criteria.curved}]),
        tests=records(TEST, tests),
        forms=pack(forms),
        plans=plans,
        columns=columns,
        runs=np.zeros((len(shares), criteria.width if summed else 0), RUN),
        accounts=accounts,
        tallies=tallies,
        wealth=np.zeros((2, *shape, BETS)),
        firsts=np.zeros((*shape, FIRSTS)),
    )
