"""The same source gives the same results interpreted, compiled, and across the switch."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import numba
import numpy as np
import pytest

from feasarm.compiled import LINK, Callee, Kernel, backend, call

GAMES = Path(__file__).with_name("games.py")


def python(*arguments, **environment):
    command = [sys.executable, "-W", "error::RuntimeWarning", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_trials_and_results_do_not_depend_on_what_is_compiled():
    interpreted = json.loads(python(GAMES, 0, NUMBA_DISABLE_JIT="1"))
    assert len(interpreted) >= 10
    for switch_after in (0, 23):
        assert json.loads(python(GAMES, switch_after)) == interpreted


def test_a_small_job_neither_compiles_nor_imports_numba(tmp_path):
    script = """
import sys, feasarm as fa
from feasarm.compiled import kernels
kernels.WORTH_LOADING = 3  # whatever the speed of this machine
fa.check([{"arm": n % 2, "x": n / 7} for n in range(40)], arm="arm", require="x <= 1")
fa.identify(lambda trial: trial.seed % 7 / 3, ["a", "b"], "x <= 1", 100)
print("numba" in sys.modules)
"""
    assert python("-c", script, NUMBA_CACHE_DIR=str(tmp_path)) == "False\n"
    assert not list(tmp_path.iterdir())


TABLE = """
from feasarm.compiled import announcing, background, kernels
from feasarm.engine import row_table
kernels.WORTH_LOADING = kernels.{} = 0
table = row_table.new_table(1)
row_table.add_trial(table, 3, 1500)
with announcing(lambda: print("compiling", end=" ")):
    table = row_table.enlarged(table, 9)
print(row_table.has_trial(table, 3, 1500))
"""


def test_work_goes_on_while_another_process_compiles(tmp_path):
    script = (
        TABLE.format("WORTH_COMPILING")
        + """
print(row_table._add_all._compiled is None)
(process,) = background._PROCESSES.values()
print(process.wait())
with announcing(lambda: print("compiling", end=" ")):
    print(row_table.has_trial(row_table.enlarged(table, 99), 3, 1500))
print(row_table._add_all._compiled is None)
"""
    )
    printed = python("-W", "ignore", "-c", script, NUMBA_CACHE_DIR=str(tmp_path))
    assert printed.split() == ["True", "True", "0", "True", "False"]


def test_a_damaged_cache_heals_itself(tmp_path):
    def run():
        return python(
            "-W", "ignore", "-c", TABLE.format("WORTH_WAITING"), NUMBA_CACHE_DIR=str(tmp_path)
        )

    assert (run(), run()) == ("compiling True\n", "True\n")
    (path,) = tmp_path.rglob("*.nbc")
    whole = path.read_bytes()
    for damaged in (whole[:999], whole[:2000] + bytes(500) + whole[2500:]):
        path.write_bytes(damaged)
        assert run() == "compiling True\n"
    assert run() == "True\n"


@pytest.mark.skipif(os.name != "posix", reason="sends signals")
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_the_first_compile(number, tmp_path):
    process = subprocess.Popen(
        [sys.executable, "-m", "feasarm", "simulate", "linear"],
        env=os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert "Compiling" in process.stderr.readline()
    time.sleep(0.5)
    process.send_signal(number)
    assert (*process.communicate(timeout=60), process.returncode) == ("", "Interrupted.\n", 130)
    assert not list(tmp_path.rglob("games.*"))


def first(values):
    return values[0]


def through(links, values):
    return call(links[0], (values,))


def test_a_link_called_with_other_types_is_an_error_and_not_a_crash():
    links, kernel = np.zeros(1, LINK), Kernel(through)
    callees = [Callee(links[0], first, (np.zeros(1),))]
    assert kernel(links, np.array([2.5]), effort=np.inf, callees=callees) == 2.5
    with pytest.raises(TypeError, match="other types"):
        kernel(links, np.array([2]), effort=np.inf, callees=callees)


def allocating(size):
    return np.zeros(size)[0]


def test_numba_still_leaves_out_its_runtime_when_asked():
    """`_nrt` is private to numba. Were it ignored, the engine would be several times slower."""
    assert numba.njit(allocating)(3) == 0
    with pytest.raises(backend.REFUSALS):
        backend.build(allocating, (3,), (), True)
