"""promptfoo, with -o results.json. A candidate is a provider with a prompt."""

import hashlib
import json
import re
from collections.abc import Iterator
from typing import Any

from feasarm.tables.tools.tool import (
    Entry,
    File,
    Record,
    Tool,
    dig,
    flat,
    has,
)
from feasarm.text import shorten

_METRICS = {"success": "", "score": "", "latencyMs": "ms", "cost": ""}
_NOT_IN_A_CACHE = re.compile(r"latency|cost|tokenUsage", re.IGNORECASE)
_ERROR = 2  # as a failureReason; 1 is a wrong answer


def _read(documents: list[Any], file: File) -> Iterator[Entry]:
    results = [x for each in documents for x in dig(each, "results", "results") or [each]]
    needs_a_call, firsts = any(map(_NOT_IN_A_CACHE.search, file.wanted)), dict[str, Any]()
    for result in results:
        case, provider = _case(result), result["provider"]
        prompt = dig(result, "prompt", "label") or dig(result, "prompt", "display")
        is_unjudged = (
            "failureReason" not in result
            and result.get("error")
            and not result.get("gradingResult")
        )
        yield Entry(
            result | {"testIdx": firsts.setdefault(case, result.get("testIdx"))},
            ("provider", provider.get("label") or provider["id"]),
            _METRICS | dict.fromkeys(flat(result.get("namedScores"), "namedScores."), ""),
            {"prompt": prompt and shorten(" ".join(prompt.split()), 60)},
            identity={"promptIdx": result.get("promptIdx")},
            case=case,
            failed=bool(result.get("failureReason") == _ERROR or is_unjudged),
            skipped="were cached" if needs_a_call and dig(result, "response", "cached") else "",
        )


def _case(result: Record) -> str:
    """--repeat gives each repeat a new testIdx, so a case is known by what it holds."""
    test = result.get("testCase") or {}
    variables = {
        k: x for k, x in (test.get("vars") or result.get("vars") or {}).items() if k[:2] != "__"
    }
    if not (variables or test.get("assert")):
        return str(result.get("testIdx"))
    content = json.dumps([variables, test.get("assert"), test.get("description")], sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()[:12]


def _is_result(value: Any) -> bool:
    return has(value, "success", "testIdx") and has(value.get("provider"), "id")


TOOLS = [
    Tool(
        "promptfoo",
        _read,
        document=lambda first: _is_result(dig(first, "results", "results", 0) or first),
    )
]
