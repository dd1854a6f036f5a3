"""Which commit made a test flaky? One run of it cannot tell, so `git bisect` would go astray.

    python examples/flaky_commit/find.py [REPORT]

This makes a repository of 32 commits in a temporary folder. One of them brings a bug that makes the
test fail three times in ten.
"""

import functools
import subprocess
import sys
import tempfile
from pathlib import Path

import feasarm as fa

TEST = """# Version {version}
seconds=$(( $1 % 100 ))  # Its argument is the seed, and stands for how long a reply took.
[ "$seconds" -lt {timeout} ]
"""
folder = tempfile.TemporaryDirectory()


def git(*words):
    command = ["git", "-C", folder.name, "-c", "user.name=Example", "-c", "user.email=", *words]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


git("init")
for version in range(1, 33):
    timeout = 99 if version < 21 else 70
    Path(folder.name, "test.sh").write_text(TEST.format(version=version, timeout=timeout))
    git("add", "test.sh")
    git("commit", "--no-gpg-sign", "--no-verify", "-m", f"change-{version}")
commits = git("log", "--reverse", "--format=%h %s").splitlines()  # The oldest comes first.


@functools.cache
def script(commit):
    return git("show", f"{commit.split()[0]}:test.sh")


def run_test(trial):
    command = ["sh", "-c", script(trial.params["commit"]), "sh", str(trial.seed)]
    return {"passed": subprocess.run(command, check=False).returncode == 0}


result = fa.identify(
    run_test,
    fa.grid(commit=commits),
    require="passed >= 90%",
    assume="passed falls with commit",
    budget=3000,
)
print(result)
for path in sys.argv[1:]:
    result.save(path)
