"""Work on a stored study, and print each result once `tell` has acknowledged it.

It forks, so that each of many workers starts in milliseconds:
    worker.py FILE BUDGET together N    N workers at once
    worker.py FILE BUDGET killed N      N kills among 8 workers, while another reads and backs up
"""

import os
import random
import signal
import sys
import time
from pathlib import Path

import feasarm as fa
from feasarm.compiled import kernels

path, budget, mode, count = sys.argv[1], int(sys.argv[2]), sys.argv[3], int(sys.argv[4])


def work(storage):
    size = budget if storage else 9
    with fa.Study(list("abc"), "x <= 0", size, confidence=None, storage=storage) as study:
        while trials := study.ask(2):
            for trial in trials:
                study.tell(trial, {"x": trial.seed})
                if storage:
                    os.write(1, b"%d\n" % trial.id)
        study.result()


def watch(storage):
    """Every backup must open, and hold all that the study held before it."""
    while not Path(f"{storage}.stop").exists():
        with fa.Study.open(storage) as study:
            spent = study.result().spent
            study.backup(f"{storage}.copy")
        assert fa.Study.open(f"{storage}.copy").result().spent >= spent


def fork(job=work):
    if (pid := os.fork()) == 0:
        job(path)
        os._exit(0)
    return pid


kernels.WORTH_LOADING = kernels.WORTH_WAITING = 0
work(None)
if mode == "killed":
    fa.Study(list("abc"), "x <= 0", budget, confidence=None, storage=path)
    moments, watcher, workers = random.Random(0), fork(watch), [fork() for _ in range(8)]
    for _ in range(count):
        time.sleep(moments.uniform(0, 0.03))
        os.kill(pid := workers.pop(moments.randrange(8)), signal.SIGKILL)
        assert os.waitpid(pid, 0)[1] == signal.SIGKILL, "it ended before it was killed"
        workers.append(fork())
    for pid in workers:
        os.kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
    Path(f"{path}.stop").touch()
    assert os.waitpid(watcher, 0)[1] == 0
    sys.exit()
sys.exit(any(os.waitpid(pid, 0)[1] for pid in [fork() for _ in range(count)]))
