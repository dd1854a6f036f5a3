"""The words of the requirement language."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass

from feasarm.errors import RequirementError
from feasarm.text import printable, quote

_NUMBER = re.compile(r"([0-9]+(?:_[0-9]{3})*(?:\.[0-9]*)?|\.[0-9]+)(?:[eE]([+-]?[0-9]{1,4}))?")
_PERCENT = re.compile(r"\s*%")
_SYMBOLS = {
    "+/-": "±", "+-": "±", "±": "±", "<=": "<=", "≤": "<=", "<": "<=", ">=": ">=", "≥": ">=",
    ">": ">=", "+": "+", "-": "-", "−": "-", "*": "*", "×": "*", "·": "*", "/": "/", "(": "(",
    ")": ")", "==": "=", "=": "=",
}  # fmt: skip
_QUOTES = {"'": "'", '"': '"', "‘": "’", "“": "”"}
_HINTS = {
    "=<": "Write '<='.",
    "=>": "Write '>='.",
    "!=": "Only upper and lower bounds can be required.",
    ",": "Write numbers as 1000.5, and give each requirement by itself.",
    "&": "Give each requirement by itself; all of them must hold.",
    "$": "Write numbers without units, and put unusual names in `backticks`.",
}


@dataclass(frozen=True)
class Token:
    # "number", "percent", "name", "quoted", "text", "end", or a symbol in its plain spelling
    kind: str
    text: str
    start: int
    stop: int
    value: float = 0.0


def error_at(source: str, start: int, stop: int, message: str) -> RequirementError:
    """An error that shows the requirement with a mark under source[start:stop]."""
    before = printable(source[:start])[-60:]
    marked = printable(source[start:stop])[:60]
    line = before + marked + printable(source[stop:])[:30]
    marks = " " * len(before) + "^" * max(1, len(marked))
    return RequirementError(f"Cannot read this requirement. {message}\n  {line}\n  {marks}")


def _in_name(character: str) -> bool:
    return character in "_.@" or unicodedata.category(character)[0] in "LMN"


def is_bare_name(name: str) -> bool:
    """Whether the name can be written without backticks."""
    return all(map(_in_name, name)) and not _NUMBER.fullmatch(name)


def tokenize(source: str) -> Iterator[Token]:
    """The tokens of one requirement, closed by an "end"."""
    at = 0
    while at < len(source):
        if source[at].isspace():
            at += 1
        else:
            yield (token := _read(source, at))
            at = token.stop
    yield Token("end", "", len(source), len(source))


def _read(source: str, at: int) -> Token:
    number = _NUMBER.match(source, at)
    if number and not (number.end() < len(source) and _in_name(source[number.end()])):
        percent = _PERCENT.match(source, number.end())
        # Shifting the exponent makes 7% the same float as 0.07, which 7 / 100 need not be.
        value = float(f"{number[1]}e{int(number[2] or 0) - (2 if percent else 0)}")
        stop = (percent or number).end()
        return Token("percent" if percent else "number", source[at:stop], at, stop, value)
    if source[at] == "`":
        close = source.find("`", at + 1)
        if close < 0 or not source[at + 1 : close].strip():
            raise error_at(source, at, at + 1, "Put a name between two backticks.")
        return Token("quoted", source[at + 1 : close], at, close + 1)
    if _in_name(source[at]):
        stop = next((i for i in range(at, len(source)) if not _in_name(source[i])), len(source))
        if not source[at:stop].strip("0123456789._"):
            raise error_at(source, at, stop, "This is not a number. Write it as 1000.5 or 1e-3.")
        return Token("name", source[at:stop], at, stop)
    if source[at] in _QUOTES:
        close = source.find(_QUOTES[source[at]], at + 1)
        if close < 0:
            raise error_at(source, at, at + 1, "Close this quote, or put the name in `backticks`.")
        return Token("text", source[at + 1 : close], at, close + 1)
    for spelling, hint in _HINTS.items():
        if source.startswith(spelling, at):
            raise error_at(source, at, at + len(spelling), hint)
    for spelling, symbol in _SYMBOLS.items():
        if source.startswith(spelling, at):
            return Token(symbol, spelling, at, at + len(spelling))
    hint = f"{quote(source[at])} has no meaning here. If it is part of a name, use `backticks`."
    raise error_at(source, at, at + 1, hint)
