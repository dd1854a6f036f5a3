"""Commands that drive a stored study, from a spreadsheet or a program in any language."""

import dataclasses
from contextlib import suppress
from pathlib import Path
from typing import Any

import click

import feasarm as fa
from feasarm.cli import options
from feasarm.cli.output import check_outputs, deliver, print_json, refuse_overwrite, say, warn
from feasarm.text import plural


@click.command()
@click.argument("spec", type=options.PATH)
@click.option("--study", type=options.PATH, help="The file to keep the study in.")
@options.goal
@options.comparison
@options.asks_gate
@options.together
@options.revision
def init(spec: Path, study: Path | None, gate: str | None, **question: Any) -> None:
    """Create a study from a TOML spec."""
    from feasarm.running.spec_file import read_spec

    read = read_spec(spec, question, gate)
    if (path := study or read.storage) is None:
        raise fa.InputError("Name the study's file, as in --study study.db.")
    existed = path.exists()
    fa.Study(**read.keywords, storage=path).close()
    arms = plural(len(read.keywords["arms"]), "candidate")
    say(f"{path} {'already holds this' if existed else 'holds a new'} study of {arms}.")
    say(f"Next: feasarm ask {path} -n 10 -o batch.csv")


@click.command()
@options.study
@click.option("-n", "--count", type=int, default=1, help="Trials, or whole rounds, to hand out.")
@click.option("--pending", is_flag=True, help="List the trials that are out, and ask for none.")
@click.option("-o", "--output", type=options.PATH, help="A new .csv, .tsv, .xlsx or .jsonl file.")
@options.as_json
def ask(study: Path, count: int, pending: bool, output: Path | None, as_json: bool) -> None:
    """Hand out trials, as a sheet with empty cells to fill in.

    Without -o, the sheet goes to standard output as CSV.
    """
    from feasarm.report.data import strict
    from feasarm.study.sheets import blank_sheet
    from feasarm.tables import writing

    if output:
        refuse_overwrite([output], [study])
        writing.check_destination(output, writing.TABLE_SUFFIXES)
        if output.exists():
            raise fa.InputError(f"{output} exists, and may hold results. Name a new file.")
    with fa.Study.open(study) as opened:
        trials = opened.pending if pending else opened.ask(count)
        sheet = blank_sheet(opened, trials)
        if output and trials:
            writing.write_table(output, *sheet)
            say(f"Wrote {plural(len(trials), 'trial')} to {output}. Fill it in, then run tell.")
        if as_json:
            print_json([strict(dataclasses.asdict(trial)) for trial in trials])
        elif not output:
            click.echo(writing.csv_text(*sheet).encode(), nl=False)
        if len({(x.id if x.round is None else x.round) for x in trials}) < count and not pending:
            waiting = (
                f"No more can be asked until results come in for {len(opened.pending):,} pending."
            )
            say("The study is done. See: feasarm status" if opened.done else waiting)


@click.command()
@options.study
@options.tables
@options.reading
def tell(study: Path, tables: tuple[str, ...], **reading: Any) -> None:
    """Record the results in a filled-in sheet.

    Unfilled rows stay pending. In a filled row, an empty cell is a value that is missing, and text
    under error marks a failed trial. If any row is bad, nothing is recorded. Handing in the same
    rows again is harmless, and may fill in their blanks.
    """
    from feasarm.study.sheets import tell_sheet
    from feasarm.tables.source import ReadOptions

    with fa.Study.open(study) as opened:
        told = tell_sheet(opened, tables, ReadOptions(**reading))
        for warning in told.warnings:
            warn(warning)
        counts = plural(told.results, "new result")
        if told.failures:
            counts += f", {told.failures:,} of them failed"
        if told.unfilled:
            counts += f"; {plural(told.unfilled, 'row')} left unfilled"
        say(f"Recorded {counts}. The study is done." if opened.done else f"Recorded {counts}.")


@click.command()
@options.study
@options.result
def status(study: Path, **shown: Any) -> None:
    """Show a study's verdicts so far."""
    check_outputs(shown["outputs"], study)
    with fa.Study.open(study) as opened:
        deliver(opened.result(), **shown)


@click.command()
@options.study
@options.group(options.outputs(required=True), options.as_json, options.gate)
def report(study: Path, **shown: Any) -> None:
    """Write a study's report, in the format of its extension."""
    check_outputs(shown["outputs"], study)
    with fa.Study.open(study) as opened:
        deliver(opened.result(), **shown, table=False)


@click.command()
@options.study
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help="By default the same for the same study, if it is free.",
)
def watch(study: Path, port: int | None) -> None:
    """Follow a study on a live page, until Ctrl-C.

    It only reads, and listens on 127.0.0.1 alone. The first line of output is its address.
    """
    from feasarm.running.watching import Server

    with Server(study, port) as server, suppress(KeyboardInterrupt):
        click.echo(server.address)
        server.serve_forever()
