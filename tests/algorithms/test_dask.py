"""A real scheduler and two worker processes, all on this machine's loopback address."""

import json
import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from distributed import Client

from dashboard.hosting import cluster
from dashboard.intake.datasets import uploaded
from dashboard.lesson import trials
from mlalgos import InputError, LinearRegression, LogisticRegression
from mlalgos.map_reduce import Sharded
from mlalgos.sharded_fit import fit_sharded
from mlalgos.workers import OnDask, WorkerError
from tests.lessons.helpers import LESSONS, ROOT, check_result_or_explanation, settled

pytestmark = pytest.mark.filterwarnings("ignore::mlalgos.ConvergenceWarning")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
LESSON = LESSONS["map_reduce"]
rng = np.random.default_rng(0)
X = rng.normal(size=(4000, 3))
y = (X @ [2, -1, 0.5] + rng.logistic(size=4000) > 1).astype(float)


@contextmanager
def dask_cluster(folder: Path):
    environment = {**os.environ, "PYTHONPATH": str(ROOT), "OPENBLAS_NUM_THREADS": "1"}
    environment["DASK_TEMPORARY_DIRECTORY"] = str(folder)
    card, started = folder / "scheduler.json", []

    def start(*arguments):
        with (folder / f"{len(started)}.log").open("w") as log:
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--scheduler-file", card]
            started.append(subprocess.Popen(command, env=environment, stdout=log, stderr=log))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny")
        deadline = time.monotonic() + 90
        while not (card.exists() and card.read_text().endswith("}")):
            assert time.monotonic() < deadline, (folder / "0.log").read_text()
            time.sleep(0.1)
        address = json.loads(card.read_text())["address"]
        with Client(address, timeout=5, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
            yield SimpleNamespace(client=client, address=address, scheduler=started[0], workers=started[1:])
    finally:
        for process in started:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    with dask_cluster(tmp_path_factory.mktemp("dask")) as running:
        yield running


@pytest.fixture
def files(tmp_path):
    for k, part in enumerate(np.split(np.column_stack([X, y]), [7, 500, 1500])):
        np.save(tmp_path / f"{k}.npy", part)
    return sorted(tmp_path.glob("*.npy"))


@pytest.fixture
def host_names(monkeypatch):
    yield lambda address: monkeypatch.setenv(cluster.VARIABLE, address)
    cluster.look.cache_clear()
    while cluster.CLIENTS:
        cluster.CLIENTS.popitem()[1].close()


@pytest.mark.parametrize("Model", [LinearRegression, LogisticRegression])
def test_dask_gives_one_machine_s_theta_and_reads_each_file_once(dask, files, Model):
    with Sharded(files, dask.client) as data:
        for file in files:
            file.unlink()  # the workers have them now
        model = fit_sharded(Model(solver="gd", lam=2, n_steps=8), data)
    assert np.abs(model.theta_ - Model(solver="gd", lam=2, n_steps=8).fit(X, y).theta_).max() < 1e-10
    pids = {int(shift.worker.split()[-2]) for each in data.rounds for shift in each.shifts}
    assert pids == {worker.pid for worker in dask.workers}
    deadline = time.monotonic() + 10
    while any(dask.client.has_what().values()):
        assert time.monotonic() < deadline, "the shards were not let go"
        time.sleep(0.05)


def test_dask_names_an_unreadable_shard(dask, files):
    files[2].write_bytes(b"not an array")
    with pytest.raises(InputError, match=r"Shard 3 .*2\.npy\) could not be read"), Sharded(files, dask.client):
        pass


def test_the_lesson_uses_the_dask_cluster_that_the_host_names_but_not_for_a_learner_s_file(dask, host_names):
    host_names(dask.address)
    run = check_result_or_explanation(LESSON, settled(LESSON, {"copies": 1, "shards": "unequal"}))
    assert run.result.difference < 1e-10
    assert "Dask cluster" in run.scene.note
    assert set(run.result.bench.quickest) <= {1, 2}  # no measured speed for workers that are not there
    upload = uploaded(("a,b,y\n" + "".join(f"{k},{k % 3},{k * k % 7}\n" for k in range(12))).encode(), "file.csv")
    assert not trials.run(LESSON, settled(LESSON, {"data": "upload"}, upload), upload).result.on_dask


def test_an_unreachable_dask_scheduler_is_explained_soon_and_only_waited_for_once(host_names, monkeypatch):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
    host_names(f"tcp://127.0.0.1:{port}")
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    began = time.monotonic()
    problem = trials.run(LESSON, LESSON.defaults).problem
    assert time.monotonic() - began < 15
    assert "scheduler cannot be reached" in problem
    assert str(port) not in problem
    monkeypatch.setattr(cluster, "connect", lambda _: pytest.fail("it tried again at once"))
    assert trials.run(LESSON, settled(LESSON, {"workers": 2})).problem == problem


def test_dask_survives_losing_one_worker_and_explains_losing_the_rest(tmp_path, files, monkeypatch):
    class Unlucky(Sharded):
        def sums(self, theta, classes=None):
            if len(self.rounds) == 4:
                doomed.workers[0].kill()
            return super().sums(theta, classes)

    with dask_cluster(tmp_path) as doomed, Unlucky(files, doomed.client) as data:
        model = fit_sharded(LogisticRegression(solver="gd", n_steps=10), data)
        assert np.abs(model.theta_ - LogisticRegression(solver="gd", n_steps=10).fit(X, y).theta_).max() < 1e-10
        assert [len({shift.worker for shift in data.rounds[t].shifts}) for t in (0, -1)] == [2, 1]

        monkeypatch.setattr(OnDask, "patience", 0.5)
        doomed.workers[1].kill()
        with pytest.raises(WorkerError, match="Every Dask worker has stopped"):
            data.sums(model.theta_)
        with pytest.raises(WorkerError, match="has no workers"), Sharded(files, doomed.client):
            pass

        doomed.scheduler.kill()
        began = time.monotonic()
        with pytest.raises(WorkerError, match="scheduler cannot be reached"):
            data.sums(model.theta_)
        assert time.monotonic() - began < 30
