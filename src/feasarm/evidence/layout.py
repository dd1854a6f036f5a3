"""The arrays that hold all evidence, and how they follow from the criteria."""

import math
from typing import Any, NamedTuple

import numpy as np

from feasarm.checks import Floats
from feasarm.compiled import Record, Records, records, struct
from feasarm.evidence.betting import BETS, plan_bets
from feasarm.evidence.columns import new_columns
from feasarm.evidence.tally import TALLY
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.forms import Form, Forms, pack

TEST = struct(
    low="f8",  # the limits of the form's values; it bets if `high` is finite
    high="f8",
    portion="f8",  # of an arm's share of the error
    passes="?",  # a mean of exactly 0 passes a face, and does not fail it
    presumable="?",  # the limits come from taking undeclared metrics for 0/1
    presumed="?",  # ... and no value has yet said otherwise
    early="?",  # too few values have been seen to rest on that
    unsized="?",  # one of those metrics has been 0 alone
)
RUN = struct(value="f8", begun="?", broken="?")
ACCOUNT = struct(share="f8", items="f8", seen="i8")


class Evidence(NamedTuple):
    """Test 2f passes face f and test 2f + 1 fails it.

    For a curved region, they bound metric f from above and from below.
    """

    tests: Records  # (tests,)
    forms: Forms  # (tests,)
    plans: Floats  # (tests, 2, BETS)
    columns: Records  # (row,)
    runs: Records  # (arms, row): whether a metric has had one value alone; empty if none is summed
    accounts: Records  # (arms,)
    tallies: Records  # (arms, tests)
    wealth: Floats  # (arms, tests, BETS); memory is touched only by tests that bet


# A curved region as (locate, tangent, data, tolerance): see `Geometry`.
CompiledRegion = tuple[Record, Record, Floats, float]


def new_evidence(criteria: Criteria, shares: Floats, items: Floats) -> Evidence:
    """Empty evidence, for arms with these shares of the error and numbers of items."""
    declared = criteria.column_ranges()
    columns = new_columns(criteria)
    as_binary = np.where(columns["presumable"][:, None], [0.0, 1.0], declared)
    tests, forms = [], []
    for face in criteria.faces:
        # A bound that every 0/1 value meets, or none does, shows that the metric is not 0/1.
        low, high = face.nominal.span(as_binary)
        for form, passes in ((face.lenient, True), (face.strict.negated(), False)):
            portion = 1.0 if passes else 1 / len(criteria.faces)
            presumed = (
                low <= 0 < high and form.span(as_binary)[1] < form.span(declared)[1] == math.inf
            )
            limits = form.span(as_binary if presumed else declared)
            tests.append(_test(limits, portion, passes, presumed))
            forms.append(form)
    for column in range(criteria.width if criteria.curved else 0):
        for sign in (1.0, -1.0):
            forms.append(Form(((column, sign),), 0.0))
            presumed, portion = columns["presumable"][column], 1 / (2 * criteria.width)
            limits = forms[-1].span(as_binary)
            tests.append(_test(limits, portion, False, presumed))

    plans = np.empty((len(tests), 2, BETS))
    for test, plan in zip(tests, plans, strict=True):
        plan_bets(test["low"], test["high"], plan)
    accounts = np.zeros(len(shares), ACCOUNT)
    accounts["share"], accounts["items"] = shares, items
    shape, summed = (len(shares), len(tests)), any(len(form.terms) > 1 for form in forms)
    return Evidence(
        tests=records(TEST, tests),
        forms=pack(forms),
        plans=plans,
        columns=columns,
        runs=np.zeros((len(shares), criteria.width if summed else 0), RUN),
        accounts=accounts,
        tallies=np.zeros(shape, TALLY),
        wealth=np.zeros((*shape, BETS)),
    )


def _test(limits: tuple[float, float], portion: float, passes: bool, presumable: bool) -> Any:
    low, high = limits
    return {
        "low": low,
        "high": high,
        "portion": portion,
        "passes": passes,
        "presumable": presumable,
    }
