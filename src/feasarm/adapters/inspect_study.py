"""A study whose arms and ranges are learnt as an eval goes on."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from feasarm.adapters.inspect_scores import Scored
from feasarm.study import changes, recording
from feasarm.study.study import Arms, Study, specification_of


class GrowingStudy:
    def __init__(self, models: Arms, keywords: Mapping[str, Any], expects_more: bool) -> None:
        keywords, storage = dict(keywords), keywords.get("storage")
        if storage and Path(storage).expanduser().exists():
            with Study.open(storage) as stored:
                spec = specification_of(stored)
            keywords["ranges"] = spec.criteria.ranges | dict(keywords.get("ranges") or {})
            self.study = Study(spec.arms, **keywords)
        else:
            self.study = Study(models, **keywords)
            if expects_more:
                changes.expect_arms(self.study._store)
        self._early_failures: list[tuple[str, Any, str]] = []
        self.is_fresh = self._is_unscored = not any(arm.n for arm in self.study.result())

    def join(self, models: Sequence[str]) -> list[str]:
        """Add those that are new, and return them. They all run in the dataset's one order."""
        if new := [name for name in models if name not in specification_of(self.study).arms]:
            changes.add_arms(self.study._store, {name: {} for name in new}, untuned=True)
        return new

    def wants(self, model: str, begun: int) -> bool:
        return recording.wants(self.study._store, model, begun)

    def record(self, model: str, item: Any, scored: Scored, retried: bool = False) -> None:
        if self._is_unscored:
            spec = specification_of(self.study)
            grades = scored.grades & set(spec.criteria.metrics) - set(spec.criteria.ranges)
            if grades:
                self.study.revise(ranges=dict.fromkeys(sorted(grades), (0.0, 1.0)))
            self.flush()
        if retried:  # Its first try counts at its worst.
            self.fail(model, item, "retried by Inspect")
            recording.retry(self.study._store, model, item)
        recording.record(self.study._store, model, scored.values, item, None, overdraw=True)

    def fail(self, model: str, item: Any, why: str) -> None:
        """Failures wait for the first score, which shows the ranges before any result is in."""
        self._early_failures.append((model, item, why))
        if not self._is_unscored:
            self.flush()

    def flush(self) -> None:
        self._is_unscored = False
        while self._early_failures:
            model, item, why = self._early_failures.pop(0)
            recording.record(self.study._store, model, {}, item, why, overdraw=True)
