"""What commands print, and their exit statuses."""

import functools
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from feasarm.calling import from_command
from feasarm.errors import InputError
from feasarm.text import listing, printable

if TYPE_CHECKING:
    from feasarm.findings.result import Result

BROKE, BAD_INPUT, GATE_FAILED, GATE_UNSETTLED, INTERRUPTED = 1, 2, 3, 4, 130


def say(text: str) -> None:
    """To standard error, which leaves standard output to the result."""
    click.echo(printable(text), err=True)


def warn(text: str) -> None:
    say(f"Warning: {text}")


def print_json(value: Any) -> None:
    click.echo(json.dumps(value, indent=2, allow_nan=False))


def as_command(command: Any) -> Callable[..., None]:
    """Wrap a command so that messages name its flags, and it says why a first run is slow."""

    @functools.wraps(command)
    def wrapped(**options: Any) -> None:
        from feasarm.compiled import announcing

        running = click.get_current_context().command
        flags = {flag for each in running.params for flag in each.opts}
        with (
            from_command(running.name or "", flags),
            announcing(lambda: say("Compiling once; later runs start at once.")),
        ):
            command(**options)

    return wrapped


def refuse_overwrite(outputs: Sequence[Path], inputs: Sequence[str | Path | None]) -> None:
    from feasarm.study.sheets import is_sheet

    read = {Path(each).resolve() for each in inputs if each}
    for path in outputs:
        if path.resolve() in read:
            raise InputError(f"{path} is an input, and would be lost. Write to another file.")
        if is_sheet(path):
            raise InputError(f"{path} is a sheet of trials, and may hold results. Name a new file.")


def check_outputs(outputs: Sequence[Path], *inputs: str | Path | None) -> None:
    """Before the work, so that a bad name costs nothing."""
    from feasarm.report.files import SUFFIXES
    from feasarm.tables.writing import check_destination

    refuse_overwrite(outputs, inputs)
    for path in outputs:
        check_destination(path, SUFFIXES)


def deliver(
    result: "Result",
    as_json: bool,
    outputs: Sequence[Path],
    gate: str | None,
    unsure: int = GATE_UNSETTLED,
    show_all: bool = False,
    table: bool = True,
    enforce: bool = True,
) -> None:
    """Write the result's reports, print it with its answer last, and `enforce` the gate."""
    from feasarm.findings.result import findings_of
    from feasarm.messages import answers
    from feasarm.report import terminal
    from feasarm.report.files import save

    findings, written = findings_of(result), []
    try:
        for path in outputs:
            save(findings, path, gate)
            written.append(str(path))
    finally:  # neither a full disk nor a closed pipe may cost the other copy
        shown = terminal.Screen([], terminal.cautions(findings), [])
        if as_json:
            print_json(result.to_dict())
        elif table:
            shown = terminal.screen(findings, show_all)
        terminal.write(shown.details)
        for caution in shown.warnings:
            warn(caution)
        terminal.write(shown.answer)
    if written:
        say(f"Wrote {listing(written)}.")
    if gate and enforce and (outcome := findings.gate(gate)) is not True:
        status = exit_status(result, gate, unsure)
        say(f"{answers.gate(gate, outcome is False)} The exit status is {status}.")
        raise click.exceptions.Exit(status)


def exit_status(result: "Result", gate: str, unsure: int) -> int:
    from feasarm.findings.result import findings_of

    findings = findings_of(result)
    unsure = GATE_UNSETTLED if findings.is_held or findings.stale else unsure
    return {True: 0, False: GATE_FAILED, None: unsure}[findings.gate(gate)]


def as_goal(gate: str | None, keywords: dict[str, Any]) -> dict[str, Any]:
    """With the flag --gate as the goal, if there is no other."""
    from feasarm.goals.question import names_a_goal

    return keywords if names_a_goal(keywords) else keywords | {"gate": gate}
