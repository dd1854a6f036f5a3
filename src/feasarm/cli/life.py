"""Commands that change a stored study. Each change is logged."""

from pathlib import Path
from typing import Any

import click

import feasarm as fa
from feasarm.cli import options
from feasarm.cli.output import refuse_overwrite, say
from feasarm.text import number, plural, quote


@click.command()
@options.study
@click.argument("trials", nargs=-1, type=int, metavar="[TRIAL]...")
@click.option("--older-than", type=float, default=0.0, metavar="SECONDS", help="Spare newer ones.")
@options.outage
def release(study: Path, trials: tuple[int, ...], older_than: float, outage: bool) -> None:
    """Take back abandoned trials, to hand them out again.

    With no TRIAL, all pending ones. Without --outage, a pass must hold with them at their worst.
    """
    with fa.Study.open(study) as opened:
        released = opened.release(trials or None, older_than=older_than, outage=outage)
    say(f"Released {plural(len(released), 'trial')}.")


@click.command()
@options.study
@click.argument("trials", nargs=-1, type=int, metavar="[TRIAL]...")
@options.outage
def retry(study: Path, trials: tuple[int, ...], outage: bool) -> None:
    """Hand out failed trials again.

    With no TRIAL, all of them. Without --outage, the first try still counts as a failure, and a
    pass must hold with the trial at its worst.
    """
    with fa.Study.open(study) as opened:
        retried = opened.retry(trials or None, outage=outage)
    say(f"Took back {plural(len(retried), 'failed trial')}, to be handed out again.")


@click.command()
@options.study
@click.argument("amount", type=float)
def extend(study: Path, amount: float) -> None:
    """Raise the budget by an amount."""
    with fa.Study.open(study) as opened:
        opened.extend(amount)
        say(f"The budget is now {number(opened.settings['budget'], 10)}.")


@click.command("add-arms")
@options.study
@click.argument("names", nargs=-1, metavar="[NAME]...")
@click.option(
    "--spec", type=options.PATH, help="Add this spec's new candidates, with their parameters."
)
def add_arms(study: Path, names: tuple[str, ...], spec: Path | None) -> None:
    """Add candidates. Earlier verdicts stand."""
    from feasarm.running.spec_file import read_spec

    if bool(names) == bool(spec):
        raise fa.InputError("Give either the new candidates' names or --spec.")
    with fa.Study.open(study) as opened:
        arms: Any = names
        if spec:
            known, listed = opened.settings["arms"], read_spec(spec).keywords["arms"]
            if not (arms := {name: listed[name] for name in listed if name not in known}):
                raise fa.InputError(f"The study already has every candidate of {spec}.")
        opened.add_arms(arms)
    say(f"Added {plural(len(arms), 'candidate')}.")


@click.command()
@options.study
@options.criteria(required=False)
@options.goal
@options.asks_gate
@options.scope
def revise(study: Path, require: tuple[str, ...], assume: Any, **keywords: Any) -> None:
    """Change the requirements, the goal or the scope, and judge all results again.

    Give every requirement, since they replace the old ones. Likewise give the whole goal; --find
    all removes it, and --assume nothing removes the trends. The stated confidence holds only if the
    change was not chosen by looking at the results.
    """
    with fa.Study.open(study) as opened:
        trends = [] if assume == ("nothing",) else assume
        opened.revise(require or None, assume=trends, **keywords)
    say("Revised. See: feasarm status")


@click.command()
@options.study
@click.argument("trial", type=int)
@click.argument("values", nargs=-1, metavar="[METRIC=VALUE]...")
@click.option("--error", metavar="WHY", help="Mark the trial as failed.")
def correct(study: Path, trial: int, values: tuple[str, ...], error: str | None) -> None:
    """Replace mistyped values of a trial. An empty VALUE is a blank."""
    corrected = {}
    for text in values:
        name, _, value = text.rpartition("=")
        try:
            corrected[name] = float(value) if value or not name else None
        except ValueError:
            name = ""
        if not name:
            raise fa.InputError(f"Write {quote(text)} as METRIC=NUMBER, as in cost=1.25.")
    with fa.Study.open(study) as opened:
        opened.correct(trial, corrected or None, error=error)
    say(f"Corrected trial {trial}.")


@click.command("import")
@options.study
@options.tables
@options.arm(default=["arm"])
@click.option(
    "--item", default=["item"], multiple=True, metavar="COLUMN", help="Read if the study has items."
)
@click.option("--allow-repeats", is_flag=True, help="Take rows that look like stored results.")
@options.shaping
def import_(study: Path, tables: tuple[str, ...], **keywords: Any) -> None:
    """Add earlier results from a table, free of charge."""
    with fa.Study.open(study) as opened:
        say(f"Imported {plural(opened.import_results(tables, **keywords), 'result')}.")


@click.command()
@options.study
@click.option(
    "-o", "--output", type=options.PATH, required=True, help=".csv, .tsv, .xlsx or .jsonl."
)
def export(study: Path, output: Path) -> None:
    """Write every trial and its raw result."""
    refuse_overwrite([output], [study])
    with fa.Study.open(study) as opened:
        say(f"Wrote {plural(len(opened.export(output)), 'trial')} to {output}.")


@click.command()
@options.study
@click.argument("copy", type=options.PATH)
def backup(study: Path, copy: Path) -> None:
    """Copy a study whole, even while it is being measured."""
    with fa.Study.open(study) as opened:
        opened.backup(copy)
    say(f"Wrote {copy}.")
