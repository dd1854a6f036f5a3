"""NetLogo's BehaviorSpace table. A candidate is a set of variables, and a case is a run."""

import re
from collections.abc import Iterable, Iterator

from feasarm.tables.tools.tool import (
    LINE,
    Entry,
    File,
    Record,
    Tool,
    named_by,
    refusing,
    without_seeds,
)

_RUN, _STEP = "[run number]", "[step]"


def _read(records: Iterable[Record], file: File) -> Iterator[Entry]:
    for record in records:
        names = [name for name in record if name != LINE]
        varied = names[names.index(_RUN) + 1 : names.index(_STEP)]
        settings = without_seeds({name: record[name] for name in varied})
        metrics = dict.fromkeys(names[names.index(_STEP) + 1 :], "")
        yield Entry(
            record,
            named_by(settings, "the model"),
            metrics,
            context=settings,
            case=f"{file.name}: {record[_RUN]}",
        )


def _is_spreadsheet(text: str) -> bool:
    """There, a run is a column, so its numbers follow the words [run number] on one line."""
    return "BehaviorSpace results" in text[:40] and bool(
        re.search(r'\[run number\]"?[,;\t]"?[0-9]', text)
    )


_SPREADSHEET = (
    "is BehaviorSpace's spreadsheet output, which has a block of columns for each run. Run the "
    "experiment with table output, which has a row for each measurement."
)
TOOLS = [
    Tool("NetLogo", _read, None, (_RUN, _STEP)),
    Tool("NetLogo", refusing(_SPREADSHEET), None, text=_is_spreadsheet),
]
