"""What a study's results have shown of each metric: whether it is a boolean, and its scale."""

from collections.abc import Mapping

from feasarm.errors import RequirementError
from feasarm.requirements.averaging import MeanOfBooleans
from feasarm.requirements.criteria import Criteria
from feasarm.requirements.percents import LARGEST_RATIO, refuse_other_scale

_FEWEST_FOR_SCALE = 5


class MetricKinds:
    def __init__(self, criteria: Criteria) -> None:
        metrics = list(enumerate(criteria.metrics))
        # By column with a bound in percent: the values too large for a share, and all values.
        self._scales = {at: [0, 0] for at, name in metrics if name in criteria.percent_bounds}
        self._booleans = [at for at, name in metrics if name != criteria.failure_mark]
        # By column with a margin in percent: whether it has been only 0 and 1.
        self._shares = {
            at: name not in criteria.ranges
            for at, name in metrics
            if name in criteria.percent_margins
        }

    def notice(self, row: list[float], lists: Mapping[int, list[float]]) -> list[int]:
        """Take in a row, and the lists behind it. Returns the columns that are booleans no more."""
        for at, counts in self._scales.items():
            counts[0] += row[at] > LARGEST_RATIO
            counts[1] += row[at] == row[at]
        for at in self._shares:
            values = lists.get(at, row[at : at + 1])
            self._shares[at] &= all(x in (0, 1) or not _is_number(x) for x in values)
        numbers = [at for at in self._booleans if _is_number(row[at])]
        for at in numbers:
            self._booleans.remove(at)
        return numbers

    def refuse_other_scales(self, criteria: Criteria, advice: str) -> None:
        for at, is_share in self._shares.items():
            if not is_share:
                raise RequirementError(criteria.percent_margins[criteria.metrics[at]] + advice)
        for at, (large, count) in self._scales.items():
            if count >= _FEWEST_FOR_SCALE:
                condition = criteria.percent_bounds[criteria.metrics[at]]
                refuse_other_scale(condition, large, count, advice)


def _is_number(value: float) -> bool:
    """As against a boolean, a mean of those, or a blank."""
    return type(value) not in (bool, MeanOfBooleans) and value == value
