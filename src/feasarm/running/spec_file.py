"""A study described in TOML: the keywords of `Study`, and how to measure."""

import re
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from feasarm import checks
from feasarm.errors import InputError
from feasarm.goals.question import GOAL_KEYWORDS, KEYWORDS, Question, names_a_goal
from feasarm.requirements.ordering import may_be_versions, parameters_of
from feasarm.requirements.stored import restore
from feasarm.study.grid import grid
from feasarm.study.specification import checked_arms, specify
from feasarm.text import printable, quote

_STUDY_KEYS = ["arms", "require", *KEYWORDS, "revision", "keep_results"]
_KEYS = [*_STUDY_KEYS, "grid", "storage", "command", "workers", "timeout"]


@dataclass(frozen=True)
class SpecFile:
    """Paths in a spec start from its folder, and its command runs there."""

    keywords: dict[str, Any]
    items: tuple[Any, ...] | None
    folder: Path
    storage: Path | None
    command: Any
    workers: int
    timeout: float | None


def read_spec(
    path: Path, flags: Mapping[str, Any] | None = None, gate: str | None = None
) -> SpecFile:
    """`flags` that are given take the place of the file's keys. A goal does so as a whole.

    `gate` is the goal if there is no other.
    """
    given = {
        key: value
        for key, value in (flags or {}).items()
        if value is not None and value is not False
    }
    try:
        text = path.read_text(encoding="utf-8-sig")
        replaced = GOAL_KEYWORDS if names_a_goal(given) else ()
        kept = {key: value for key, value in tomllib.loads(text).items() if key not in replaced}
        if gate and not names_a_goal(kept | given):
            given["gate"] = gate
        read = _checked(kept | given, path.parent)
        _refuse_versions(tomllib.loads(text, parse_float=str), read.keywords)
        return read
    except OSError as error:
        raise InputError(
            f"Cannot read the spec {printable(str(path))}: {error.strerror}."
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text, as TOML must be. Save it as UTF-8.") from None
    except InputError as error:
        raise type(error)(f"{path}: {error}") from None
    except (ValueError, RecursionError) as error:
        place = re.search(r"at line (\d+)", str(error))  # quoted, a no-break space shows
        line = " It reads " + quote(text.split("\n")[int(place[1]) - 1]) if place else ""
        raise InputError(f"{path} is not valid TOML: {error}.{line}") from None


def _refuse_versions(written: dict[str, Any], keywords: Mapping[str, Any]) -> None:
    """`written` is the spec with its decimals as text. TOML reads 3.10 as 3.1."""
    arms = written["arms"].values() if isinstance(written.get("arms"), dict) else []
    for axis, order in Question.of((), {"assume": keywords.get("assume")}).axes.items():
        texts = written.get("grid", {}).get(axis) or [parameters_of(x).get(axis, "") for x in arms]
        has_floats = any(
            type(parameters_of(x).get(axis)) is float for x in keywords["arms"].values()
        )
        if has_floats and not order and may_be_versions(axis, list(map(str, texts))):
            raise InputError(
                f"The values of {quote(axis)} look like versions, which are in another order as "
                'numbers. Write them as text, in their order, as in ["3.9", "3.10"].'
            )


def _checked(content: dict[str, Any], folder: Path) -> SpecFile:
    checks.keywords(content, _KEYS, "There is no key")
    for table in ("grid", "arms", "ranges", "items"):
        if not isinstance(content.get(table), dict):
            continue
        for key, value in content[table].items():
            setting = not isinstance(value, dict if table in ("arms", "items") else list)
            if key in _KEYS and (setting or key in ("require", "command")):
                raise InputError(f"{quote(key)} stands under [{table}]. Move it above that line.")
    if ("arms" in content) == ("grid" in content):
        raise InputError('Give the arms in one way: as arms = ["a", "b"], or as a [grid].')
    if "require" not in content and not {"minimize", "maximize"} & content.keys():
        raise InputError('Give the requirements, as in require = ["accuracy >= 0.8"].')
    if not isinstance(content.get("grid", {}), dict):
        raise InputError("grid must be a table of settings, under a line [grid].")
    if not isinstance(content.get("storage", ""), str):
        raise InputError('storage must be the path of a file, as in storage = "study.db".')
    keywords = {key: content[key] for key in _STUDY_KEYS if key in content}
    keywords["arms"] = (
        grid(**content["grid"]) if "grid" in content else checked_arms(content["arms"])
    )
    keywords["require"] = restore(content.get("require", []))
    specified = {key: keywords[key] for key in ("arms", "require", *KEYWORDS) if key in keywords}
    (spec := specify(**specified)).design  # noqa: B018 (it refuses what cannot go together)
    return SpecFile(
        keywords,
        spec.items,
        folder,
        folder / content["storage"] if "storage" in content else None,
        content.get("command"),
        checks.whole("workers", content.get("workers", 1), 1),
        checks.positive("timeout", content["timeout"]) if "timeout" in content else None,
    )
