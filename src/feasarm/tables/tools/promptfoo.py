"""promptfoo, with -o results.json. A candidate is a provider with a prompt."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

from feasarm.tables.tools.tool import PASSED, Entry, File, Record, Tool, counted, dig, flat, has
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
        added = {
            "testIdx": firsts.setdefault(case, result.get("testIdx")),
            PASSED: result["success"],
            "title": _title(result),
            "message": dig(result, "gradingResult", "reason") or result.get("error"),
        }
        yield Entry(
            result | added,
            ("provider", provider.get("label") or provider["id"]),
            _METRICS | dict.fromkeys(flat(result.get("namedScores"), "namedScores."), ""),
            {"prompt": prompt and _brief(prompt)},
            {"promptIdx": result.get("promptIdx")},
            case=case,
            failed=bool(result.get("failureReason") == _ERROR or is_unjudged),
            skipped="were cached" if needs_a_call and dig(result, "response", "cached") else "",
        )


def _account(documents: list[Any], entries: Sequence[Entry], file: File) -> Iterator[str]:
    if file.is_repeated and any(dig(each.fields, "response", "cached") for each in entries):
        yield "some replies came from promptfoo's cache, so give it --no-cache"
    stats = [dig(each, "results", "stats") for each in documents]
    if all(has(each, "successes", "failures") for each in stats):
        stated = sum(x["successes"] + x["failures"] + x.get("errors", 0) for x in stats)
        yield from counted("results", stated, len(entries))
        passes = sum(file.number(each.fields["success"]) == 1 for each in entries)
        yield from counted("successes", sum(each["successes"] for each in stats), passes)


def _brief(text: str) -> str:
    """Two long texts that start alike stay apart."""
    if len(text := " ".join(text.split())) <= 60:
        return text
    return f"{shorten(text, 54)} {hashlib.sha256(text.encode()).hexdigest()[:5]}"


def _title(result: Record) -> str:
    test = result.get("testCase") or {}
    variables = (test.get("vars") or result.get("vars") or {}).items()
    said = ", ".join(f"{key}={x}" for key, x in variables if key[:2] != "__")
    return shorten(" ".join((test.get("description") or said or "test").split()), 60)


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
        _account,
        document=lambda first: _is_result(dig(first, "results", "results", 0) or first),
    )
]
