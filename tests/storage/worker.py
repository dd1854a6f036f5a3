"""Work on a stored study, and print each result once `tell` has acknowledged it.

It forks, so that each of many workers starts in milliseconds:
    worker.py FILE BUDGET together N    N workers at once
    worker.py FILE BUDGET killed N      N workers in turn, each killed at a random moment
"""

import os
import random
import signal
import sys
import time

import feasarm as fa

path, budget, mode, count = sys.argv[1], int(sys.argv[2]), sys.argv[3], int(sys.argv[4])


def work(storage):
    with fa.Study(list("abc"), "x <= 0", budget, confidence=None, storage=storage) as study:
        if mode == "killed":
            study.release()
        while trials := study.ask(2):
            for trial in trials:
                study.tell(trial, {"x": trial.seed})
                if storage:
                    os.write(1, b"%d\n" % trial.id)
                    time.sleep(0.002)


def fork():
    if (pid := os.fork()) == 0:
        work(path)
        os._exit(0)
    return pid


work(None)
if mode == "killed":
    moments = random.Random(0)
    for turn in range(count):
        pid = fork()
        time.sleep(moments.uniform(0, min(0.002 * (turn + 1) ** 2, 0.08)))
        os.kill(pid, signal.SIGKILL)
        assert os.waitpid(pid, 0)[1] == signal.SIGKILL, "it ended before it was killed"
    count = 1
sys.exit(any(os.waitpid(pid, 0)[1] for pid in [fork() for _ in range(count)]))
