"""Optuna's trials_dataframe(). A candidate is a set of parameters; a pruned trial has failed."""

from collections.abc import Iterable, Iterator

from feasarm.tables.tools.tool import Entry, File, Record, Tool, named_by, under, without_seeds


def _read(records: Iterable[Record], file: File) -> Iterator[Entry]:
    for record in records:
        settings, state = without_seeds(under(record, "params_")), str(record["state"]).strip()
        metrics = {key: "" for key in record if key == "value" or key.startswith("values_")}
        yield Entry(
            record,
            named_by(settings, "all trials"),
            metrics | {"duration": ""},
            context=settings,
            failed=state.endswith(("FAIL", "PRUNED")),
            skipped="had not ended" if state.endswith(("RUNNING", "WAITING")) else "",
        )


TOOLS = [
    Tool(
        "Optuna",
        _read,
        None,
        ("number", "state", "datetime_start"),
        ("params_", "value", "values_", "duration"),
    )
]
