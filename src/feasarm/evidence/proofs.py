"""What the evidence has shown and what it rests on, in the terms of faces and metrics."""

from dataclasses import dataclass

import numpy as np

from feasarm.checks import Flags, Floats
from feasarm.evidence import curved
from feasarm.evidence.columns import known_ranges
from feasarm.evidence.layout import Evidence
from feasarm.requirements.criteria import Criteria, Ranges


@dataclass(frozen=True, kw_only=True)
class Proofs:
    passed: Flags  # (arms, faces): the test that passes the face has won
    failed: Flags
    passing_levels: Floats  # (arms,): the chance of error that a passing test is allowed
    failing_levels: Floats  # (arms, faces): the same for a face that looks broken, else the above
    items: Floats  # (arms,): the size of the population that the tests sample
    ranges: Ranges  # declared, or (0, 1) for a metric that is taken to be 0/1
    presumed: Flags  # (faces,): its tests take some metric to be 0/1
    unbounded: list[str]  # the metrics behind a test that is not exact
    only_zeros: list[str]  # taken to be 0/1, though they have been nothing but 0
    constants: Floats  # (arms, metrics): the one value that a term of a sum has had, else NaN
    boxes: Floats | None  # for a curved region: (arms, upper and lower, metrics)


def read_proofs(evidence: Evidence, criteria: Criteria, violated: Flags, settled: Flags) -> Proofs:
    tests, columns, won = evidence.tests, evidence.columns, evidence.tallies["proof"] > 0
    shares = evidence.accounts["share"].copy()
    failing = tests["portion"][1::2][: violated.shape[1]]
    zeros = columns["presumed"] & ~columns["sized"]
    return Proofs(
        passed=won[:, ::2],
        failed=won[:, 1::2],
        passing_levels=shares,
        failing_levels=shares[:, None] * np.where(violated, failing, 1.0),
        items=evidence.accounts["items"].copy(),
        ranges=dict(zip(criteria.metrics, map(tuple, known_ranges(columns)), strict=False)),
        presumed=tests["presumed"].reshape(-1, 2).any(axis=1),
        unbounded=[criteria.metrics[column] for column in _unbounded(evidence)],
        only_zeros=[criteria.metrics[column] for column in np.flatnonzero(zeros)],
        constants=np.where(evidence.runs["broken"], np.nan, evidence.runs["value"]),
        boxes=_boxes(evidence, settled) if criteria.curved else None,
    )


def _unbounded(evidence: Evidence) -> list[int]:
    tests = evidence.tests
    loose = np.where(tests["presumable"], ~tests["presumed"], np.isinf(tests["high"]))
    columns = {
        column
        for head in evidence.forms.heads[loose]
        for column in evidence.forms.terms["column"][head["start"] : head["stop"]].tolist()
    }
    width = evidence.columns["high"] - evidence.columns["low"]
    return [column for column in sorted(columns) if width[column] == np.inf]


def _boxes(evidence: Evidence, settled: Flags) -> Floats:
    """A settled arm has the last box that settled it."""
    boxes = np.empty((len(settled), 2, len(evidence.columns)))
    curved.confidence_boxes(evidence, boxes, effort=2e-5 * boxes.size)
    proving = evidence.tallies["limit"].reshape(len(boxes), -1, 2).swapaxes(1, 2)
    return np.where(settled[:, None, None], proving, boxes)
