"""The command line: options in, one library call, text out.

Each command imports what it needs as it runs, so that `--help` starts at once.
"""

import atexit
import gc
import io
import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import click

from feasarm import __version__
from feasarm.cli import by_hand, life, measuring, research, timing
from feasarm.cli.output import BAD_INPUT, BROKE, INTERRUPTED, as_command, warn
from feasarm.errors import FeasarmError, InputError
from feasarm.text import printable

_SECTIONS = {
    "Gate a change": [timing.compare, timing.repeat, timing.diff],
    "Choose among candidates": [measuring.check, measuring.run, measuring.replay, measuring.demo],
    "Drive a study by hand": [
        by_hand.init, by_hand.ask, by_hand.tell, by_hand.status, by_hand.report, by_hand.watch,
    ],
    "Change a study": [
        life.release, life.retry, life.extend, life.add_arms, life.revise, life.correct,
        life.import_, life.export, life.backup,
    ],
    "Plan and research": [research.plan, research.simulate, research.reproduce],
}  # fmt: skip


@contextmanager
def _ending_as_ctrl_c() -> Iterator[None]:
    """Take every request to end as Ctrl-C, but for one that is ignored, as under nohup."""
    numbers = [getattr(signal, name, 0) for name in ("SIGTERM", "SIGHUP", "SIGQUIT")]
    heeded = [each for each in numbers if each and signal.getsignal(each) != signal.SIG_IGN]
    earlier = {each: signal.signal(each, signal.default_int_handler) for each in heeded}
    try:
        yield
    finally:
        for number, handler in earlier.items():
            signal.signal(number, handler)


class _Main(click.Group):
    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{c.name:9}", c.get_short_help_str(66)) for c in commands])

    def invoke(self, ctx: click.Context) -> Any:
        for name in ("stdout", "stderr"):
            if (stream := getattr(sys, name)) is None:  # it was closed before we started
                setattr(sys, name, open(os.devnull, "w", encoding="utf-8"))  # noqa: PTH123, SIM115
            elif isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        # A large study is millions of objects, which the collector would walk in vain.
        gc.set_threshold(1_000_000)
        atexit.register(gc.freeze)

        try:
            with _ending_as_ctrl_c(), warnings.catch_warnings():
                warnings.showwarning = lambda message, *_, **__: warn(str(message))
                return super().invoke(ctx)
        except FeasarmError as error:
            click.echo("\n".join(map(printable, f"Error: {error}".split("\n"))), err=True)
            ctx.exit(BAD_INPUT if isinstance(error, InputError) else BROKE)
        except KeyboardInterrupt:
            click.echo("Interrupted.", err=True)
            ctx.exit(INTERRUPTED)


@click.group(
    cls=_Main, context_settings={"help_option_names": ["-h", "--help"], "show_default": True}
)
@click.version_option(__version__, message="feasarm %(version)s")
def main() -> None:
    """Which of my candidates meet all of my requirements, with as few measurements as
    possible? Start with: feasarm demo
    """


for _commands in _SECTIONS.values():
    for _command in _commands:
        _command.callback = as_command(_command.callback)
        main.add_command(_command)
