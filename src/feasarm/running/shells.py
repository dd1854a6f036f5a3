"""From a command as a user gives it to its words."""

import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterable
from typing import Any

from feasarm.calling import option
from feasarm.errors import InputError
from feasarm.text import quote

Work = list[str] | Callable[[], object]  # a command's words, or a function

_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_OPERATOR = re.compile(r"[|&;<>`]+|\$\(|\n(?=\s*\S)")
# This ends the script at any part of a pipeline that fails. A part that is cut off because a later
# one has read enough, as by head, ends with 141, and that is no failure.
_STRICT = (
    'set -Eo pipefail; trap \'for s in "${PIPESTATUS[@]}"; do case $s in 0|141) ;; *) exit $s;; '
    "esac; done' ERR\n"
)


def shell_for(commands: Iterable[Any]) -> list[str]:
    """One shell for all, so that its start costs each the same. Only bash can watch a pipeline."""
    if not any(isinstance(each, str) and re.search(r"(?<!\|)\|(?!\|)", each) for each in commands):
        return ["/bin/sh", "-ec"]
    if not (bash := shutil.which("bash")):
        raise InputError("To see a failure inside a pipeline takes bash. Install it.")
    return [bash, "-c"]


def work_of(given: Any, shell: list[str] | None) -> Work:
    """From a function, a command as text, or a list of its words."""
    if callable(given):
        return given
    if isinstance(given, os.PathLike):
        given = [given]
    if isinstance(given, list | tuple) and given:
        return list(map(str, given))
    if not isinstance(given, str) or not given.strip():
        raise InputError(f"Give a command or a function to time, and not {quote(given)}.")
    if shell and shell[0] == "/bin/sh":
        return [*shell, given]
    if shell:  # Before &&, a part that was cut off skips the rest, so there it stays a failure.
        return [*shell, _STRICT + given + ("" if "&&" in given else "\nexit 0")]
    try:
        words = shlex.split(given)
    except ValueError as error:
        raise InputError(f"Cannot split the command {quote(given)} into words: {error}.") from None
    if found := _OPERATOR.search(_QUOTED.sub("", given.strip())):
        raise InputError(
            f"The command {quote(given)} has {quote(found[0])}, which means something only to a "
            f"shell, and commands run without one. Add {option('shell', True)}, or put it in "
            "quotes if it is a part of an argument."
        )
    return words
