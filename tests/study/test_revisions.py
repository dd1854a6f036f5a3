"""A stored study is not resumed on something else."""

import functools
import shutil
from contextlib import ExitStack

import pytest
from helpers import ROOT, drive

import feasarm as fa
from feasarm.running.fingerprints import NamedFiles, of_function

pytestmark = pytest.mark.filterwarnings("ignore::feasarm.FeasarmWarning")


@pytest.fixture
def settings(tmp_path):
    return {"arms": ["a"], "require": "x >= 0.5", "budget": 99, "storage": tmp_path / "s.db"}


@pytest.mark.parametrize(("first", "second"), [("a1", "b2"), ("a1", None), (None, "b2")])
def test_another_revision_is_refused_once_there_are_results(settings, first, second):
    fa.Study(**settings, revision=second).close()
    drive(fa.Study(**settings, revision=first), lambda trial: True, most=2)
    with pytest.raises(fa.InputError, match=r"the revision was .*new file.*keep_results"):
        fa.Study(**settings, revision=second)
    assert fa.Study(**settings, revision=first).result().to_dict()["keep_results"] == []
    kept = fa.Study(**settings, revision=second, keep_results=True).result()
    assert (kept.spent, kept.to_dict()["revision"]) == (2, second)
    assert "Earlier results were kept, as you asked, although the revision" in str(kept)


def test_an_empty_revision_is_refused(settings):
    with pytest.raises(fa.InputError, match="revision must be text"):
        fa.Study(**settings, revision="")


def test_a_study_of_an_earlier_release_adopts_the_first_that_it_sees(tmp_path):
    path = shutil.copy(ROOT / "tests" / "storage" / "fixtures" / "format-2-find.db", tmp_path)
    keywords = fa.Study.open(path)._store.ledger.spec.keywords()
    keywords = {
        k: x
        for k, x in keywords.items()
        if k in ("arms", "require", "budget", "find", "seed", "strategy", "items")
    }
    assert fa.Study(**keywords, storage=path, revision="a1").result().to_dict()["revision"] == "a1"
    with pytest.raises(fa.InputError, match="was 'a1'"):
        fa.Study(**keywords, storage=path, revision="b2")


def defined(source, tmp_path=None):
    name = "<none>"
    if tmp_path:
        (name := tmp_path / f"m{len(list(tmp_path.iterdir()))}.py").write_text(source)
    exec(compile(source, str(name), "exec"), found := {})
    return of_function(found["f"])


@pytest.mark.parametrize("has_source", [True, False])
@pytest.mark.parametrize(
    "source",
    [
        "def f(t):\n    return t in {{'a', 'b'}} or {0}",
        "f = lambda t: {0}",
        "import functools\ndef g(t, u):\n    return {0}\nf = functools.partial(g, 1)",
        "class F:\n    def __call__(self, t):\n        return {0}\nf = F()",
    ],
)
def test_a_functions_code_counts_and_its_comments_do_not(source, has_source, tmp_path):
    seen = functools.partial(defined, tmp_path=tmp_path if has_source else None)
    assert (
        seen(source.format(1)) == seen("\n" + source.format("1  # why")) != seen(source.format(2))
    )


def test_one_edit_under_many_running_trials_is_not_taken_for_their_output(tmp_path):
    (script := tmp_path / "m.sh").write_text("old")
    files = NamedFiles(tmp_path, ["m.sh"], None)
    before = files.seen()
    with ExitStack() as running:
        for _ in range(8):
            running.enter_context(files.watching(["m.sh"]))
        script.write_text("edited")
    assert files.edited() == ["m.sh"]
    assert files.seen()["the file 'm.sh'"] not in (None, *before.values())
