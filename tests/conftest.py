import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from feasarm.cli import main
from feasarm.compiled import kernels

kernels.WORTH_LOADING = kernels.WORTH_WAITING = 0  # tests/compiled covers the switch

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference():
    """The folder with problems.json and the public tables, which are not ours to distribute."""
    folder = Path(os.environ.get("FEASARM_REFERENCE", Path(__file__).parents[2] / "shared"))
    if not (folder / "problems.json").exists():
        pytest.skip("needs the public benchmark tables: set FEASARM_REFERENCE to their folder")
    return folder


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Run a command in an empty folder, and check its exit status."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, input=None):
        done = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
        assert done.exit_code == status, done.output
        return done

    return run


@pytest.fixture
def shell(tmp_path):
    """Run a script in an empty folder, as a user who has feasarm installed. Gives its output."""
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(script):
        done = subprocess.run(
            ["sh", "-ec", script],
            cwd=tmp_path,
            env=os.environ | {"PATH": path},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run
