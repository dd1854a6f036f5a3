"""MLflow's search_runs(). A candidate is a set of parameters."""

from collections.abc import Iterable, Iterator

from feasarm.tables.tools.tool import Entry, File, Record, Tool, named_by, under, without_seeds


def _read(records: Iterable[Record], file: File) -> Iterator[Entry]:
    for record in records:
        settings, status = without_seeds(under(record, "params.")), str(record["status"]).strip()
        yield Entry(
            record,
            named_by(settings, "all runs"),
            {key: "" for key in record if key.startswith("metrics.")},
            context=settings | {"experiment_id": record["experiment_id"]},
            failed=status in ("FAILED", "KILLED"),
            skipped="had not ended" if status in ("RUNNING", "SCHEDULED") else "",
        )


TOOLS = [
    Tool("MLflow", _read, None, ("run_id", "experiment_id", "status"), ("params.", "metrics."))
]
