"""Commands that go from nothing to an answer."""

import warnings
from pathlib import Path
from typing import Any

import click

import feasarm as fa
from feasarm.cli import options
from feasarm.cli.output import (
    BROKE,
    INTERRUPTED,
    as_goal,
    check_outputs,
    deliver,
    print_json,
    say,
    warn,
)


@click.command()
@click.option("--budget", type=int, default=12_000, help="Simulations to spend.")
@options.seed
@options.result
def demo(budget: int, seed: int, **shown: Any) -> None:
    """Run a whole study that needs no input.

    Of 77 ways to restock a shop, it finds the one that reorders latest, and is still seldom sold
    out and not too costly. The true answer can be worked out here, so it is checked against that.
    """
    from feasarm.running import demo

    check_outputs(shown["outputs"])
    for line in demo.STORY:
        say(line)
    deliver(demo.demo(budget, seed), **shown)


@click.command()
@options.tables
@options.arm()
@options.criteria(required=True)
@options.goal
@options.params
@options.comparison
@options.item
@options.confidence(0.95)
@options.shaping
@options.result
def check(
    tables: tuple[str, ...],
    as_json: bool,
    outputs: list[Path],
    gate: str | None,
    unsure: int,
    show_all: bool,
    **keywords: Any,
) -> None:
    """Give verdicts from the rows already collected.

    A TABLE has a row for each measurement: CSV, TSV, JSON, JSON Lines, xlsx or Parquet, perhaps
    compressed, or - for standard input. It may also be the file of a tool such as hyperfine, JMH,
    k6 or promptfoo. With no --require, this lists the candidates and metrics that it has.
    """
    if not any([gate, outputs, *map(keywords.get, ("require", "minimize", "maximize"))]):
        _list(tables, as_json, keywords)
        return
    check_outputs(outputs, *tables)
    deliver(fa.check(tables, **as_goal(gate, keywords)), as_json, outputs, gate, unsure, show_all)


def _list(tables: tuple[str, ...], as_json: bool, keywords: dict[str, Any]) -> None:
    from feasarm.offline.inventory import inventory
    from feasarm.tables.source import ReadOptions

    reading = ReadOptions(**{key: keywords[key] for key in vars(ReadOptions())})
    found = inventory(tables, keywords["arm"], reading, tables)
    print_json(found.to_dict()) if as_json else click.echo(found)
    for note in found.warnings:
        warn(note)


@click.command()
@options.tables
@options.arm()
@options.criteria(required=True)
@options.goal
@options.params
@options.comparison
@options.item
@click.option("--budget", type=float, help="The most to spend; by default, until it is decided.")
@options.cost
@options.confidence(0.95)
@click.option("--strategy", default="auto", help="Or settle, uniform, md-apt, md-sar, md-ucbe:a=2.")
@options.together
@click.option("--batch", type=int, default=1, help="Measurements to ask for at a time.")
@options.seed
@options.shaping
@options.result
def replay(
    tables: tuple[str, ...],
    as_json: bool,
    outputs: list[Path],
    gate: str | None,
    unsure: int,
    show_all: bool,
    **keywords: Any,
) -> None:
    """Show what an adaptive study would have spent on a full table.

    Each row is used at most once, and the answer stands beside that of the whole TABLE.
    """
    check_outputs(outputs, *tables)
    deliver(fa.replay(tables, **as_goal(gate, keywords)), as_json, outputs, gate, unsure, show_all)


@click.command()
@click.argument("spec", type=options.PATH)
@click.option("--study", type=options.PATH, help="The file to keep the study in, or to resume.")
@click.option("-j", "--workers", type=int, help="Commands to run at once.  [default: 1]")
@options.goal
@options.comparison
@options.revision
@options.result
def run(spec: Path, study: Path | None, workers: int | None, **shown: Any) -> None:
    """Measure with the command in a TOML spec.

    The command prints one JSON object last. Ctrl-C keeps all finished trials.
    """
    from feasarm import checks, records
    from feasarm.messages.warnings import STOPPED
    from feasarm.running.command import Command
    from feasarm.running.spec_file import read_spec

    read = read_spec(spec, {key: shown.pop(key, None) for key in options.QUESTION}, shown["gate"])
    shown["gate"] = shown["gate"] or read.keywords.get("gate")
    if read.keywords.get("together"):
        raise fa.InputError(
            "run gives its command one trial at a time, so it cannot go with together. For a "
            "command that scores a whole suite, use repeat; or use init, ask and tell."
        )
    if read.command is None:
        raise fa.InputError(f"{spec} has no command. Add one, or use init, ask and tell.")
    storage, keywords = study or read.storage, read.keywords
    check_outputs(shown["outputs"], spec, storage)
    measure = Command(
        read.command, keywords["arms"], read.items, read.folder, read.timeout, storage
    )
    width = read.workers if workers is None else checks.whole("workers", workers, 1)
    # `deliver` shows the warnings.
    with measure, warnings.catch_warnings(action="ignore", category=fa.FeasarmWarning):
        try:
            result = fa.identify(measure, **keywords, storage=storage, workers=width)
        except fa.InputError as error:
            if error.result is None or not error.result.spent:
                raise
            raise fa.RunError(str(error)) from None  # the spec was fine, and the command is not
    for note, status in ((records.INTERRUPTED, INTERRUPTED), (STOPPED, BROKE)):
        if note in result.warnings:
            shown["gate"] = None
            deliver(result, **shown)
            raise click.exceptions.Exit(status)
    deliver(result, **shown)
