import shutil
from pathlib import Path
from xml.etree import ElementTree

EXPECTED = {
    "test_rate[0.97]": (None, ""),
    "test_rate[0.4]": ("failure", "Fails its requirements, at 95% confidence, after"),
    "test_rate[0.8]": ("failure", "Not sure after 400 repeats"),
    "test_async": (None, ""),
    "test_async_by_plugin": ("failure", "AssertionError: ran"),
    "test_fresh_self": (None, ""),
    "test_unit_fails": ("failure", "Fails its"),
    "test_values_before_an_assert_are_kept": ("failure", "It breaks cost <= 1"),
    "test_an_assert_is_never_lost": ("failure", "could change"),
    "test_often_raises": ("failure", "could change"),
    "test_broken": ("failure", "KeyError: 'typo'"),
    "test_skips": ("skipped", "no key"),
    "test_no_such_fixture": ("error", "absent"),
    "test_bad_keyword": ("failure", "Did you mean 'budget'"),
    "test_two_markers": ("failure", "It breaks cost <= 1"),
    "test_a_fixture_that_seeds": ("failure", "Fails its"),
    "test_each_repeat_has_its_own_timer": (None, ""),
    "test_plain": (None, ""),
}


def test_marked_tests(shell, tmp_path):
    shutil.copy(Path(__file__).with_name("marked.py"), tmp_path / "test_marked.py")
    shown = shell("pytest -n 1 --junitxml=out.xml || test $? = 1")
    cases = {
        case.get("name"): case for case in ElementTree.parse(tmp_path / "out.xml").iter("testcase")
    }
    assert cases.keys() == EXPECTED.keys()
    for name, (tag, text) in EXPECTED.items():
        found = [each for each in cases[name] if each.tag != "properties"]
        assert [(each.tag, text in each.text) for each in found] == [(tag, True)] * bool(tag), shown
    assert "test_rate[0.97]: meets its requirements, at 95% confidence, after" in shown
    assert "of which 1 raised" in shown
    assert "Warning: 1 failed with: Failed: Timeout" in shown


def test_an_unmarked_run_imports_nothing_heavy(shell, tmp_path):
    (tmp_path / "test_plain.py").write_text(
        "import sys\n"
        "def test_it():\n"
        "    assert 'feasarm.adapters.marker' in sys.modules\n"
        "    assert not {'numpy', 'numba'} & sys.modules.keys()\n"
    )
    assert "1 passed" in shell("PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 pytest -p feasarm")
