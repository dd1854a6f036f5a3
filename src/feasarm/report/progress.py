"""A live progress bar on standard error."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

Update = Callable[[float, str], None]


def shows_progress(wanted: bool | None) -> bool:
    return sys.stderr.isatty() if wanted is None else wanted


@contextmanager
def progress_bar(wanted: bool | None, total: float | None, ticks: bool = True) -> Iterator[Update]:
    """Yield update(done, note). By default the bar shows only on a terminal.

    Unless it `ticks`, it is drawn only when it is updated, and takes no time in between.
    """
    if not shows_progress(wanted):
        yield lambda done, note: None
        return
    from rich import progress
    from rich.console import Console

    with progress.Progress(
        *([progress.BarColumn(bar_width=20), progress.TaskProgressColumn()] if ticks else []),
        progress.TimeElapsedColumn(),
        progress.TextColumn("{task.description}", markup=False),
        console=Console(stderr=True),
        auto_refresh=ticks,
        transient=sys.stderr.isatty(),
        redirect_stdout=sys.stdout.isatty(),
    ) as bar:
        task = bar.add_task("", total=total)
        yield lambda done, note: bar.update(
            task, completed=done, description=note, refresh=not ticks
        )
