"""Why a goal left a candidate out."""

from feasarm.records import GoalSummary
from feasarm.requirements.conditions import is_price

MISSING = "missing results could change this"
OPEN = "not ruled out yet"
NOT_NEEDED = "not needed"


def fails(requirement: str | None) -> str:
    return f"fails {requirement}"


def ties(winners: str) -> str:
    return f"ties with {winners}, which comes first"


def loses(goal: GoalSummary, winners: str) -> str:
    """As in "costs more than medium"."""
    if goal.tolerance:
        better = f"{'higher' if goal.maximize else 'lower'} in {_name(goal)}"
        better = "cheaper" if _is_cheapest(goal) else better
        return f"not {better} than {winners} by more than {goal.tolerance:g}"
    return worse(goal, winners)


def worse(goal: GoalSummary, winners: str) -> str:
    if _is_cheapest(goal):
        return f"costs more than {winners}"
    return f"{'lower' if goal.maximize else 'higher'} {_name(goal)} than {winners}"


def _name(goal: GoalSummary) -> str:
    return (goal.quantity or "").removeprefix("params.")


def _is_cheapest(goal: GoalSummary) -> bool:
    return not goal.maximize and is_price(goal.quantity or "")
