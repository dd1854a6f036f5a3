"""Every trial and its raw result, as a table."""

import os
from pathlib import Path
from typing import Any

from feasarm.requirements.rows import Rules
from feasarm.study.ledger import Ledger
from feasarm.study.store import Store
from feasarm.tables.writing import cell, write_table

OWN_COLUMNS = ("trial", "arm", "item", "seed", "status", "error")


def export(store: Store, path: str | os.PathLike[str] | None) -> list[dict[str, Any]]:
    with store.reading():
        ledger, rules = store.ledger, store.ledger.spec.rules
        rows = [_row(ledger, rules, trial) for trial in range(len(ledger.arms))]
    if path is not None:
        header = list(dict.fromkeys(["trial", "arm", *(name for row in rows for name in row)]))
        write_table(Path(path), header, ([cell(row.get(name)) for name in header] for row in rows))
    return rows


def _row(ledger: Ledger, rules: Rules, index: int) -> dict[str, Any]:
    trial, outcome = ledger.trial(index), ledger.outcomes[index]
    row: dict[str, Any] = {"trial": trial.id, "arm": trial.arm}
    row |= {"item": trial.item} if ledger.spec.items else {}
    if outcome is None:
        status = "pending" if index in ledger.pending else "released"
        return row | {"seed": trial.seed, "status": status}
    imported, failed = index in ledger.imported, "error" in outcome
    row["seed"] = None if imported or index in ledger.recorded else trial.seed
    row["status"] = "imported" if imported else "failed" if failed else "done"
    row |= {"error": outcome.get("error"), "failed": int(failed)}
    values = ({"seconds": outcome["seconds"]} if "seconds" in outcome else {}) | outcome["values"]
    if not failed:
        return row | {f"value.{n}" if n in OWN_COLUMNS else n: x for n, x in values.items()}
    # Apart from the metrics, or a reader would take a quick crash for a fast trial.
    row |= {f"failure.{name}": x for name, x in values.items() if name != "failed"}
    return row | ({"seconds": rules.cut_off(outcome)} if outcome.get("timed_out") else {})
