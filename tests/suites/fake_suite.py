"""A suite that writes JUnit XML. Its first argument is the file, and the others are tests to run.

It reads its tests' pass rates from rates.json, logs each run, and does as trouble.txt says.
"""

import json
import os
import random
import sys
import time
from pathlib import Path

rates, (out, seed, *names) = json.loads(Path("rates.json").read_text()), sys.argv[1:]
with Path("log").open("a") as log:
    print(len(names or rates), file=log)
rng, count = random.Random(seed), len(Path("log").read_text().split())
trouble, _, start = Path("trouble.txt").read_text().partition(" ")
if count >= int(start or 1):
    if trouble == "hang":
        time.sleep(60)
    if trouble == "kill":
        Path("trouble.txt").write_text("")
        os.kill(os.getppid(), 9)
        time.sleep(60)
    if trouble in ("silent", "crash"):
        sys.exit(0 if trouble == "silent" else "it broke")
    if trouble == "drop":
        del rates["t1"]
    if trouble == "add":
        rates["late"] = 0
ends = {
    x: "<skipped/>"
    if rates[x] is None
    else ""
    if rng.random() < rates[x]
    else '<failure message="wrong"/>'
    for x in rates
}
cases = (
    f'<testcase name="{x}" time="0.1">{end}</testcase>'
    for x, end in ends.items()
    if x in (names or ends)
)
Path(out).write_text(f"<testsuite>{''.join(cases)}</testsuite>")
sys.exit(7 if trouble == "status" and count >= int(start or 1) else 0)
