"""Work that must grow no faster than its input."""

import warnings

from figures import fastest, targets

import feasarm as fa


def retrying(trials):
    """An eighth of the first tries fail, and each is retried at once."""
    study = fa.Study(["a", "b"], "x <= 0.5", trials, strategy="uniform", confidence=None)
    tried = set()
    while asked := study.ask(4):
        for trial in asked:
            if trial.seed % 8 == 0 and trial.id not in tried:
                tried.add(trial.id)
                study.fail(trial)
            else:
                study.tell(trial, {"x": trial.seed % 2 > 0})
        study.retry()


def _sliced(items):
    """One slice soon passes, and the other is on its bound."""
    listed = {at: {"kind": "close" if at % 2 else "easy"} for at in range(items)}
    return {"arms": ["a"], "require": "ok >= 0.5 for each kind", "items": listed}


def _measure(trial):
    return {"ok": trial.item % 4 != 1}


def one_arm(items):
    study = fa.Study(**_sliced(items))
    while asked := study.ask(8, arm="a"):
        for trial in asked:
            study.tell(trial, _measure(trial))


def per_call(items):
    with warnings.catch_warnings(action="ignore", category=fa.FeasarmWarning):
        fa.identify(lambda trials: list(map(_measure, trials)), **_sliced(items), per_call=8)


def starting(slices):
    require = [f"x{at} <= 1 for each kind" for at in range(25)]
    fa.Study(["a", "b"], require, items={at: {"kind": at % slices} for at in range(2000)}).ask()


CASES = [
    ("Retrying as one goes, 10,000 trials", retrying, 10_000),
    ("`ask(arm=)` with slices, 20,000 items", one_arm, 20_000),
    ("`per_call` with slices, 20,000 items", per_call, 20_000),
    ("Starting with 25 requirements on 200 slices", starting, 200),
]


def measure():
    rows = []
    for words, case, size in CASES:
        small, large = fastest(
            lambda c=case, n=size: c(n // 10), lambda c=case, n=size: c(n), repeats=3
        )
        figure = f"{large / small:.1f} ({large:.2f} s)"
        rows.append([f"{words}, over a tenth of that", figure, 15, large <= 15 * small])
    return targets(*rows)


if __name__ == "__main__":
    print(measure())
