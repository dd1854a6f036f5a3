"""Rows that share the luck of one process, or the data of one cross-validation."""

import dataclasses
import re

from feasarm.calling import option
from feasarm.requirements.compiling import with_allowance
from feasarm.requirements.criteria import Allowance, Batches, Criteria
from feasarm.tables.durations import SECONDS
from feasarm.tables.results import Measurements
from feasarm.tables.tools.tool import IN_A_PROCESS

# In the JMH runs of Traini et al. 2023, one fork is 15% faster than another in 4% of pairs. A fork
# that is far too slow is commoner than one that is far too fast, so a failure needs more room.
LITTLE, MUCH = 1.15, 2.0
_OF_TIME = re.compile(rf"(^|/)({'|'.join(SECONDS)})(/|$)|time|per_second")

_FOLDS = (
    "The rows are folds of a cross-validation. They share their data, so the verdicts allow for "
    "that as if each fold tested on 1/{folds} of it. More repeats of the same data help little. If "
    "every row does stand alone, give {independent}."
)
_MANY_PROCESSES = "The values of one process share its luck, so each process counts as one result."
_FEW_PROCESSES = (
    "Two processes of one benchmark can differ by more than the values inside either, and there "
    "are fewer than 5 here. So a pass must also hold with the times 15% worse, and a failure with "
    "the times halved. For a closer call, run 5 or more processes, such as forks. If each has its "
    "own file, join them with {pool}."
)
_NOT_IN_TURNS = (
    "The candidates ran one after the other, perhaps in different processes, and the machine may "
    "have changed its speed. So a comparison must also hold with the ratio moved 15% against it. "
    "For a closer call, measure them in turns with feasarm compare."
)


def is_of_time(unit_or_name: str) -> bool:
    """Whether it changes with the machine's speed."""
    return bool(_OF_TIME.search(unit_or_name))


def with_batches(
    criteria: Criteria, read: Measurements, independent: bool
) -> tuple[Criteria, tuple[str, ...]]:
    """The criteria that a sample of this kind must meet, and what a reader should know of them."""
    if read.folds:
        note = _FOLDS.format(folds=read.folds, independent=option("independent", True))
        return dataclasses.replace(criteria, batches=Batches(1 / max(read.folds - 1, 1))), (note,)
    if not (read.tool and read.tool.timing):
        return criteria, ()
    times = frozenset(x for x in criteria.metrics if is_of_time(read.units.get(x) or x))
    alone, notes = (1.0, 1.0), list[str]()
    if read.tool.timing == IN_A_PROCESS and not independent:
        counts = frozenset(criteria.metrics) - times - {"failed"}
        criteria = dataclasses.replace(criteria, batches=Batches(counts=counts))
        if read.processes and read.items == read.processes.values:
            notes.append(_MANY_PROCESSES)
        elif times:
            alone = (LITTLE, MUCH)
            notes.append(_FEW_PROCESSES.format(pool=option("pool", "file")))
    scored = criteria.objective.quantity.metrics if criteria.objective and criteria.score else []
    is_compared = not times.isdisjoint([*criteria.compared, *scored])
    if is_compared:
        notes.append(_NOT_IN_TURNS)
    if is_compared or max(alone) > 1:
        compared = (LITTLE, max(LITTLE, alone[1]))
        criteria = with_allowance(criteria, Allowance(times, alone, compared))
    return criteria, tuple(notes)
