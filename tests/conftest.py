import os
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from feasarm.cli import main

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
