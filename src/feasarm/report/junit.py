"""Findings as JUnit XML: a settled arm passes or fails, and a doubtful or other one is skipped."""

from xml.etree import ElementTree

from feasarm.records import Findings
from feasarm.report.gates import is_firm
from feasarm.report.summary import answer, scope, standing
from feasarm.report.table import quantities
from feasarm.text import number, printable


def junit(findings: Findings) -> bytes:
    arms, labels = findings.verdicts, quantities(findings)
    counts = {
        "name": "feasarm",
        "tests": str(len(arms)),
        "failures": str(sum(is_firm(arm) and not arm.feasible for arm in arms)),
        "errors": "0",
    }
    skipped = str(sum(not is_firm(arm) for arm in arms))  # Jenkins' schema has none on the root
    root = ElementTree.Element("testsuites", counts)
    suite = ElementTree.SubElement(root, "testsuite", counts, skipped=skipped)
    for arm in arms:
        case = ElementTree.SubElement(
            suite, "testcase", classname="feasarm", name=printable(arm.name)
        )
        if not (is_firm(arm) and arm.feasible):
            words = standing(arm).words + " (doubtful)" * arm.doubtful
            message = f"{words}: {printable(arm.limiting or 'not measured')}"
            ElementTree.SubElement(case, "failure" if is_firm(arm) else "skipped", message=message)
        means = (f"{printable(label)} = {number(arm.means[label], 6)}" for label in labels)
        ElementTree.SubElement(case, "system-out").text = ", ".join([f"n = {arm.n}", *means])
    ElementTree.SubElement(suite, "system-out").text = f"{answer(findings)} {scope(findings)}"
    ElementTree.SubElement(suite, "system-err").text = "\n".join(map(printable, findings.warnings))
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True) + b"\n"
