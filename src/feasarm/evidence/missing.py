"""Why a row has no value for a test."""

import math

from feasarm.checks import Floats
from feasarm.compiled import inline
from feasarm.evidence.layout import Evidence
from feasarm.requirements.forms import magnitude


@inline
def is_missing(evidence: Evidence, index: int, row: Floats) -> bool:
    """Otherwise it is void, and counts as 0: a ratio's 0 over 0, or an allowed failure."""
    rules = evidence.rules[0]
    if rules.excusing >= 0 and row[rules.excusing] == 1:
        return False
    has_lost_repeats = rules.lost >= 0 and row[rules.lost] > 0
    return has_lost_repeats or math.isnan(magnitude(evidence.forms, index, row))
