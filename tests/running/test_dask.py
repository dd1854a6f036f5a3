import os
import signal
import threading
import time

import pytest
from distributed import Client, Future, LocalCluster, get_worker

import feasarm as fa


@pytest.fixture(scope="module")
def client():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    settings = {"n_workers": 2, "threads_per_worker": 1, "silence_logs": 50}
    with LocalCluster(**local, **settings) as cluster, Client(cluster) as connected:
        yield connected


def test_simulate_gives_what_threads_give(client):
    problem = fa.Problem.gaussian([0.1, -0.1, 1], require="x1 <= 0")
    here, there = (fa.simulate(problem, budget=900, runs=400, executor=e) for e in (None, client))
    assert here.to_dict() == there.to_dict()


def test_identify_survives_a_worker_killed_in_mid_run(client, tmp_path):
    mark = tmp_path / "killed"

    def measure(trial):
        if trial.id == 15 and not mark.exists():
            mark.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        return {"x": trial.seed}

    path = tmp_path / "study.db"
    result = fa.identify(measure, ["a", "b"], "x <= 0", 50, executor=client, storage=path)
    assert int(mark.read_text()) != os.getpid()
    rows = fa.Study.open(path).export()
    assert [row["x"] for row in rows] == [row["seed"] for row in rows]
    assert result.spent == len(rows) == 50


def test_a_cluster_that_starts_empty_is_used_as_it_grows():
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    with (
        LocalCluster(**local, processes=False, n_workers=0, threads_per_worker=4) as cluster,
        Client(cluster) as c,
    ):
        threading.Timer(0.3, cluster.scale, [1]).start()

        def measure(_):
            time.sleep(0.1)
            return {"busy": len(get_worker().state.executing)}

        result = fa.identify(measure, ["a"], "busy >= 0", 30, executor=c, confidence=None)
    assert result["a"].means["busy"] > 1.5


def test_a_cancelled_trial_is_released_and_not_blamed_on_its_arm(client):
    def measure(trial):
        time.sleep(1.5 * (trial.id == 0))
        return {"x": trial.seed}

    def cancel():
        client.cancel([Future(key, client) for key in list(client.futures)])

    threading.Timer(0.7, cancel).start()
    arm = fa.identify(measure, ["a"], "x <= 0", 3, executor=client, workers=1)["a"]
    assert (arm.n, arm.failures, arm.released) == (3, 0, 1)


def test_a_round_of_all_arms_is_one_call(client):
    def measure(trials):
        return [{"ok": len({trial.seed for trial in trials}) == 1} for _ in trials]

    result = fa.identify(measure, ["a", "b"], "ok >= 50%", 40, together=True, executor=client)
    assert result.passes("all")
