"""Users' text and numbers as they appear in messages."""

import difflib
import math
import re
import sys
from collections.abc import Collection, Iterable

# Control characters, line separators, direction overrides, and what UTF-8 or XML cannot hold.
_UNSAFE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_PLAIN_SIGNS = {
    "✓": "+",
    "✗": "x",
    "─": "-",
    "–": "-",
    "…": "~",
    "∞": "inf",
    "±": "+-",
    "“": '"',
    "”": '"',
}


def printable(text: str) -> str:
    """The text on one line, with whatever a terminal would obey spelt out as an escape."""
    return _UNSAFE.sub(lambda match: ascii(match.group())[1:-1], text)


def for_stdout(text: str) -> str:
    """With plain signs for any that standard output cannot encode, as in Windows' cp1252."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    lacking = {ord(a): b for a, b in _PLAIN_SIGNS.items() if not a.encode(encoding, "ignore")}
    return text.translate(lacking).encode(encoding, "backslashreplace").decode(encoding)


def shorten(text: str, width: int) -> str:
    """At most `width` characters. The middle goes, since names often differ at their ends."""
    if len(text) <= width:
        return text
    tail = (width - 1) // 2
    return f"{text[: width - 1 - tail]}…{text[-tail:]}"


def quote(value: object) -> str:
    """A value as an error message shows it."""
    if isinstance(value, int) and value.bit_length() > 256:
        return "a huge number"
    return shorten(printable(repr(str(value) if isinstance(value, str) else value)), 100)


def listing(names: Iterable[str], most: int = 8, last: str = "and") -> str:
    """As in "a, b and c", or "a, b and 7 more"."""
    shown = [shorten(printable(name), 80) for name in names]
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} more"]
    comma = "; " if any("," in name for name in shown[:-1]) else ", "
    return f" {last} ".join([comma.join(shown[:-1]), shown[-1]] if len(shown) > 1 else shown)


def suggest(name: str, known: Iterable[str], most: int = 1) -> str:
    """A sentence that offers the nearest known name, or else lists them."""
    by_fold = {candidate.casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.casefold()[:200], by_fold, n=most)
    if nearest:
        return f"Did you mean {' or '.join(quote(by_fold[each]) for each in nearest)}?"
    return f"Choose from {listing(by_fold.values(), 12)}." if by_fold else "There are none."


def plural(count: float, noun: str) -> str:
    """As in "1 arm" and "1,200 arms"."""
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def round_limits(means: Collection[float]) -> tuple[float, float]:
    """For an example of a range: round ends that hold all of these with room to spare."""
    most = 10 ** math.ceil(math.log10(max(3 * max(map(abs, means)), 1)))
    return -most if min(means) < 0 else 0, most


def percent(share: float) -> str:
    return f"{100 * share:.10g}%"


def number(value: float | None, digits: int = 4) -> str:
    """A number to `digits` significant figures, or to the unit if it is larger than that."""
    if value is None or math.isnan(value):
        return "–"
    if math.isinf(value):
        return "∞" if value > 0 else "-∞"
    if min(1000, 10**digits - 0.5) <= abs(value) < 1e15:
        text = f"{value:,.{max(0, digits - 1 - int(math.log10(abs(value))))}f}"
        return text.rstrip("0").rstrip(".") if "." in text else text
    return f"{value + 0.0:.{digits}g}"
