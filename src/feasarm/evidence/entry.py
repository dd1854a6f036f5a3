"""The evidence's two functions by address, so they are compiled once and only when needed."""

import functools

import numba
from numba import types

from feasarm.compiled import callback
from feasarm.evidence import curved, weighing
from feasarm.evidence.columns import COLUMN
from feasarm.evidence.layout import ACCOUNT, RUN, TEST, Evidence
from feasarm.evidence.tally import TALLY
from feasarm.regions.forms import FACE, HEAD, TERM, Forms


@functools.cache
def entry_points(is_curved: bool) -> tuple[int, int]:
    """The addresses of `weigh` and of the `judge` for this kind of region."""
    test, column, run, account, tally, face, head, term = map(
        numba.from_dtype, (TEST, COLUMN, RUN, ACCOUNT, TALLY, FACE, HEAD, TERM)
    )
    index, row, cube = types.int64, types.float64[::1], types.float64[:, :, ::1]
    forms = types.NamedTuple([head[::1], term[::1]], Forms)
    evidence = types.NamedTuple(
        [test[::1], forms, cube, column[::1], run[:, ::1], account[::1], tally[:, ::1], cube],
        Evidence,
    )
    region = types.Tuple([index, index, row, types.float64])
    judge = curved.judge if is_curved else weighing.judge
    return (
        callback(weighing.weigh, evidence, index, row).address,
        callback(judge, evidence, index, face[::1], region, types.float64[:, ::1]).address,
    )
