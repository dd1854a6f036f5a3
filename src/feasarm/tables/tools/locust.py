"""Locust, whose own CSV files hold only summaries."""

from feasarm.tables.tools.tool import Summary, Tool, refusing

_ADVICE = (
    "Locust's CSV files hold only summaries. Write a row for each request from a listener on "
    "events.request"
)
# The rows of its history look like many measurements, and each repeats those before it.
_RUNNING = f"has running totals. A verdict needs the single measurements: {_ADVICE}."
TOOLS = [
    Tool("Locust", refusing(_RUNNING), None, ("Timestamp", "Total Request Count")),
    Summary(("Name", "Request Count"), _ADVICE),
]
