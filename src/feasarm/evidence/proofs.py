"""What the evidence has shown and what it rests on, in the terms of faces and metrics."""

from dataclasses import dataclass

import numpy as np

from feasarm.checks import Flags, Floats
from feasarm.evidence import curved
from feasarm.evidence.columns import DECLARED, LOOKS_BINARY, assumed_ranges
from feasarm.evidence.layout import OVERTURNED, Evidence
from feasarm.evidence.mean_test import MOST_MISSING
from feasarm.evidence.tally import EXACT, UNPROVEN
from feasarm.requirements.criteria import Criteria, Ranges


@dataclass(frozen=True, kw_only=True)
class Proofs:
    passed: Flags  # (arms, faces): the test that passes the face has won
    suffices: Flags  # it has, or the face is cleared for a gate
    failed: Flags
    doubtful: Flags  # (arms,)
    overturned: Flags  # (arms,): at their worst, its missing results turn its sample
    unsure: Flags  # (arms,): a test that could have been exact is not, for its unsure trials
    lacking: Flags  # (arms,): too much is missing for the worst value seen to stand in
    flat: Flags  # (arms, faces): every value has been right at the bound
    ranges: Ranges  # declared, or (0, 1) for a metric that is taken to be 0/1
    bets: Flags  # (faces,): one of its tests is a bet
    unbounded: list[str]  # the metrics behind a test that cannot be exact
    look_binary: list[str]  # those of them whose values have all been the number 0 or 1
    constants: Floats  # (arms, metrics): the one value that a term of a sum has had, else NaN
    boxes: Floats | None  # for a curved region: (arms, upper and lower, metrics)


def read_proofs(evidence: Evidence, criteria: Criteria, settled: Flags) -> Proofs:
    rules = evidence.rules[0]
    own = slice(rules.clearing or rules.scores - rules.unexcused)
    tests, columns, tallies = evidence.tests[own], evidence.columns, evidence.tallies[:, own]
    won = tallies["proof"] > 0
    loose = [column for column in _unbounded(evidence) if column < len(criteria.metrics)]
    could_be_exact = (tests["support"] == EXACT) | (tallies["seen"] == tallies["items"])
    unsure = could_be_exact & (tallies["unsure"] > 0) & (tallies["proof"] != EXACT)
    binary = (columns["kind"] == LOOKS_BINARY) & (columns["least"] <= columns["most"])
    every, faces = evidence.tallies, len(criteria.faces)
    cleared = every["proof"][:, rules.clearing : rules.scores] > 0
    is_past = every["unknown"] > MOST_MISSING * (every["seen"] - every["void"]) + 1e-9
    return Proofs(
        lacking=(is_past & evidence.tests["passes"] & ~evidence.tests["limited"]).any(axis=1),
        flat=evidence.accounts["on_a_bound"][:, None] & ~won[:, : 2 * faces : 2],
        passed=won[:, ::2],
        suffices=won[:, ::2] | (cleared if rules.clearing else False),
        failed=won[:, 1::2],
        doubtful=evidence.accounts["doubt"] > 0,
        overturned=evidence.accounts["doubt"] >= OVERTURNED,
        unsure=(unsure & (won | criteria.curved)).any(axis=1),
        ranges=dict(zip(criteria.metrics, map(tuple, assumed_ranges(columns)), strict=False)),
        bets=(tests["support"] != UNPROVEN).reshape(-1, 2).any(axis=1),
        unbounded=[criteria.metrics[column] for column in loose],
        look_binary=[criteria.metrics[column] for column in loose if binary[column]],
        constants=np.where(evidence.streaks["broken"], np.nan, evidence.streaks["value"]),
        boxes=_boxes(evidence, settled) if criteria.curved else None,
    )


def _unbounded(evidence: Evidence) -> list[int]:
    columns, loose = evidence.columns, evidence.forms.heads[evidence.tests["support"] != EXACT]
    used = {
        column
        for head in loose
        for column in evidence.forms.terms["column"][head["start"] : head["stop"]].tolist()
    }
    half_declared = (columns["kind"] == DECLARED) & (columns["high"] - columns["low"] == np.inf)
    lacking = half_declared | (columns["kind"] >= LOOKS_BINARY)
    return [column for column in sorted(used) if lacking[column]]


def _boxes(evidence: Evidence, settled: Flags) -> Floats:
    """A settled arm has the last box that settled it."""
    boxes = np.empty((len(settled), 2, len(evidence.columns)))
    curved.confidence_boxes(evidence, boxes, effort=2e-5 * boxes.size)
    proving = evidence.tallies["end"][:, : boxes[0].size].reshape(len(boxes), -1, 2).swapaxes(1, 2)
    return np.where(settled[:, None, None], proving, boxes)
