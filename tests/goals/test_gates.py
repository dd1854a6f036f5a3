"""What each gate makes of a verdict on every arm."""

import pytest
from helpers import check

SIDES = {"meets": [True] * 80, "fails": [False] * 80, "open": [True, False]}


@pytest.mark.parametrize(
    ("arms", "every", "some"),
    [
        (["meets"], 0, 0),
        (["fails"], 3, 3),
        (["open"], 4, 4),
        (["meets", "fails"], 3, 0),
        (["meets", "open"], 4, 0),
        (["fails", "open"], 3, 4),
        (["meets", "fails", "open"], 3, 0),
    ],
)
def test_a_gate_is_sure_only_if_no_open_arm_could_change_it(cli, tmp_path, arms, every, some):
    rows = (f"{arm},{x}\n" for arm in arms for x in SIDES[arm])
    (tmp_path / "t.csv").write_text("arm,x\n" + "".join(rows))
    asked = ["check", "t.csv", "--arm", "arm", "--require", "x >= 50%"]
    for goal in ([], ["--find", "all"]):
        cli(*asked, *goal, "--gate", "all", status=every)
        cli(*asked, *goal, "--gate", "any", status=some)
    result = check("x >= 50%", **{arm: SIDES[arm] for arm in arms})
    assert (result.passes("all"), result.passes("any")) == (every == 0, some == 0)
