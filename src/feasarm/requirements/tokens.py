"""The words of the requirement language."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from feasarm.errors import RequirementError
from feasarm.text import printable, quote

_NUMBER = re.compile(r"([0-9]+(?:_[0-9]{3})*(?:\.[0-9]*)?|\.[0-9]+)(?:[eE]([+-]?[0-9]{1,4}))?")
_PERCENT = re.compile(r"\s*%")
_UNITS = {
    "ns": "1e-9",
    "us": "1e-6",
    "µs": "1e-6",
    "μs": "1e-6",
    "ms": "1e-3",
    "s": "1",
    "min": "60",
    "h": "3600",
}
_UNIT = re.compile(rf"\s*({'|'.join(_UNITS)})(?![\w.@])")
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
    # "number", "percent", "time", "name", "quoted", "text", "end", or a symbol's plain spelling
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
    """The tokens of one requirement, closed by an "end".

    A word such as 24h is a length of time if it follows a comparison, and else a name.
    """
    at, has_compared = 0, False
    while at < len(source):
        if source[at].isspace():
            at += 1
        else:
            yield (token := (has_compared and _time(source, at)) or _read(source, at))
            at, has_compared = token.stop, has_compared or token.kind in ("<=", ">=")
    yield Token("end", "", len(source), len(source))


def _time(source: str, at: int) -> Token | None:
    if not ((number := _NUMBER.match(source, at)) and (unit := _UNIT.match(source, number.end()))):
        return None
    seconds = float(Decimal(number[0]) * Decimal(_UNITS[unit[1]]))
    return Token("time", source[at : unit.end()], at, unit.end(), seconds)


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
    if source[at] == "," and (call := re.search(r"([^\W\d]\w*)\s*\([^()]*$", source[:at])):
        hint = (
            f"feasarm cannot work out {call[1]}(...) from several values. Work it out in your "
            "measurement, as for each batch, and report it as a metric of its own."
        )
        raise error_at(source, call.start(), at + 1, hint)
    for spelling, hint in _HINTS.items():
        if source.startswith(spelling, at):
            raise error_at(source, at, at + len(spelling), hint)
    for spelling, symbol in _SYMBOLS.items():
        if source.startswith(spelling, at):
            return Token(symbol, spelling, at, at + len(spelling))
    hint = f"{quote(source[at])} has no meaning here. If it is part of a name, use `backticks`."
    raise error_at(source, at, at + 1, hint)
