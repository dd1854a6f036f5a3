"""Commands that simulate."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import feasarm as fa
from feasarm.cli import options
from feasarm.cli.output import print_json, refuse_overwrite, say
from feasarm.text import number, suggest

if TYPE_CHECKING:
    from feasarm.simulation.problem import Problem
    from feasarm.simulation.simulate import Simulation

_source = options.group(
    click.argument("sources", nargs=-1, required=True, metavar="SOURCE..."),
    click.option("--name", help="The problem to take from a file that holds several."),
    options.arm(),
    options.criteria(required=False),
    options.goal,
    options.asks_gate,
    options.together,
)
_workers = click.option("-j", "--workers", type=int, help="Threads.  [default: one a core]")


def _table_keywords(keywords: dict[str, Any]) -> dict[str, Any]:
    """Take out the options that describe a table. None are left if the source is not one."""
    from feasarm.tables.source import ReadOptions

    keys = ("arm", "require", "ranges", "tolerance", *vars(ReadOptions()))
    given = {key: value for key in keys if (value := keywords.pop(key))}
    if "wide" in given or "require" in given:  # A known tool's file needs no column either.
        given.setdefault("arm", None)
    if "arm" in given and (keywords["minimize"] or keywords["maximize"]):
        given.setdefault("require", ())
    if given and not {"arm", "require"} <= given.keys():
        raise fa.InputError("A table needs --arm and --require; any other source has its own.")
    return given


def _problem(sources: Sequence[str], name: str | None) -> tuple["Problem", float | None]:
    from feasarm.simulation import catalogue

    (source, *others), built_in = sources, catalogue.BUILT_IN
    if source in built_in and not others:
        return catalogue.build(built_in[source])
    if others or Path(source).suffix.lower() not in (".json", ".toml"):
        hint = (
            "For a table, give --arm and --require."
            if Path(source).suffix
            else suggest(source, built_in)
        )
        raise fa.InputError(f"{source} is not a built-in problem or a problem file. {hint}")
    return catalogue.load(Path(source), name)


@click.command()
@_source
@click.option(
    "--error", type=float, default=0.05, help="The chance of any wrong verdict that you accept."
)
@options.confidence(None)
@options.cost
@click.option("--baseline", metavar="ARM", help="The candidate that baseline(metric) stands for.")
@options.item
@click.option("--items", type=int, help="The size of a finite test set.")
@options.group(options.scope, options.seed, options.shaping, options.as_json)
def plan(sources: tuple[str, ...], name: str | None, as_json: bool, **keywords: Any) -> None:
    """Estimate the budget that a study will need.

    SOURCE is a pilot table (with --arm and --require), a study's file, or guessed means in a
    problem file (.toml or .json).
    """
    from feasarm.simulation.catalogue import BUILT_IN
    from feasarm.tables.formats import SUFFIXES

    if table := _table_keywords(keywords):
        made = fa.plan(sources, **table, **keywords)
    elif sources[0] in BUILT_IN or Path(sources[0]).suffix.lower() in (*SUFFIXES, ".toml"):
        made = fa.plan(_problem(sources, name)[0], **keywords)
    else:
        with fa.Study.open(sources[0]) as study:
            made = fa.plan(study, **keywords)
    print_json(made.to_dict()) if as_json else click.echo(made)


@click.command()
@_source
@click.option(
    "--strategy", "strategies", multiple=True,
    help="auto, settle, uniform, md-apt, md-sar, md-ucbe:multiplier=10 or oracle. Repeat it.",
)  # fmt: skip
@click.option("--budget", type=float, help="By default, the problem's own.")
@click.option("--runs", type=int, default=1000, help="Games for each strategy.")
@options.confidence(None)
@options.group(options.cost, options.seed, _workers, options.shaping, options.as_json)
@click.option(
    "-o", "--output", type=options.PATH, help="Error against budget, as .png, .svg or .csv."
)
def simulate(
    sources: tuple[str, ...],
    name: str | None,
    strategies: Sequence[str],
    budget: float | None,
    as_json: bool,
    output: Path | None,
    **keywords: Any,
) -> None:
    """Compare strategies on a problem whose answer is known.

    SOURCE is a built-in problem (groups, groups-tolerant, linear, linear-tolerant, simplex,
    ordered, dose), a problem file, or a table (with --arm and --require) to draw rows from.
    """
    from feasarm.simulation import comparison
    from feasarm.tables.writing import check_destination

    if output:
        refuse_overwrite([output], sources)
        check_destination(output, comparison.SUFFIXES)
    table = _table_keywords(keywords)
    problem, usual = (
        (fa.Problem.from_table(sources, **table), None) if table else _problem(sources, name)
    )
    if (budget := usual if budget is None and not keywords["cost"] else budget) is None:
        raise fa.InputError("Give a budget, as in --budget 2000.")
    is_counted = keywords["find"] not in (None, "all")
    has_goal = bool(keywords["minimize"] or keywords["maximize"] or is_counted)
    if not strategies:
        strategies = ["auto", "uniform"]
        if not (has_goal or keywords["assume"]):
            strategies += ["md-apt"] if keywords["cost"] else ["md-apt", "md-sar"]
    simulations = comparison.compare(problem, strategies, budget, bool(output), **keywords)
    if as_json:
        print_json({"arms": problem.arms, "simulations": [each.to_dict() for each in simulations]})
    else:
        settling = has_goal or bool(keywords["confidence"] or keywords["assume"])
        _show(problem, simulations, settling, has_goal)
    if output:
        title = name or Path(sources[0]).stem
        comparison.save_curves(output, title, simulations, keywords["cost"] or "measurements")
        say(f"Wrote {output}.")


def _show(
    problem: "Problem", simulations: Sequence["Simulation"], settling: bool, has_goal: bool
) -> None:
    from feasarm.report import terminal

    header, rows = ["strategy", "error", "95% interval", "spent"], []
    if settling:
        header += ["decided" if has_goal else "all settled", "wrongly settled"]
    for each in simulations:
        interval = "{:.3f} to {:.3f}".format(*each.error_interval)
        row = [each.strategy, f"{each.error_rate:.3f}", interval, number(each.mean_spent)]
        if settling:
            row += [f"{each.settled_rate:.3f}", f"{each.settled_error_rate:.3f}"]
        most = f"{problem.arms[each.mean_pulls.argmax()]} ({number(each.mean_pulls.max())})"
        rows.append([*row, most])
    numeric = [False, *[True] * (len(header) - 1), False]
    terminal.write(terminal.layout(numeric, [[*header, "most pulled arm"], *rows]))
    fault = "a wrong choice" if has_goal else "any arm wrong"
    click.echo(f"error: the share of {simulations[0].runs:,} runs with {fault}.")


@click.command()
@click.option(
    "-o", "--output", type=options.PATH, default="reproduction", help="The folder to fill."
)
@click.option(
    "--crowd", type=options.PATH, help="The workers' ratings, for the two crowd experiments."
)
@click.option("--runs", type=int, default=2000, help="Games for each point.")
@options.group(options.seed, _workers)
def reproduce(output: Path, crowd: Path | None, **keywords: Any) -> None:
    """Redo the paper's experiments, as tables and figures."""
    from feasarm.simulation import comparison

    titles = ["uniform", "md-apt", "md-sar", "ucbe×0.1", "ucbe×1", "ucbe×10", "ucbe×100", "auto"]
    for at, (name, simulations) in enumerate(comparison.reproduce(output, crowd, **keywords)):
        if at == 0:
            click.echo(f"{'error rate':20}" + "".join(f"{title:>9}" for title in titles))
        click.echo(f"{name:20}" + "".join(f"{each.error_rate:9.3f}" for each in simulations))
    hint = "" if crowd else " For the crowd experiments, give --crowd."
    say(f"Wrote tables and figures to {output}.{hint}")
