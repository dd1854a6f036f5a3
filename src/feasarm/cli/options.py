"""Options that several commands share. Each has the name of the library's keyword."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

Decorator = Callable[[Any], Any]
PATH = click.Path(path_type=Path)


def group(*decorators: Decorator) -> Decorator:
    def apply(function: Any) -> Any:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


def _if_any(_context: object, _option: object, given: tuple[str, ...]) -> Any:
    return given or None


def _ranges(_context: object, _option: object, given: tuple[str, ...]) -> Any:
    ranges = {}
    for text in given:
        name, _, ends = text.rpartition("=")
        try:
            low, high = (
                float(end) if end.strip() else None for end in ends.replace(",", ":").split(":")
            )
        except ValueError:
            name = ""
        if not name.strip():
            raise click.BadParameter(f"write {text!r} as METRIC=LOW:HIGH, as in accuracy=0:1.")
        ranges[name.strip().strip("`")] = (low, high)
    return ranges or None


def arm(**settings: Any) -> Decorator:
    text = "The column that names the candidate, or file or folder. Repeat it if several do."
    return click.option("--arm", multiple=True, metavar="COLUMN", help=text, **settings)


ranges = click.option(
    "--range", "ranges", multiple=True, callback=_ranges, metavar="METRIC=LOW:HIGH",
    help="The known limits of one measurement. They make verdicts exact.",
)  # fmt: skip
independent = click.option(
    "--independent", is_flag=True,
    help="Declare that every result stands alone, however alike its neighbours look.",
)  # fmt: skip


def criteria(required: bool) -> Decorator:
    return group(
        click.option(
            "--require", multiple=True, metavar="TEXT",
            help='Such as "accuracy >= 0.8" or "p95(latency) <= 2 +- 0.1". Repeat it.',
        ),
        ranges,
        click.option(
            "--tolerance", type=float, default=0.0 if required else None,
            help="The paper's epsilon, a Euclidean distance. With mixed units, write +- instead.",
        ),
    )  # fmt: skip


QUESTION = (
    "find",
    "minimize",
    "maximize",
    "baseline",
    "scope",
    "independent",
    "assume",
    "together",
    "revision",
    "keep_results",
)


def _find(_context: object, _option: object, given: str | None) -> Any:
    return int(given) if given and given.lstrip("-").isdigit() else given


goal = group(
    click.option(
        "--find", callback=_find, metavar="M",
        help="Stop once so many candidates will do. With an objective: the best M, by default 1.",
    ),
    click.option(
        "--minimize", metavar="TEXT",
        help='The best that will do: by a mean, as in "cost +- 0.01", or by "params.price".',
    ),
    click.option("--maximize", metavar="TEXT", help='Likewise, as in "accuracy +- 2%".'),
    click.option(
        "--assume", multiple=True, callback=_if_any,
        metavar="TREND", help='Such as "latency rises with rate", to measure less. Repeat it.',
    ),
)  # fmt: skip
scope = click.option(
    "--scope", type=click.Choice(["items", "population"]),
    help="Whether verdicts are about these items, or the tasks that they are a sample of.",
)  # fmt: skip
comparison = group(
    click.option("--baseline", metavar="NAME", help="The candidate that baseline(metric) means."),
    scope,
    independent,
)  # fmt: skip
revision = group(
    click.option("--revision", metavar="TEXT", help="Names what is measured, such as a commit."),
    click.option(
        "--keep-results", is_flag=True, help="Go on although what is measured has changed."
    ),
)
outage = click.option(
    "--outage", is_flag=True, help="Declare that the cause had nothing to do with the candidates."
)


def _params(_context: object, _option: object, given: tuple[tuple[str, str], ...]) -> Any:
    params: dict[str, dict[str, float]] = {}
    for arm, text in given:
        name, _, value = text.rpartition("=")
        try:
            params.setdefault(arm, {})[name.strip()] = float(value if name.strip() else "")
        except ValueError:
            raise click.BadParameter(f"write {text!r} as NAME=NUMBER, as in price=2.5.") from None
    return params or None


params = click.option(
    "--param", "params", nargs=2, multiple=True, callback=_params, metavar="ARM NAME=NUMBER",
    help="A parameter that the table lacks, such as a candidate's price. Repeat it.",
)  # fmt: skip


def confidence(default: float | None) -> Decorator:
    text = "The chance that every sure verdict is right."
    return click.option("--confidence", type=float, default=default, help=text)


study = click.argument("study", type=PATH)
tables = click.argument("tables", nargs=-1, required=True, metavar="TABLE...")
item = click.option(
    "--item",
    multiple=True,
    metavar="COLUMN",
    help="The column that names a shared test item. Repeat it if several do.",
)
cost = click.option("--cost", metavar="METRIC", help="Count the budget in this, such as dollars.")
seed = click.option("--seed", type=int, default=0, help="The same seed gives the same result.")
as_json = click.option("--json", "as_json", is_flag=True, help="Print only JSON.")
reading = group(
    click.option("--encoding", metavar="NAME", help="Of a text file, if it is not UTF-8."),
    click.option("--sheet", metavar="NAME", help="Of a workbook, if several could be meant."),
    click.option("--decimal", type=click.Choice([".", ","]), help="If 1,234 leaves it in doubt."),
)


def _only(_context: object, _option: object, given: tuple[str, ...]) -> Any:
    kept: dict[str, list[str]] = {}
    for name, sign, value in (text.partition("=") for text in given):
        if not (sign and name.strip()):
            raise click.BadParameter(f"write {name!r} as COLUMN=VALUE, as in split=test.")
        kept.setdefault(name.strip(), []).append(value)
    return kept or None


shaping = group(
    click.option(
        "--only", multiple=True, callback=_only, metavar="COLUMN=VALUE",
        help="Keep these rows. Repeat it.",
    ),
    click.option("--wide", metavar="METRIC", help="Each candidate has a column, which holds this."),
    click.option(
        "--pool", multiple=True, metavar="NAME", callback=_if_any,
        help="Merge a tool's candidates that differ only in this.",
    ),
    click.option("--exact-names", is_flag=True, help="Take no name for a total or a misspelling."),
    reading,
)  # fmt: skip
together = click.option(
    "--together",
    is_flag=True,
    help="One measurement is a round, which scores every open candidate.",
)
asks_gate = click.option(
    "--gate", type=click.Choice(["all", "any"]),
    help="Ask only whether all candidates, or any, meet the requirements.",
)  # fmt: skip
unsure = click.option(
    "--unsure", type=click.IntRange(0, 255), default=4, metavar="STATUS",
    help="The exit status if the gate is not sure. Missing or stale results still give 4.",
)  # fmt: skip
gate = group(
    click.option(
        "--gate", type=click.Choice(["all", "any"]),
        help="For CI: exit 0 if all candidates, or any, meet the requirements, and 3 if not.",
    ),
    unsure,
)  # fmt: skip


def outputs(required: bool = False) -> Decorator:
    text = "Write a report: .html, .json, .csv, .xlsx, .md, .xml (JUnit), .png, .svg or .pdf."
    return click.option(
        "-o", "--output", "outputs", multiple=True, required=required, type=PATH, help=text
    )


show_all = click.option(
    "--all", "show_all", is_flag=True, help="Print every candidate, slice and warning."
)
result = group(as_json, show_all, outputs(), gate)
