"""The command that gates a timing."""

import warnings
from pathlib import Path
from typing import Any

import click

import feasarm as fa
from feasarm.cli import options
from feasarm.cli.output import INTERRUPTED, check_outputs, deliver, exit_status


@click.command()
@click.argument("baseline")
@click.argument("commands", nargs=-1, required=True)
@click.option(
    "--within",
    default="5%",
    metavar="PERCENT",
    help="The most that a command may be slower. --within=-10% asks that it be faster.",
)
@click.option(
    "--metric",
    type=click.Choice(["wall", "cpu", "memory"]),
    default=["wall"],
    multiple=True,
    help="What to judge by, with a command's children. Repeat it to require several.",
)
@click.option(
    "--budget",
    metavar="RUNS|TIME",
    help="As in 500 or 2m.  [default: 2m or 40 runs of each, whichever is more]",
)
@click.option(
    "-w", "--warmup", type=int, help="Runs of each that come first, and do not count.  [default: 1]"
)
@click.option(
    "-p",
    "--prepare",
    multiple=True,
    metavar="COMMAND",
    help="Run this, untimed, before every run. Give it once, or once for each command.",
)
@click.option("--shell", is_flag=True, help="Run commands in a shell, for pipes and variables.")
@click.option(
    "-n", "--name", multiple=True, help="What to call a command. Repeat it, in their order."
)
@click.option("--timeout", type=float, metavar="SECONDS", help="Stop if a run takes longer.")
@options.confidence(0.95)
@click.option("--seed", type=int, help="Decides the order of the turns.  [default: a new one]")
@options.as_json
@options.outputs()
def compare(
    baseline: str, commands: tuple[str, ...], as_json: bool, outputs: list[Path], **keywords: Any
) -> None:
    """Say whether a command has become slower.

    It runs BASELINE and COMMANDS in turns until it is sure. It exits with 0 if all are within the
    limit, with 3 if one is not, and with 4 if the budget ends first.

    \b
      feasarm compare './old data.bin' './new data.bin' --within 2%
    """
    check_outputs(outputs)
    with warnings.catch_warnings(action="ignore", category=fa.FeasarmWarning):
        result = fa.compare(baseline, *commands, **keywords)  # `deliver` shows the warnings.
    deliver(result, as_json, outputs, "all", enforce=False)
    raise click.exceptions.Exit(
        INTERRUPTED if result.stopped == "interrupted" else exit_status(result, "all")
    )
