"""A study whose arms and ranges are learnt as an eval goes on."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from feasarm.adapters.inspect_scores import Scored
from feasarm.study.study import Arms, Study


class GrowingStudy:
    def __init__(self, models: Arms, keywords: Mapping[str, Any], expects_more: bool) -> None:
        keywords, storage = dict(keywords), keywords.get("storage")
        if storage and Path(storage).expanduser().exists():
            with Study.open(storage) as stored:
                settings = stored.settings
            keywords["ranges"] = settings["ranges"] | dict(keywords.get("ranges") or {})
            self.study = Study(settings["arms"], **keywords)
        elif expects_more:
            self.study = Study(models, **keywords, reserve=0.5)
        else:
            self.study = Study(models, **keywords)
        self._early_failures: list[tuple[str, Any, str]] = []
        self.is_fresh = self._is_unscored = not any(arm.n for arm in self.study.result())

    def join(self, models: Sequence[str]) -> list[str]:
        """Add those that are new, and return them. They all run in the dataset's one order."""
        if new := [name for name in models if name not in self.study.settings["arms"]]:
            self.study.add_arms(new, tuned=False)
        return new

    def wants(self, model: str, begun: int) -> bool:
        return self.study.wants(model, begun=begun)

    def record(self, model: str, item: Any, scored: Scored, retried: bool = False) -> None:
        if self._is_unscored:
            grades = scored.grades & set(self.study.metrics) - set(self.study.settings["ranges"])
            if grades:
                self.study.revise(ranges=dict.fromkeys(sorted(grades), (0.0, 1.0)))
            self.flush()
        if retried:  # Its first try counts at its worst.
            first = self.study.record(model, item=item, error="retried by Inspect", begun=True)
            self.study.retry([first])
        self.study.record(model, scored.values, item=item, begun=True)

    def fail(self, model: str, item: Any, why: str) -> None:
        """Failures wait for the first score, which shows the ranges before any result is in."""
        self._early_failures.append((model, item, why))
        if not self._is_unscored:
            self.flush()

    def flush(self) -> None:
        self._is_unscored = False
        while self._early_failures:
            model, item, why = self._early_failures.pop(0)
            self.study.record(model, item=item, error=why, begun=True)
