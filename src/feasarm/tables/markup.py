"""XML, of which only known tools' files are read."""

from contextlib import suppress
from xml.etree import ElementTree
from xml.parsers import expat

from feasarm.errors import TableError


class _RootError(Exception):
    """It ends the look at a file's start, and has the root's tag."""


def root_tag(name: str, content: str | bytes) -> str:
    """Empty if it is no XML. An entity can blow a small file up, so its declaration is refused."""

    def refuse(*_: object) -> None:
        raise TableError(
            f"{name} declares an XML entity, which no file of results needs. Remove it."
        )

    def stop(tag: str, _: object) -> None:
        raise _RootError(tag)

    parser = expat.ParserCreate()
    parser.EntityDeclHandler, parser.StartElementHandler = refuse, stop
    try:
        with suppress(expat.ExpatError, LookupError):
            parser.Parse(content, True)
    except _RootError as root:
        return str(root)
    return ""


def parse_xml(name: str, content: str | bytes, tool: str) -> ElementTree.Element:
    """`root_tag` must have passed it."""
    try:
        return ElementTree.fromstring(content)
    except ElementTree.ParseError as error:
        raise TableError(
            f"{name} starts as a file of {tool}, but is not valid XML ({error}). If the run was "
            "cut short, run it again."
        ) from None
