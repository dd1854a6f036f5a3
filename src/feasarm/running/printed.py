"""What a command prints: the end of each stream, and the result in it."""

import json
import os
import re
import select
import threading
from contextlib import suppress
from typing import IO, Any

_QUIET, _MOST_WAITS = 0.05, 100  # seconds without output, and how often to wait for them
# JSON read backwards: a string, in which a quote is followed by its backslash, or a brace.
# It never backtracks, without the possessive repeats that Python before 3.11.5 gets wrong.
_BACKWARDS = re.compile(r'"[^"]*(?:"(?=\\)[^"]*)*"?|[{}]')


class Tail:
    """The last `size` bytes of a stream, read in a thread."""

    def __init__(self, stream: IO[bytes] | None, size: int) -> None:
        assert stream is not None
        self._stream, self._size, self._kept = stream, size, b""
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def text(self) -> str:
        """Once the command has ended. A detached helper may hold the stream open for ever."""
        for _ in range(_MOST_WAITS):
            before, was_drained = self._kept, self._is_drained()
            self._reader.join(_QUIET)
            if not self._reader.is_alive() or (was_drained and self._kept is before):
                break
        return self._kept.decode(errors="replace")

    def _is_drained(self) -> bool:
        with suppress(OSError, ValueError):  # it is closed, or Windows cannot tell
            return not select.select([self._stream], [], [], 0)[0]
        return False

    def _read(self) -> None:
        with self._stream:
            while chunk := os.read(self._stream.fileno(), 1 << 16):
                self._kept = (self._kept + chunk)[-self._size :]


def last_object(output: str) -> dict[str, Any] | None:
    """The JSON object that ends the output. It may span lines, and follow other text."""
    text, depth = output.rstrip(), 0
    if not text.endswith("}"):
        return None
    for token in _BACKWARDS.finditer(text[::-1]):
        depth += (token[0] == "}") - (token[0] == "{")
        if not depth:
            with suppress(ValueError, RecursionError):
                return dict(json.loads(text[-token.end() :]))
            break
    return None
