"""A name that starts with an underscore belongs to the module that defines it."""

import ast

from helpers import ROOT

OF_NAMED_TUPLES = {"_asdict", "_fields", "_make", "_replace"}
# These are private in other projects, which have no public way to do the same; and a sheet of
# trials, which is a part of the package `study`, reads its study's store.
ALLOWED = {
    "adapters/inspect_hook.py": {"_reducer"},
    "adapters/marker_repeats.py": {"_initrequest", "_obj", "_report_sections", "_request"},
    "compiled/cache.py": {"_cache", "_cache_file"},
    "study/sheets.py": {"_store"},
    "tables/workbooks.py": {"_worksheet_path"},
}


def foreign_names(source):
    own, used = set(OF_NAMED_TUPLES), set()
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            own.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            own.add(node.id)
        elif isinstance(node, ast.Attribute):
            is_ours = isinstance(node.value, ast.Name) and node.value.id in ("self", "cls")
            (own if is_ours else used).add(node.attr)
        elif isinstance(node, ast.ImportFrom):
            used.update(node.module.split("."), (each.name for each in node.names))
    return {name for name in used - own if name.startswith("_") and not name.endswith("__")}


def test_no_module_uses_another_ones_private_names():
    folder = ROOT / "src" / "feasarm"
    found = {
        path.relative_to(folder).as_posix(): names
        for path in folder.rglob("*.py")
        if (names := foreign_names(path.read_text(encoding="utf-8")))
    }
    assert found == ALLOWED


def test_the_check_sees_attributes_and_imports():
    source = "from a import _b\nclass C:\n    def f(self, d):\n        return self._e, d._e, d._g"
    assert foreign_names(source) == {"_b", "_g"}
