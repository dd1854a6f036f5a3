"""Inspect's `early_stopping` hook."""

import hashlib
import json
import warnings
from collections.abc import Iterable, Mapping, Sequence
from contextvars import ContextVar
from typing import Any

from feasarm import checks
from feasarm.adapters.inspect_pass import Pass
from feasarm.adapters.inspect_scores import read_scores
from feasarm.adapters.inspect_study import GrowingStudy
from feasarm.errors import FeasarmWarning, InputError, missing_extra
from feasarm.findings.result import Result, amended
from feasarm.goals.question import KEYWORDS
from feasarm.messages.warnings import NOTHING_MEASURED
from feasarm.randomness import shuffled
from feasarm.requirements.compiling import Require, parse_all, requirement_texts
from feasarm.running.fingerprints import digest
from feasarm.study.revisions import Seen
from feasarm.study.study import Arms
from feasarm.text import listing, quote, shorten, suggest

try:
    from inspect_ai.dataset import Dataset, MemoryDataset, Sample
    from inspect_ai.log import transcript
    from inspect_ai.scorer._reducer import create_reducers
    from inspect_ai.util import EarlyStop
except ImportError:
    raise missing_extra("InspectStopping", "inspect") from None

_KEYWORDS = sorted({*KEYWORDS, "storage", "revision", "keep_results"} - {"items", "metrics"})


class InspectStopping:
    """Skips a model's remaining samples once they cannot matter.

        stopping = InspectStopping("match >= 80%")
        task = Task(stopping.arrange(dataset), scorer=match(), early_stopping=stopping)

    The models are the arms, and the samples the items, whose metadata slices select by. A metric
    has its scorer's name. The task's first reducer combines an item's epochs.

    Args:
        models: every model, as in "openai/gpt-5", or a mapping of each to its parameters. A goal
            or a baseline needs them; otherwise each joins as its task starts.
        keywords: those of `Study`. A budget counts items, not their epochs.
    """

    def __init__(self, require: Require, *, models: Arms | None = None, **keywords: Any) -> None:
        checks.keywords(keywords, _KEYWORDS, "InspectStopping takes no")
        for key in ("find", "minimize", "maximize", "baseline"):
            if keywords.get(key) is not None and models is None:
                raise InputError(f"With {key}, name all the models first, as in models=[...].")
        self._conditions = parse_all(require := requirement_texts(require))
        self._models = (
            models if isinstance(models, Mapping | None) else checks.names("models", models)
        )
        self._keywords = keywords | {"require": require}
        self._seed = checks.whole("seed", keywords.get("seed", 0))
        self._main: GrowingStudy | None = None
        self._scout: GrowingStudy | None = None
        self._shape: Seen | None = None
        self._is_unvouched = False  # The stored study has results, and no revision was declared.
        self._passes: dict[str, Pass] = {}
        # One hook serves all the models of an eval, and only `start_task` is told which it is.
        self._current = ContextVar[Pass]("feasarm_pass")

    def arrange(self, dataset: Dataset | Iterable[Sample]) -> Dataset:
        """The samples in a random order, which the study shares. Those with no id are numbered."""
        samples = [
            each.model_copy(update={"id": at}) if each.id is None else each
            for at, each in enumerate(dataset, 1)
        ]
        name, location = (getattr(dataset, key, None) for key in ("name", "location"))
        samples.sort(key=lambda each: self._rank(each.id))
        return MemoryDataset(samples, name=name, location=location, shuffled=True)

    def result(self) -> Result:
        """The verdicts on all models so far."""
        if self._main is None:
            raise InputError("No eval has started yet. Give this as a Task's early_stopping.")
        result = self._main.study.result()
        if not self._is_unvouched or any(each.measured for each in self._passes.values()):
            return result
        return amended(result, NOTHING_MEASURED, stale=True)

    async def start_task(self, task: Any, samples: Sequence[Sample], epochs: int) -> str:
        ids = [each.id for each in samples]
        reducers = task.config.epochs_reducer or ["mean"]
        shape = _seen(task, samples, epochs, reducers[0])
        self._refuse_unfit(task.model, ids, epochs, shape)
        if self._main is None:
            # The study shuffles its items, so they are listed in the order that this undoes.
            listed = (samples[at] for at in shuffled(len(ids), self._seed).argsort())
            keywords = self._keywords | {"items": {each.id: each.metadata or {} for each in listed}}
            main = GrowingStudy(self._models or [task.model], keywords, not self._models)
            self._main, self._is_unvouched = main, main.study.lease(shape).is_unvouched
            if epochs > 1:
                settings = main.study.settings
                copied = {"storage": None, "ranges": settings["ranges"]}
                self._scout = GrowingStudy(settings["arms"], keywords | copied, not self._models)
            self._shape = shape
        if (new := self._main.join([task.model])) and not self._main.is_fresh:
            note = (
                f"{listing(new)} meets the samples in the order that the stored study has seen. If "
                "it was tuned on those, use a new file and another seed."
            )
            warnings.warn(note, FeasarmWarning, stacklevel=2)
        if self._main.study.order(task.model) != ids:
            raise InputError(
                f"{quote(task.model)} was added to the stored study with an order of its own, "
                "which this eval cannot follow. Use a new file."
            )
        if self._scout:
            self._scout.join([task.model])
        reducer = None if reducers[0] == "mean" else create_reducers(reducers[0])[0]
        self._passes[task.model] = Pass(task.model, epochs, reducer, self._main, self._scout)
        self._current.set(self._passes[task.model])
        return "feasarm"

    async def schedule_sample(self, id: str | int, epoch: int) -> EarlyStop | None:
        begun = sum(len(each.begun) for each in self._passes.values())
        reason = self._own_pass().why_not(id, epoch, begun)
        return EarlyStop(id=id, epoch=epoch, reason=reason) if reason else None

    async def complete_sample(self, id: str | int, epoch: int, scores: Mapping[str, Any]) -> None:
        # A sample that raised may still have scores, as under score_on_error.
        if errors := [each.error.message for each in transcript().events if each.event == "error"]:
            self._own_pass().fail(id, epoch, shorten(errors[-1], 2000))
        else:
            own = {name: each.score for name, each in scores.items()}
            self._own_pass().complete(id, epoch, read_scores(own))

    async def complete_task(self) -> dict[str, Any]:
        """For the log: the result's JSON, and this model's name."""
        (own := self._own_pass()).end()
        return self.result().to_dict() | {"model": own.model, "measured": own.measured}

    def _own_pass(self) -> Pass:
        if (own := self._current.get(None)) is None:
            raise InputError(
                "start_task must be awaited first, by the same task or a parent of it."
            )
        return own

    def _rank(self, sample: Any) -> bytes:
        """By the id alone, so that any subset of the samples is in order too."""
        return hashlib.sha256(f"{self._seed} {sample}".encode()).digest()

    def _refuse_unfit(self, model: str, ids: list[Any], epochs: int, shape: Seen) -> None:
        if ids != sorted(ids, key=self._rank):
            raise InputError(
                "To stop early is sound only if the samples run in the study's random order. Give "
                "the Task stopping.arrange(dataset), and do not shuffle it again."
            )
        if self._shape not in (None, shape):
            raise InputError(
                "Each task, dataset, limit or number of epochs needs an InspectStopping of its own."
            )
        if self._models is not None and model not in self._models:
            raise InputError(f"{quote(model)} is not among models. {suggest(model, self._models)}")
        for each in self._conditions:
            if epochs > 1 and each.quantity.percent:
                raise InputError(
                    f"{quote(each.text)} is a percentile, which an average of epochs would hide. "
                    "Score whether each sample is within the bound, and require that share."
                )


def _seen(task: Any, samples: Sequence[Sample], epochs: int, reducer: str) -> Seen:
    """What can be seen of an eval. Inspect gives each message a new id, so those are left out."""

    def text(sample: Sample) -> list[Any]:
        is_plain = isinstance(sample.input, str)
        asked = sample.input if is_plain else [[x.role, x.text] for x in sample.input]
        return [sample.id, asked, sample.target, sample.choices]

    arguments = json.dumps(task.task_args, sort_keys=True, default=lambda each: type(each).__name__)
    return {
        "the task": digest(f"{task.task} {task.task_version} {arguments}"),
        "the task's list of samples": digest(json.dumps(list(map(text, samples)), default=str)),
        "the number of epochs or their reducer": f"{epochs} {reducer}",
    }
