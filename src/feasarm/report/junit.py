"""Findings as JUnit XML: a settled arm passes or fails, and any other is skipped.

With a gate, there is a failure exactly when the gate does not pass.
"""

from xml.etree import ElementTree

from feasarm.messages import answers
from feasarm.messages.background import scope
from feasarm.messages.statuses import is_firm, words
from feasarm.records import Findings, Verdict
from feasarm.report.table import quantities
from feasarm.report.views import view_of
from feasarm.text import number, printable


def junit(findings: Findings, gate: str | None = None) -> bytes:
    arms, labels = findings.for_programs().verdicts, quantities(findings)
    outcome = findings.gate(gate) if gate else False
    answer = " ".join((view := view_of(findings)).sentences())
    tags = [_tag(arm, may_fail=not outcome) for arm in arms]
    tags += ["skipped"] * len(view.unjudged)
    if gate:
        tags.append(None if outcome else "failure")
    counts = {
        "name": "feasarm",
        "tests": str(len(tags)),
        "failures": str(tags.count("failure")),
        "errors": "0",
    }
    skipped = str(tags.count("skipped"))  # Jenkins' schema has none on the root.
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, skipped=skipped)
    for arm, tag in zip(arms, tags, strict=False):
        case = ElementTree.SubElement(
            suite, "testcase", classname="feasarm", name=printable(arm.name)
        )
        if tag:
            message = f"{words(arm)[2:]}: {printable(arm.limiting or 'not measured')}"
            ElementTree.SubElement(case, tag, message=message)
        means = (f"{printable(label)} = {number(arm.means[label], 6)}" for label in labels)
        ElementTree.SubElement(case, "system-out").text = ", ".join([f"n = {arm.n}", *means])
    for name, why in view.unjudged.items():
        case = ElementTree.SubElement(suite, "testcase", classname="feasarm", name=printable(name))
        ElementTree.SubElement(case, "skipped", message=why)
    if gate:
        case = ElementTree.SubElement(suite, "testcase", classname="feasarm.gate", name=gate)
        if not outcome:
            message = answers.gate(gate, outcome is False)
            ElementTree.SubElement(case, "failure", message=message).text = answer
    ElementTree.SubElement(suite, "system-out").text = " ".join([answer, *scope(findings)])
    ElementTree.SubElement(suite, "system-err").text = "\n".join(map(printable, findings.warnings))
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n"


def _tag(arm: Verdict, may_fail: bool) -> str | None:
    if is_firm(arm) and arm.feasible:
        return None
    return "failure" if is_firm(arm) and may_fail else "skipped"
