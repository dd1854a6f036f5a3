"""How the findings about a suite read: a row for each test or benchmark, the worst first."""

import functools
import math
import statistics
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from feasarm.calling import either
from feasarm.messages import suites as say
from feasarm.messages.statuses import Status, status, words
from feasarm.records import Change, Changes, Findings, Repeats, Verdict
from feasarm.report import scales
from feasarm.report.cells import Cell, estimates, heading
from feasarm.report.table import Table, quantities
from feasarm.report.view import View
from feasarm.text import listing, percent, printable, shorten

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SHORTEST_MESSAGE = 24  # characters
_MOST_CHARTS = 6  # of runs over time


class _SuiteView(View):
    template = "suite.html"
    has_slices = False
    runs_parts = False
    fewest = 0  # rounds for a pass

    def whole(self, arm: Verdict) -> str:
        return self.findings.whole_names.get(arm.name, arm.name)

    def excess(self, arm: Verdict) -> float:
        """Greater is worse."""
        raise NotImplementedError

    def looks_fine(self, arm: Verdict) -> bool:
        """Whether it needs no row of its own."""
        raise NotImplementedError

    def listed(self) -> list[Verdict]:
        def key(arm: Verdict) -> tuple[bool, bool, bool, float]:
            return (
                not say.has_failed(arm),
                self.looks_fine(arm),
                not say.is_missing(arm),
                -self.excess(arm),
            )

        return sorted(self.findings.verdicts, key=key)

    def that_matter(self, most: int | None) -> list[Verdict]:
        arms = self.listed()
        return arms if most is None else [arm for arm in arms if not self.looks_fine(arm)][:most]

    def for_a_comment(self) -> list[Verdict]:
        return self.listed()

    def title(self) -> str:
        return self.sentences()[0]

    def steps(self) -> list[str]:
        return list(say.steps(self.findings, self.fewest))

    def required(self) -> list[str]:
        return []

    def scope(self) -> list[str]:
        is_used = len({arm.n + arm.failures for arm in self.findings.verdicts}) > 1
        return [say.IN_PARTS] if self.runs_parts and is_used else []

    def the_rest(self, shown: Sequence[Verdict], fine: str, is_printed: bool) -> list[str]:
        names = {arm.name for arm in shown}
        rest = [arm for arm in self.findings.verdicts if arm.name not in names]
        count, more = sum(map(self.looks_fine, rest)), " more" if shown else ""
        parts = [f"{len(rest) - count:,} more are not shown."] if count < len(rest) else []
        if count:
            parts.append(f"{count:,}{more} {'looks' if count == 1 else 'look'} {fine}.")
        if is_printed:
            parts.append(either("--all shows them.", "result.to_frame() has them."))
        return [" ".join(parts)] if rest else []


class RepeatView(_SuiteView):
    def __init__(self, findings: Findings, repeats: Repeats) -> None:
        self.findings, self._repeats, self.runs_parts = findings, repeats, repeats.runs_parts
        self.unjudged = repeats.unjudged

    def excess(self, arm: Verdict) -> float:
        gaps = (
            (value - bound.value) * (1 if bound.upper else -1) / (abs(bound.value) or 1)
            for bound in self.findings.bounds
            if (value := arm.means[bound.quantity]) is not None
        )
        return max(gaps, default=math.inf)

    def looks_fine(self, arm: Verdict) -> bool:
        is_perfect = self.whole(arm) not in self._repeats.failures and bool(arm.feasible)
        return say.is_fine(arm) or (is_perfect and not say.is_missing(arm))

    def for_a_comment(self) -> list[Verdict]:
        return self.that_matter(len(self.findings.verdicts))

    def sentences(self) -> list[str]:
        findings, arms = self.findings, self.listed()
        rules = listing(findings.requirements, 3)
        if failed := list(filter(say.has_failed, arms)):
            broken = listing(dict.fromkeys(arm.limiting or rules for arm in failed), 2, "or")
            said = [f"{say.are(failed, 'fails', 'fail')} {broken}."]
            if bad := [x for x in arms if x.feasible is False and not (x.settled or x.doubtful)]:
                said.append(f"{say.are(bad, 'also looks', 'also look')} bad, but that is not sure.")
        else:
            said = list(say.open_answer(findings, "test", f"meets {rules}"))
        troubles = {arm.name: self._repeats.failures.get(self.whole(arm), "") for arm in arms}
        return [*said, *say.on_the_rest(findings, self.unjudged, troubles)]

    def accounts(self) -> list[str]:
        return [say.accounts(self.findings, self._repeats.seconds)]

    def table(self, arms: Sequence[Verdict], fit: int = 0, printed: bool = False) -> Table:
        findings, labels = self.findings, quantities(self.findings)
        columns = [estimates(findings, label, arms) for label in labels]
        rows: list[tuple[Status | None, list[Cell]]] = []
        for arm, *figures in zip(arms, *columns, strict=True):
            message = printable(self._repeats.failures.get(self.whole(arm), ""))
            verdict = "looks steady" if arm.cleared and not arm.settled else words(arm)
            cells = [Cell(printable(arm.name)), Cell(verdict.replace("not sure, ", ""))]
            cells += [each._replace(needs_detail=True, flaw="") for each in figures]
            cells.append(Cell(f"{arm.n + arm.failures:,}", arm.n + arm.failures))
            rows.append((status(arm), [*cells, Cell(shorten(message, 80))]))
        titles = [heading(findings, scales.bounds_on(findings, label)[0]) for label in labels]
        header = ["test", "verdict", *titles, "runs", "commonest failure"]
        numeric = [False, False, *[True] * len(labels), True, False]
        if fit:
            texts = [header[:-1], *([cell.line for cell in cells[:-1]] for _, cells in rows)]
            room = fit - sum(1 + max(map(len, column)) for column in zip(*texts, strict=True))
            for _, cells in rows:
                cells[-1] = Cell(shorten(cells[-1].text, max(room, _SHORTEST_MESSAGE)))
        return Table(header, numeric, rows, self.the_rest(arms, "steady", printed))

    def data(self) -> dict[str, Any]:
        return {"timing": None, "suite": self._repeats._asdict()}

    def charts(self) -> dict[str, Any]:
        return {"chart": None, "series": []}


class ChangesView(_SuiteView):
    fewest = say.FEWEST_PAIRS

    def __init__(self, findings: Findings, changes: Changes) -> None:
        self.findings, self._changes, self.runs_parts = findings, changes, changes.runs_parts
        self.unjudged = changes.unjudged
        self._by_name: dict[str, list[Change]] = {}
        for each in changes.each:
            self._by_name.setdefault(each.name, []).append(each)

    def of(self, arm: Verdict) -> list[Change]:
        return self._by_name[self.whole(arm)]

    def worst(self, arm: Verdict) -> Change:
        return max(self.of(arm), key=lambda x: (x.low > x.limit, (x.ratio or 0) / x.limit))

    def excess(self, arm: Verdict) -> float:
        return (self.worst(arm).ratio or 0) / self.worst(arm).limit

    def sentences(self) -> list[str]:
        findings, arms = self.findings, self.listed()
        if failed := list(filter(say.has_failed, arms)):
            said = [self._on_failures(failed)]
        else:
            claims = set(map(say.within, self._changes.each))
            claim = f"is {min(claims) if len(claims) == 1 else 'within its limit'}"
            said = list(say.open_answer(findings, "benchmark", claim))
        troubles = {arm.name: self.of(arm)[0].trouble for arm in arms}
        said += say.on_the_rest(findings, self.unjudged, troubles)
        if self._changes.command and (mean := self._geometric_mean()):
            said.append(
                "The geometric mean of the changes is "
                f"{say.change_of(self._changes.each[0], mean)}."
            )
        return said

    def looks_fine(self, arm: Verdict) -> bool:
        """Once the gate has failed, one whose range is within its limit is of no more interest."""
        is_within = all(each.high <= each.limit for each in self.of(arm)) and bool(arm.feasible)
        return say.is_fine(arm) or (self.findings.decided and is_within)

    def _on_failures(self, failed: list[Verdict]) -> str:
        worst = [self.worst(arm) for arm in failed]
        claims = set(map(say.past, worst))
        claim = min(claims) if len(claims) == 1 else "past their limits"
        if len(self.of(failed[0])) > 1 or worst[0].unit != "s":
            claim += f" in {listing(dict.fromkeys(each.metric for each in worst))}"
        is_total = all((each.ratio or 0) <= each.limit for each in worst)
        why = " in total, as some runs are much worse than the usual one" if is_total else ""
        return f"{say.are(failed, 'is', 'are')} {claim}{why}."

    def _geometric_mean(self) -> float | None:
        ratios = [each[0].ratio for each in self._by_name.values()]
        known = [each for each in ratios if each is not None]
        is_finite = known and all(0 < each < 1e8 for each in known)
        return statistics.geometric_mean(known) if is_finite else None

    def accounts(self) -> list[str]:
        return [] if self._changes.command else [say.accounts(self.findings, self._changes.seconds)]

    def steps(self) -> list[str]:
        arms = self.findings.verdicts
        if not self._changes.command:
            return super().steps()
        if all(say.is_fine(arm) or say.has_failed(arm) for arm in arms):
            return []
        usual = statistics.mode(map(say.limit_of, self._changes.each))
        return [say.on_diff(self._changes.command, usual)]

    def method(self) -> str:
        error = percent(1 - (self.findings.confidence or 0))
        if self._changes.command:
            return (
                "A change is the ratio of the two sides' means. Its range is 15% wider at each end "
                "than their spread alone would make it, and with fewer than five processes a side "
                "its lower end is halved. That is approximate."
            )
        return (
            "Each round ran both sides in a random order, and a change is the median of the "
            f"rounds' ratios. The chance of a wrong verdict on that is at most {error}. To pass, "
            "a benchmark's total must be within its limit too, which is checked approximately."
        )

    def table(self, arms: Sequence[Verdict], fit: int = 0, printed: bool = False) -> Table:
        has_metrics = len(self._changes.each) > len(self._by_name)
        has_limits = len({each.limit for each in self._changes.each}) > 1
        has_ended = not self.findings.decided and not self._changes.command
        rows: list[tuple[Status | None, list[Cell]]] = []
        for arm in arms:
            for x in self.of(arm):
                is_open = has_ended and not (say.is_fine(arm) or say.is_missing(arm))
                cells = [
                    Cell(printable(arm.name)),
                    Cell(printable(x.metric) if has_metrics else ""),
                    Cell(say.value_of(x, x.base), x.base),
                    Cell(say.value_of(x, x.new), x.new),
                    Cell(say.change_of(x, x.ratio), x.ratio, say.span_of(x), needs_detail=True),
                    Cell(say.limit_of(x) if has_limits else "", x.limit),
                    Cell(self._verdict(arm, x)),
                    Cell(say.could_hold(x) if is_open else ""),
                ]
                rows.append((status(arm), cells))
        header = [
            "benchmark",
            "metric",
            "base",
            "new",
            "change",
            "limit",
            "verdict",
            "could be held to",
        ]
        numeric = [False, False, True, True, True, True, False, True]
        kept = [at for at in range(len(header)) if any(cells[at].text for _, cells in rows)]
        return Table(
            [header[at] for at in kept or [0]],
            [numeric[at] for at in kept or [0]],
            [(mark, [cells[at] for at in kept]) for mark, cells in rows],
            self.the_rest(arms, "fine", printed),
        )

    def _verdict(self, arm: Verdict, change: Change) -> str:
        if say.has_failed(arm):
            return f"✗ {say.worse(change)}" if change is self.worst(arm) else "–"
        if self.looks_fine(arm):
            return "✓ fine" if arm.settled else "looks fine"
        return "? results missing" if say.is_missing(arm) else "? not sure"

    def data(self) -> dict[str, Any]:
        own: dict[str, Any] = self._changes._asdict() | {"geometric_mean": self._geometric_mean()}
        own["changes"] = [each._asdict() for each in own.pop("each")]
        return {"timing": None, "suite": own}

    def figure(self) -> "Figure":
        from feasarm.report import canvas, timing_plots

        shown = [(arm.name, self.worst(arm)) for arm in self.listed()[:40]]
        drawn = canvas.new_figure(7, 1.2 + 0.25 * len(shown))
        timing_plots.draw_changes(shown, drawn.subplots())
        return drawn

    def charts(self) -> dict[str, Any]:
        from feasarm.report import charts, timing_plots

        arms = [arm for arm in self.listed() if self.worst(arm).ratio]
        series = [
            (
                arm.name,
                charts.svg(
                    self.findings,
                    2.2,
                    functools.partial(timing_plots.draw_pairs, change),
                    legend=False,
                ),
            )
            for arm in arms[:_MOST_CHARTS]
            if (change := self.worst(arm)).pairs
        ]
        return {
            "chart": charts.of_changes([(arm, self.worst(arm)) for arm in arms]),
            "series": series,
        }
