"""The same tasks on a real Dask scheduler and workers, on loopback."""

import json
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack

import pytest

import fitgate
from fitgate.simulation.runner.cluster import Cluster

distributed = pytest.importorskip("distributed")

SCENARIO = {
    "data": {"generator": "linear", "n": 20},
    "sweep": {"intercept": [0, 1, 2]},
    "replicates": 1200,
    "model": {"subject": "mine.py:fit"},
    "checks": [{"expect": "coef.x", "above": 0}, {"expect": "median(r2)", "above": 0}],
}


@pytest.fixture
def cluster(tmp_path_factory):
    """The address, and the workers' processes. They run in a folder of their own."""
    folder = tmp_path_factory.mktemp("cluster")
    shared = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    shared += ["--scheduler-file", str(folder / "scheduler.json")]

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *arguments, *shared]
        process = running.enter_context(
            subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)
        )
        running.callback(process.kill)
        return process

    with ExitStack() as running:
        start("scheduler", "--port", "0")
        workers = [start("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with distributed.Client(scheduler_file=folder / "scheduler.json", timeout=90) as client:
            client.wait_for_workers(2, timeout=90)
        yield json.loads((folder / "scheduler.json").read_bytes())["address"], workers


def values(report):
    return [(c.id, c.status, c.value, c.interval) for c in report.checks]


def test_a_cluster_gives_the_local_values_though_a_worker_is_killed(project, cluster, monkeypatch):
    address, workers = cluster
    project.write("helper.py", "import numpy as np\nsolve = np.linalg.lstsq")
    project.write(
        "mine.py",
        """
        import numpy as np
        from helper import solve
        def fit(X, y):
            return solve(np.c_[np.ones(len(y)), X], y)[0]
        """,
    )
    local = fitgate.run(SCENARIO)
    killer = threading.Timer(0.3, workers[0].kill)

    connect = Cluster.__enter__

    def connect_without_a_shared_disk(self):
        (project.folder / "mine.py").unlink()
        (project.folder / "helper.py").unlink()
        return connect(self)

    def meddle(share, words):
        if killer.ident is None:
            killer.start()

    monkeypatch.setattr(Cluster, "__enter__", connect_without_a_shared_disk)
    remote = fitgate.run(SCENARIO, cluster=address, progress=meddle)
    assert workers[0].poll() is not None
    assert remote.verdict == "pass"
    assert values(remote) == values(local)


def test_an_unreachable_scheduler_is_a_clear_error():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        with pytest.raises(fitgate.InputError, match="cannot reach a Dask scheduler"):
            fitgate.run(SCENARIO | {"model": "y ~ x"}, cluster=address)
