"""The text that `go test -bench` prints. Each line is one measurement, so give -count."""

import re
from collections.abc import Iterator

from feasarm.tables.tools.tool import (
    IN_A_PROCESS,
    LINE,
    Entry,
    File,
    Record,
    Tool,
)

_RESULT = re.compile(r"\s*Benchmark(\S*)\s+\d+((?:[ \t]+[-+.,0-9eE]+ \S+)+)\s*$")
_ENDED = re.compile(r"--- (FAIL|SKIP): Benchmark(\S*)")
_SETTING = re.compile(r"(pkg|goos|goarch|cpu): (.*)")


def _read(text: str, file: File) -> Iterator[Entry]:
    settings: Record = {}
    for at, line in enumerate(text.splitlines(), 1):
        if found := _SETTING.fullmatch(line.strip()):
            settings = settings | {found[1]: found[2]}
        elif found := _RESULT.match(line):
            words = found[2].split()
            values = dict(zip(words[1::2], map(file.number, words[::2]), strict=True))
            fields = {LINE: at, "name": found[1], **settings, **values}
            yield Entry(
                fields, ("name", found[1]), dict.fromkeys(values, ""), settings, failed=False
            )
        elif (found := _ENDED.search(line)) and f"Benchmark{found[2]}/" not in text:
            fields, has_failed = {LINE: at, "name": found[2], **settings}, found[1] == "FAIL"
            yield Entry(
                fields,
                ("name", found[2]),
                {},
                settings,
                failed=has_failed,
                skipped="" if has_failed else "were skipped",
            )


TOOLS = [
    Tool(
        "go test -bench",
        _read,
        text=lambda text: any(map(_RESULT.match, text.splitlines())),
        timing=IN_A_PROCESS,
    )
]
