"""Compile one half of what the tests need, `loops` or `parts`. The halves share little code.

Without this, each of the test workers would compile nearly all of it.
"""

import sys
import warnings

from games import STUDIES, measure, new_study

import feasarm as fa
from feasarm.compiled import backend, kernels
from feasarm.engine import steps


def loops():
    """The loops of a study and of the simulator, and then the parts that only trends use."""
    build = backend.build

    def alone(function, arguments, _callees, _may_compile):
        build(function, arguments, (), True)

    backend.build = alone
    fa.Study(["a"], "x <= 1", 1).ask()
    fa.simulate(fa.Problem.gaussian([[0.2]], require="x1 <= 1"), budget=1, runs=1)
    backend.build = build
    _called_by(each for each in STUDIES if "assume" in each)


def parts():
    """What the loops call through links."""
    _called_by(each for each in STUDIES if "assume" not in each)


def _called_by(studies):
    def only_callees(_arguments, _effort, callees):
        for each in (each for each in callees if backend.is_cacheable(each.function)):
            signature = backend.types_of(each.examples)
            backend.attempt(backend.compile_callback, each.function, signature, True)
        return steps.advance.interpret

    steps.advance.prepare = only_callees
    for keywords in studies:
        study = new_study(keywords)
        for trial in study.ask(20):
            study.tell(trial, measure(trial))
        study.result()


if __name__ == "__main__":
    warnings.simplefilter("ignore", fa.FeasarmWarning)
    kernels.WORTH_LOADING = kernels.WORTH_WAITING = 0
    {"loops": loops, "parts": parts}[sys.argv[1]]()
