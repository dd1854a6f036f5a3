"""One source that runs either in Python or as machine code, with the same results to the last bit.

A `kernel` is called from Python, and calls `compilable` functions. It starts out interpreted, and
is compiled by numba once it has done enough work to repay that. All state is in arrays that belong
to a Python caller, so the switch may come between any two calls. docs/architecture.md has the rules
for writing such code.
"""

from feasarm.compiled.kernels import Kernel, kernel
from feasarm.compiled.links import LINK, Callee, PythonOnly, call, pointer, unpack
from feasarm.compiled.registry import announcing, compilable, inline, quietly
from feasarm.compiled.structs import Pointer, Record, Records, records, struct

__all__ = [
    "LINK", "Callee", "Kernel", "Pointer", "PythonOnly", "Record", "Records", "announcing", "call",
    "compilable", "inline", "kernel", "pointer", "quietly", "records", "struct", "unpack",
]  # fmt: skip
