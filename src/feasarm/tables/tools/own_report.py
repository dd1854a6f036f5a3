"""feasarm's own JSON report, which has verdicts and averages."""

from feasarm.tables.tools.tool import Tool, has, refusing

_WHY = (
    "is a report of feasarm. A verdict needs the single measurements: check the file that it was "
    "made from or, for a study, write them out with feasarm export."
)
TOOLS = [
    Tool("feasarm", refusing(_WHY), None, document=lambda x: has(x, "arms", "decided", "unsettled"))
]
