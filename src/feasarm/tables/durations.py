"""Text that is a length of time."""

import re
from decimal import Decimal

_UNITS = {
    "1e-9": "ns nsec nanosecond nanoseconds",
    "1e-6": "us µs μs usec microsecond microseconds",
    "1e-3": "ms msec millisecond milliseconds",
    "1": "s sec secs second seconds",
    "60": "min mins minute minutes",  # a lone m may be metres
    "3600": "h hr hrs hour hours",
    "86400": "d day days",
}
SECONDS = {name: Decimal(size) for size, names in _UNITS.items() for name in names.split()}
_WITH_UNIT = re.compile(rf"([-+0-9.,e ]*[0-9.])\s*({'|'.join(SECONDS)})")
_S = r"(?P<s>[0-9]+(?:\.[0-9]+)?)"
_CLOCKS = [  # as pandas and Python, ISO 8601, and Go or a shell write them
    re.compile(rf"(?:(?P<d>[0-9]+) days?,? )?(?P<h>[0-9]+):(?P<min>[0-5][0-9]):{_S}"),
    re.compile(r"(?P<min>[0-9]+):(?P<s>[0-5][0-9]\.[0-9]+)"),  # as Excel's mm:ss.0
    re.compile(rf"p(?:(?P<d>[0-9]+)d)?t(?:(?P<h>[0-9]+)h)?(?:(?P<min>[0-9]+)m)?(?:{_S}s)?"),
    re.compile(rf"(?:(?P<h>[0-9]+)h ?)?(?P<min>[0-9]+)m(?:in)? ?{_S}s"),
]


def seconds_in(unit: str) -> float:
    """Of a unit such as "ms" or "ns/op"; 0 if it is none of time."""
    return float(SECONDS.get(unit.removesuffix("/op"), 0))


def split_duration(text: str) -> tuple[str, Decimal] | None:
    """Of lower-case text: the number as it is written, and the seconds in its unit."""
    if match := _WITH_UNIT.fullmatch(text):
        return match[1], SECONDS[match[2]]
    for match in filter(None, (pattern.fullmatch(text) for pattern in _CLOCKS)):
        if parts := [Decimal(x) * SECONDS[unit] for unit, x in match.groupdict().items() if x]:
            return "1", sum(parts, Decimal())
    return None
