import csv
import json
from pathlib import Path

from helpers import INPUTS

TABLE = [INPUTS / "clean.csv", "--arm", "supplier", "--require", "cost <= 1.5"]


def test_simulate_on_each_kind_of_source(cli):
    Path("own.toml").write_text('kind = "bernoulli"\nmeans = [0.1, 0.9]\nrequire = "x1 <= 0.5"')
    for source, arms in ((["dose"], 5), (["own.toml"], 2), (TABLE, 4)):
        done = cli("simulate", *source, "--budget", 100, "--runs", 20, "--json")
        simulations = json.loads(done.stdout)["simulations"]
        assert [each["strategy"] for each in simulations] == ["auto", "uniform", "md-apt", "md-sar"]
        assert simulations[1]["mean_pulls"] == [100 / arms] * arms
    assert "Did you mean 'linear'" in cli("simulate", "liner", status=2).stderr


def test_reproduce_writes_every_experiment(cli):
    tasks = "anger,disgust,fear,joy,sadness,surprise,valence"
    rows = [f"w{at % 3}" + f",{at % 3 / 4 + at / 100}" * 7 for at in range(12)]
    Path("ratings.csv").write_text("\n".join([f"worker,{tasks}", *rows]))
    cli("reproduce", "--runs", 2, "--crowd", "ratings.csv", "-o", "out")
    errors = list(csv.DictReader(Path("out/errors.csv").read_text().splitlines()))
    names = {row["problem"] for row in errors}
    assert {"linear", "dose", "crowd", "crowd-gaussian"} <= names
    assert len(errors) == 8 * len(names) == 80
    assert {path.stem for path in Path("out").glob("*.png")} == names


def test_plan_from_a_pilot(cli):
    made = json.loads(cli("plan", *TABLE, "--json").stdout)
    assert 4 <= made["budget"]["low"] < made["budget"]["typical"] < made["settle_budget"]["typical"]
    assert next(iter(made["shares"])) == "Douglas"
