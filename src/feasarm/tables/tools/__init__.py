"""The tools whose files are recognised. Each module's `TOOLS` lists its kinds of file."""

import importlib
from collections.abc import Collection

from feasarm.tables.tools.tool import Summary, Tool

MODULES = (
    "asv",
    "benchmarkdotnet",
    "criterion",
    "go",
    "google_benchmark",
    "helm",
    "hyperfine",
    "inspect_ai",
    "jmeter",
    "jmh",
    "junit",
    "k6",
    "lm_eval",
    "locust",
    "mlflow",
    "netlogo",
    "optuna",
    "own_report",
    "promptfoo",
    "pyperf",
    "pytest_benchmark",
    "scikit_learn",
    "vllm",
)
_KINDS = [each for name in MODULES for each in importlib.import_module(f"{__name__}.{name}").TOOLS]
TOOLS: list[Tool] = [each for each in _KINDS if isinstance(each, Tool)]
_SUMMARIES: list[Summary] = [each for each in _KINDS if isinstance(each, Summary)]


def advice(names: Collection[str]) -> str:
    """For a file of summaries with these columns. It is empty if they are of no known tool."""
    found = [each.advice for each in _SUMMARIES if set(each.columns).issubset(names)]
    return f"A verdict needs the single measurements: {found[0]}." if found else ""
