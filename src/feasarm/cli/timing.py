"""The commands that gate a timing, or a whole suite."""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import feasarm as fa
from feasarm.cli import options
from feasarm.cli.output import INTERRUPTED, check_outputs, deliver, exit_status

_within = click.option(
    "--within", multiple=True, metavar="[NAME=]PERCENT",
    help="The most that may be slower. --within=-10% asks for faster, and 'Sort/*=15%' is for "
    "some benchmarks.  [default: 5%, or 10% for a suite]",
)  # fmt: skip
_metric = click.option(
    "--metric", multiple=True, metavar="NAME",
    help="wall, cpu or memory; or in a suite, one of its tool's. Repeat it to require several.",
)  # fmt: skip
_cases = options.group(
    click.option(
        "--skip", multiple=True, metavar="NAME",
        help="Leave out a suite's test or benchmark. * stands for any text. Repeat it.",
    ),
    click.option(
        "--arm", multiple=True, metavar="COLUMN",
        help="If a suite writes a plain table, the column that names its tests or benchmarks.",
    ),
)  # fmt: skip
_running = options.group(
    click.option("--shell", is_flag=True, help="Run commands in a shell, for pipes and variables."),
    click.option("--timeout", type=float, metavar="SECONDS", help="A longer run has failed."),
    click.option("--study", "storage", type=options.PATH, help="Keep or resume a suite's study."),
    options.revision,
    options.confidence(0.95),
    click.option("--seed", type=int, help="Decides the turns and {seed}.  [default: a new one]"),
    options.as_json, options.show_all, options.outputs(), options.unsure,
)  # fmt: skip


def _step(*flags: str, when: str) -> options.Decorator:
    text = f"Run this, untimed, {when}. Give it once, or once for each command."
    return click.option(*flags, multiple=True, metavar="COMMAND", help=text)


def _gate(job: Callable[..., Any], *given: Any, **keywords: Any) -> None:
    shown = {key: keywords.pop(key) for key in ("as_json", "outputs", "show_all", "unsure")}
    check_outputs(shown["outputs"], keywords["storage"])
    with warnings.catch_warnings(action="ignore", category=fa.FeasarmWarning):
        result = job(*given, **keywords)  # `deliver` shows the warnings.
    deliver(result, gate="all", enforce=False, **shown)
    status = exit_status(result, "all", shown["unsure"])
    raise click.exceptions.Exit(INTERRUPTED if result.stopped == "interrupted" else status)


@click.command()
@click.argument("baseline")
@click.argument("commands", nargs=-1)
@click.option("--suite", is_flag=True, help="Each command runs a suite: judge every benchmark.")
@_within
@_metric
@click.option(
    "--budget", metavar="COUNT|TIME",
    help="Runs, or a suite's rounds, or a time such as 2m.  [default: 2m, or 10m for a suite]",
)  # fmt: skip
@click.option(
    "--cwd", multiple=True, type=options.PATH, metavar="FOLDER",
    help="Run here. Give it once, once for each command, or twice for one command.",
)  # fmt: skip
@click.option("--input", type=options.PATH, metavar="FILE", help="Each run's standard input.")
@click.option(
    "-w", "--warmup", type=int, help="Runs of each that come first, and do not count.  [default: 1]"
)
@_step("-p", "--prepare", when="before every run")
@_step("--setup", when="before the first run")
@_step("--cleanup", when="after the last run")
@click.option("-n", "--name", multiple=True, help="What to call a command. Repeat it, in order.")
@_cases
@_running
def compare(baseline: str, commands: tuple[str, ...], **keywords: Any) -> None:
    """Say whether a command, or any benchmark of a suite, is slower.

    It runs BASELINE and COMMANDS in turns until it is sure. It exits with 0 if all are within the
    limit, with 3 if one is not, and with 4 if the budget ends first. A suite's command is as for
    repeat.

    \b
      feasarm compare './old data.bin' './new data.bin' --within 2%
      feasarm compare --suite 'go test -run ^$ -bench {filter}' --cwd ../base --cwd .
    """
    _gate(fa.compare, baseline, *commands, **keywords)


@click.command()
@click.argument("command")
@click.option(
    "--require", multiple=True, required=True, metavar="TEXT",
    help='Of every test, such as "passed >= 80%" or "p95(time) <= 2s". Repeat it.',
)  # fmt: skip
@click.option(
    "--budget", metavar="COUNT|TIME", help="Rounds, or a time such as 10m.  [default: 300 rounds]"
)
@click.option("-j", "--workers", type=int, default=1, help="Rounds to run at once.")
@click.option("--cwd", type=options.PATH, metavar="FOLDER", help="Run the suite here.")
@options.ranges
@options.independent
@_cases
@_running
def repeat(command: str, **keywords: Any) -> None:
    """Say whether every test of a flaky suite passes often enough.

    It runs COMMAND until it is sure, and exits with 0 if all do, with 3 if one does not, and with 4
    if the budget ends first. COMMAND writes JUnit XML, or another tool's file, to {out} or else
    prints it. With {names} or {filter}, later rounds run only the tests that are still open, which
    assumes that no test disturbs another. {seed} is the round's seed.

    \b
      feasarm repeat 'pytest --junitxml {out}' --require 'passed >= 80%'
    """
    _gate(fa.repeat, command, **keywords)


@click.command()
@click.argument("old", type=options.PATH)
@click.argument("new", type=options.PATH)
@_within
@_metric
@_cases
@options.confidence(0.95)
@options.result
def diff(old: Path, new: Path, **keywords: Any) -> None:
    """Show what changed between two saved runs of benchmarks.

    OLD and NEW are files of a tool such as go test, JMH or pytest-benchmark, or folders of them. It
    exits with 0, unless --gate all is given.
    """
    shown = {key: keywords.pop(key) for key in ("as_json", "outputs", "show_all", "gate", "unsure")}
    check_outputs(shown["outputs"], old, new)
    deliver(fa.diff(old, new, **keywords), **shown)
