"""Tools whose usual file holds only summaries, and how each writes its single measurements."""

from collections.abc import Collection

_LOCUST = (
    "Locust's CSV files hold only summaries. Write a row for each request from a listener on "
    "events.request"
)
_RUNNING_TOTALS = {"Timestamp", "Total Request Count"}
_ADVICE: list[tuple[set[str], str]] = [
    ({"command", "mean"}, "hyperfine has them as 'times', with --export-json"),
    (
        {"stats.rounds", "stats.mean"},
        "pytest-benchmark has them as 'stats.data', with --benchmark-json or --benchmark-save-data",
    ),
    ({"primaryMetric.score"}, "JMH has them as 'primaryMetric.rawData'"),
    ({"Benchmark", "Mode", "Score"}, "JMH has them as 'primaryMetric.rawData', with -rf json"),
    ({"Statistics.Mean"}, "BenchmarkDotNet has them as 'Statistics.OriginalValues'"),
    (
        {"Method", "Mean"},
        "BenchmarkDotNet has them as 'Statistics.OriginalValues', with --exporters fulljson",
    ),
    (
        {"real_time", "cpu_time"},
        "Google Benchmark writes them with --benchmark_repetitions=30, unless it is told to report "
        "aggregates only",
    ),
    ({"Name", "Request Count"}, _LOCUST),
    (_RUNNING_TOTALS, _LOCUST),
    ({"Label", "# Samples"}, "JMeter writes them with -l results.csv"),
    ({"metrics.http_req_duration.avg"}, "k6 writes them with --out csv=results.csv"),
    ({"metrics.http_req_duration.values.avg"}, "k6 writes them with --out csv=results.csv"),
    ({"lm_eval_version"}, "lm-evaluation-harness writes them with --log_samples"),
]


def advice(names: Collection[str]) -> str:
    """Empty if the names are of no tool that is known."""
    found = [words for signature, words in _ADVICE if signature.issubset(names)]
    return f"A verdict needs the single measurements: {found[0]}." if found else ""


def has_running_totals(names: Collection[str]) -> bool:
    """Such rows look like many measurements, and each repeats those before it."""
    return _RUNNING_TOTALS.issubset(names)
