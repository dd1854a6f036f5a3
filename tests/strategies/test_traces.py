"""Each of the paper's rules, worked by hand. The region is x <= 0, so a gap is |sample mean|."""

from helpers import drive

import feasarm as fa


def trace(strategy, budget, tolerance=0.0, **arms):
    """The arms chosen, when each gives its listed values and then repeats the last."""
    study = fa.Study(
        list(arms), "x <= 0", budget, strategy=strategy, confidence=None, tolerance=tolerance
    )

    def measure(trial):
        values = arms[trial.arm]
        return values.pop(0) if len(values) > 1 else values[0]

    return "".join(trial.arm for trial in drive(study, measure))


def test_uniform():
    assert trace("uniform", 8, a=[9], b=[0.1], c=[-3]) == "abcabcab"


def test_md_apt():
    # g·sqrt(n):  a      b      c
    #             1      0.6    2     b, whose mean becomes -0.65
    #             1      0.919  2     b, mean -0.7
    #             1      1.212  2     a, mean 2
    #             2.83   1.212  2     b, mean -1.1
    #             2.83   2.2    2     c
    assert trace("md-apt", 8, a=[1, 3], b=[-0.6, -0.7, -0.8, -2.3], c=[2]) == "abc" + "bbabc"


def test_md_apt_adds_the_tolerance_to_each_gap():
    # a's index is 0.1·sqrt(n) without it, below b's 0.5 until n = 25.
    assert trace("md-apt", 6, a=[0.1], b=[0.5]) == "ab" + "aaaa"
    # With it: 1.1 < 1.5; 1.556 > 1.5; 1.556 < 2.12; 1.905 < 2.12.
    assert trace("md-apt", 6, tolerance=1, a=[0.1], b=[0.5]) == "ab" + "abaa"


def test_md_ucbe():
    # g - sqrt(4/n):  a       b       c
    #                 -1      -1.5    0     b
    #                 -1      -0.914  0     a
    #                 -0.414  -0.914  0     b, b, b: then -0.655, -0.5, -0.394
    #                 -0.414  -0.394  0     a
    assert trace("md-ucbe:a=4", 9, a=[1], b=[-0.5], c=[2]) == "abc" + "babbba"


def test_md_ucbe_takes_a_from_the_hardness():
    # a = (25/36)(9 - 3) / H is 4 at H = 25/24.
    assert trace(fa.MDUCBE(hardness=25 / 24), 9, a=[1], b=[-0.5], c=[2]) == "abc" + "babbba"


def test_md_sar():
    # logbar(3) = 4/3 and T - K = 12, so n_1 = ceil(9/3) = 3 and n_2 = ceil(9/2) = 5.
    # After three each, b's mean of -2 is the furthest from 0, though its first value was nearest.
    assert trace("md-sar", 15, a=[1], b=[0.1, -3, -3.1], c=[-0.5]) == "abc" * 3 + "ac" * 2


def test_md_sar_waits_for_the_end_of_a_phase():
    study = fa.Study(list("abc"), "x <= 0", 15, strategy="md-sar", confidence=None)
    *early, late = study.ask(15)
    assert len(early) == 8
    for trial in early:
        study.tell(trial, {"a": 1, "b": 2, "c": 0}[trial.arm])
    assert (study.ask(1), study.done) == ([], False)
    study.tell(late, 30)
    assert [trial.arm for trial in study.ask(15)] == list("abab")


def test_the_oracle_pulls_in_proportion_to_the_inverse_squared_gap():
    problem = fa.Problem.gaussian([1, -0.5, 0.25], require="x1 <= 0")
    assert fa.simulate(problem, "oracle", budget=210, runs=1).mean_pulls.tolist() == [10, 40, 160]
