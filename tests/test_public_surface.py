"""Programs are written against these names. A line of public-surface.txt goes only with an
upgrade step in CHANGELOG.md.
"""

import dataclasses
import inspect

from helpers import INPUTS, ROOT

import feasarm as fa
from feasarm.adapters import inspect_hook, marker_repeats
from feasarm.cli import main
from feasarm.planning.budgets import Prospect
from feasarm.running import spec_file
from feasarm.tables.source import ReadOptions


def arguments(name, function):
    for at, each in enumerate(inspect.signature(function).parameters.values()):
        if each.name != "self":
            place = f"{at}: " if each.kind is each.POSITIONAL_OR_KEYWORD else ""
            default = "" if each.default is each.empty else f"={each.default!r}"
            yield f"{name}({place}{each.name}{default})"


def members(name, thing):
    yield name
    if inspect.ismodule(thing):
        for member in thing.__all__:
            yield from members(f"{name}.{member}", getattr(thing, member))
    elif inspect.isroutine(thing):
        yield from arguments(name, thing)
    elif inspect.isclass(thing) and issubclass(thing, Exception):
        yield from (f"{name} is {base.__name__}" for base in thing.__bases__)
    elif inspect.isclass(thing):
        if name not in ("Plan", "Problem", "Result", "Simulation", "Verdict"):  # made by feasarm
            yield from arguments(name, thing)
        fields = dataclasses.fields(thing) if dataclasses.is_dataclass(thing) else ()
        for member in {*dir(thing), *(field.name for field in fields)}:
            if not member.startswith("_"):
                yield from members(f"{name}.{member}", getattr(thing, member, None))


def surface():
    for name in fa.__all__:
        yield from members(name, getattr(fa, name))
    for name, command in main.commands.items():
        for parameter in command.params:
            yield from (f"feasarm {name} {flag}" for flag in parameter.opts)
    yield from (f"spec {key}" for key in spec_file._KEYS)
    answer = fa.replay(INPUTS / "clean.csv", arm="supplier", require="cost <= 2").to_dict()
    yield from (f"json {key}" for key in answer)
    yield from (f"Plan.outlook[].{field.name}" for field in dataclasses.fields(Prospect))
    yield from (f"marker {key}" for key in marker_repeats._KEYWORDS)
    yield from (f"adapters.InspectStopping {key}" for key in inspect_hook._KEYWORDS)
    yield from (f"reading {field.name}" for field in dataclasses.fields(ReadOptions))
    yield from (
        f"json {part}[].{key}" for part in ("arms", "comparisons") for key in answer[part][0]
    )


def test_the_public_surface_is_the_pinned_one():
    """A required argument may gain a default, and then has both lines."""
    found = set(surface())
    pinned = set((ROOT / "tests" / "public-surface.txt").read_text().splitlines())
    without_defaults = {line.partition("=")[0] + ")" for line in found if "=" in line}
    assert found == pinned - (without_defaults - found)
