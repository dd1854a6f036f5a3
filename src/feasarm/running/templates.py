"""A command's words, and the values that fill its placeholders. Each value stays text."""

import itertools
import json
import os
import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import PurePath
from typing import Any

from feasarm.errors import InputError
from feasarm.records import Trial
from feasarm.tables.writing import cell
from feasarm.text import quote, suggest

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{([^\W\d][\w.-]*)\}")
_SHELL_WORDS = {"|", "||", "&&", ";", ">", ">>", "<", "2>", "2>&1", "&"}
_SHELLS = {"sh", "bash", "dash", "ash", "ksh", "zsh", "fish", "csh", "tcsh", "su", "flock"}
_SHELLS_OF_ALL_WORDS = {"ssh", "cmd", "powershell", "pwsh"}  # They join their words into a script.
_HARMLESS = re.compile(r"[\w@+=:,./-]+")  # in a script, whether or not it stands in quotes
_MOST_FILLINGS = 200_000  # of one word that has both an arm's value and the item


def split_words(text: str, is_windows: bool) -> list[str]:
    """As a shell would. On Windows a backslash is part of a path, and escapes nothing."""
    lexer = shlex.shlex(text, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", "" if is_windows else "\\"
    return list(lexer)


def words_of(template: Any) -> list[str]:
    try:
        words = split_words(template, os.name == "nt") if isinstance(template, str) else template
    except ValueError as error:
        raise InputError(f"Cannot read the command {quote(template)}: {error}.") from None
    if not words or not isinstance(words, list) or not all(isinstance(w, str) for w in words):
        raise InputError(f"command must be text, or a list of its words; got {quote(template)}.")
    if re.fullmatch(r"\w+=.*", words[0]):
        raise InputError(f"The command runs without a shell. Put env before {quote(words[0])}.")
    for word in words:
        if styled := re.search(r"(?<!\{)\{\w+:[<>0]?\d*\.?\d+[dfeg]\}", word):
            raise InputError(f"The command cannot format {styled[0]}. Give the name alone.")
    word = next((each for each in words if each in _SHELL_WORDS), "")
    if word and isinstance(template, str):
        raise InputError(
            f"The command runs without a shell, so {quote(word)} would not work. Put it in a "
            "script; or, to pass that word as it is, give the command as a list."
        )
    return words


def refuse_unknown(words: list[str], arms: Mapping[str, Any], has_items: bool) -> None:
    """Every arm must have a value for every placeholder."""
    built_in = ["arm", "seed", "trial", "item"] if has_items else ["arm", "seed", "trial"]
    used = {match[1] for word in words for match in _PLACEHOLDER.finditer(word) if match[1]}
    for name, params in arms.items():
        known = [*(params if isinstance(params, Mapping) else ()), *built_in]
        if "item" in used.difference(known):
            raise InputError("The command uses {item}, but the spec has no items. List them.")
        if "seed" in used and known.count("seed") > 1:
            raise InputError(
                "{seed} is each trial's own seed, and the candidates have a setting of that name. "
                "Rename the setting; with a fixed seed, every trial would be the same."
            )
        if missing := min(used.difference(known), default=None):
            raise InputError(
                f"The command uses {{{missing}}}, which the candidate {quote(name)} does not have. "
                f"{suggest(missing, known)} For a plain brace, write it twice."
            )


def filled_in(words: list[str], trial: Trial) -> list[str]:
    scripts = script_places(words)
    return [_filled(word, trial, at in scripts) for at, word in enumerate(words)]


def every_filling(words: list[str], arms: Mapping[str, Any], items: Sequence[Any]) -> Iterator[str]:
    """What each word can be, but for the trial's number and seed."""
    scripts = script_places(words)
    for at, word in enumerate(words):
        used = set(_PLACEHOLDER.findall(word)) - {"", "seed", "trial"}
        some_arms = list(arms)[: None if used - {"item"} else 1]
        pairs = itertools.product(some_arms, items if "item" in used else items[:1])
        for arm, item in itertools.islice(pairs, max(_MOST_FILLINGS, len(arms), len(items))):
            yield _filled(word, Trial(-1, arm, arms[arm], item, -1), at in scripts)


def _filled(word: str, trial: Trial, is_script: bool) -> str:
    values = {"arm": trial.arm, "seed": trial.seed, "trial": trial.id, "item": trial.item}
    values |= trial.params if isinstance(trial.params, Mapping) else {}

    def fill(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0][0]
        value = cell(values[match[1]])
        text = json.dumps(value) if isinstance(value, bool) else str(value)
        if is_script and not _HARMLESS.fullmatch(text):
            raise InputError(
                f"{match[0]} stands in a script, where a shell would run {quote(text)} as code. "
                f"""Pass it as an argument of its own, as in sh -c 'bench "$1"' sh {match[0]}."""
            )
        return text

    return _PLACEHOLDER.sub(fill, word)


def script_places(words: list[str]) -> set[int]:
    """The places of the words that a shell will read as code."""
    found, names = set[int](), [PurePath(word).stem.lower() for word in words]
    for at, name in enumerate(names):
        later = range(at + 1, len(words))
        if name in _SHELLS_OF_ALL_WORDS:
            found.update(later)
        elif name in _SHELLS:
            flags = [each for each in later if re.fullmatch(r"-[a-zA-Z]*c[a-zA-Z]*", words[each])]
            after = range(flags[0] + 1, len(words)) if flags else ()
            found.update([each for each in after if not words[each].startswith("-")][:1])
    return found
