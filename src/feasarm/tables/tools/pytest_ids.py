"""The node id by which pytest runs one test, which its JUnit XML does not hold."""

import functools
import os
import re
from pathlib import Path


def node_id(classname: str, name: str, folder: Path) -> str | None:
    """None if it cannot be told for sure, since with one wrong id pytest runs nothing."""
    is_changed = re.search(r"#x[0-9A-F]{2}|::|@[^\]]*$", name)  # by the XML, or by xdist's groups
    owner = None if is_changed else _owner(classname, folder.absolute())
    return owner and f"{owner}::{name}"


@functools.lru_cache(maxsize=10_000)
def _owner(classname: str, folder: Path) -> str | None:
    """The dots of `tests.test_a.TestB` stand for folders and then classes, from pytest's root."""
    parts = classname.split(".")
    for root in (folder, *folder.parents):
        for end in range(len(parts), 0, -1):
            if (path := root.joinpath(*parts[: end - 1], f"{parts[end - 1]}.py")).is_file():
                return "::".join([os.path.relpath(path, folder), *parts[end:]])
    return None
