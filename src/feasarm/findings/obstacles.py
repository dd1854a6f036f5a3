"""What no number of results could get past, each with a remedy."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from feasarm.calling import option
from feasarm.engine.snapshot import Snapshot
from feasarm.goals.goal import STALLED
from feasarm.messages import warnings as say
from feasarm.text import listing, printable, quote, round_limits


def obstacles(
    snapshot: Snapshot, names: Sequence[str], means: Mapping[str, Sequence[float]]
) -> Iterator[str]:
    """`means` has each arm's estimate of each quantity."""
    criteria, is_stalled = snapshot.design.criteria, snapshot.statuses == STALLED
    if snapshot.decided:
        return
    for each, is_flat in zip(criteria.conditions, snapshot.proofs.flat.T, strict=True):
        if arms := np.flatnonzero(is_flat & is_stalled).tolist():
            size = abs(each.bound) or abs(means[each.quantity.metrics[0]][arms[0]]) or 1
            yield say.ON_A_BOUND.format(
                names=listing((names[at] for at in arms), 4),
                requirement=quote(each.name),
                margin=f"{float(f'{size / 100:.1g}'):g}",
            )
    if criteria.objective and (snapshot.candidates["cannot_lose"] & is_stalled).any():
        leaders, metric = snapshot.leaders, criteria.objective.quantity.metrics[0]
        leaders = leaders[snapshot.whole[leaders] < snapshot.finished[leaders]]
        text = say.LEADER_CANNOT_WIN.format(names=listing(names[at] for at in leaders))
        if metric in snapshot.proofs.unbounded:
            limits = round_limits([x for x in means[metric] if x == x])
            text += say.DECLARE_LIMITS.format(option=option("ranges", {printable(metric): limits}))
        yield text
