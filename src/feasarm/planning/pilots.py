"""A pilot's rows as a problem, with stand-ins for the arms that have too few."""

import dataclasses
import warnings
from collections.abc import Sequence

import numpy as np

from feasarm.checks import Integers
from feasarm.errors import FeasarmWarning, InputError
from feasarm.goals.goal import Goal
from feasarm.requirements.criteria import Criteria
from feasarm.simulation.problem import Problem
from feasarm.tables.measurements import Measurements
from feasarm.text import listing

_FEW_ROWS, _FEW_LOST = 10, 0.02


def unknown_arms(names: Sequence[str], counts: Integers, criteria: Criteria) -> Integers:
    """Those with too few whole results to plan from, of which the user is warned."""
    if counts.max() < 2:
        raise InputError("A plan needs two whole results of some candidate. Measure a pilot first.")
    if len(unknown := np.flatnonzero(counts < 2)):
        like = "the nearest candidate" if criteria.trends else "other candidates"
        listed = listing(names[at] for at in unknown.tolist())
        note = f"These have under two whole results, and are taken to be like {like}: {listed}."
        warnings.warn(note, FeasarmWarning, stacklevel=4)
    return unknown


def pilot_of(
    read: Measurements, criteria: Criteria, cost: str | None, goal: Goal | None = None
) -> tuple[Problem, Integers]:
    """And the arms that are unknown. Here they have another's rows; each world chooses anew."""
    needed = np.isin(read.columns, [*criteria.metrics, cost or ""])
    whole = ~np.isnan(read.values[:, needed]).any(axis=1) & (
        ~read.failed | ("failed" in criteria.metrics)
    )
    counts = np.bincount(read.arm_index[whole], minlength=len(read.arms))
    unknown = unknown_arms(read.arms, counts, criteria)
    lent = whole & (read.arm_index == counts.argmax())
    notes = []
    if len(unknown):
        rows = np.tile(np.where(needed, read.values[lent], np.nan), (len(unknown), 1))
        read = dataclasses.replace(
            read,
            arm_index=np.append(read.arm_index, unknown.repeat(lent.sum())),
            values=np.vstack([read.values, rows]),
            failed=np.append(read.failed, np.tile(read.failed[lent], len(unknown))),
        )
    if np.median(counts[counts >= 2]) < _FEW_ROWS:
        notes.append(
            f"Most candidates have under {_FEW_ROWS} results, so the ranges may be too narrow."
        )
    if (lost := 1 - counts.sum() / len(whole)) > _FEW_LOST:
        notes.append(
            f"The plan counts whole results only, but {lost:.0%} of the trials failed or were "
            "blank. They cost too, and a candidate is never chosen while they could change its "
            "verdict."
        )
    for note in notes:
        warnings.warn(note, FeasarmWarning, stacklevel=3)
    return Problem._from_rows(read, criteria, cost, goal), unknown
