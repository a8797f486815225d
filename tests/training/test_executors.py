"""Results must be the same, bit for bit, wherever and in whatever pieces the runs are trained."""

import multiprocessing
import os
import pickle
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor

import numpy as np
import pytest

from thetagate.logic import CircuitError
from thetagate.training import cluster as cluster_module
from thetagate.training import retrain, trainer
from thetagate.training.cluster import cluster
from thetagate.training.kernels import epochs as kernel
from thetagate.training.runs import Interrupted

pytestmark = pytest.mark.slow


def train(**options):
    options = {"wiring": "same", "runs": 600, "epochs": 400} | options
    return retrain("full_adder", **options).results[0].each


def assert_same(a, b):
    for name, ours, theirs in zip(a._fields, a, b, strict=True):
        np.testing.assert_array_equal(ours, theirs, name, strict=True)


@pytest.fixture(scope="module")
def local():
    runs = train()
    assert 0 < runs.solved.sum() < 600
    return runs


@pytest.fixture
def short_calls(monkeypatch):
    monkeypatch.setattr(trainer, "_LOCAL_WORK", 2**15)
    monkeypatch.setattr(trainer, "_EXECUTOR_WORK", 2**17)


class Forgetful(Executor):
    """Makes every call twice, on arguments that arrive read-only."""

    _max_workers = 1

    def submit(self, function, /, *arguments):
        buffers, future = [], Future()
        message = pickle.dumps(arguments, protocol=5, buffer_callback=buffers.append)
        arguments = pickle.loads(message, buffers=[bytes(buffer) for buffer in buffers])
        function(*arguments)
        future.set_result(function(*arguments))
        return future


@pytest.mark.parametrize("workers", [1, 3, 100])
def test_thread_pools(local, short_calls, workers):
    with ThreadPoolExecutor(workers) as pool:
        assert_same(train(executor=pool), local)


def test_a_process_pool(local):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        assert_same(train(executor=pool), local)


def test_calls_may_be_repeated_and_compile_nothing_new(local, short_calls):
    compiled = len(kernel._advance.versions)
    assert_same(train(executor=Forgetful()), local)
    assert len(kernel._advance.versions) == compiled


def test_a_result_that_dask_garbles_is_worked_out_again(local):
    class Garbling(Executor):
        def submit(self, *_):
            (future := Future()).set_exception(ValueError("too many values to unpack"))
            return future

    assert_same(train(executor=Garbling()), local)


def test_training_from_threads(local):
    with ThreadPoolExecutor(3) as pool:
        for runs in pool.map(lambda _: train(), range(3)):
            assert_same(runs, local)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="this system cannot fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_training_after_a_fork(local):
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert_same(pool.apply_async(train).get(timeout=60), local)


def trainer_of(**options):
    result = retrain("full_adder", wiring="same", **options).results[0]
    return trainer.Trainer(result.network, result.examples, result.settings)


@pytest.mark.parametrize("executor", [None, Forgetful()])
def test_ctrl_c_keeps_the_first_runs_whether_they_solved_or_not(local, short_calls, executor):
    def progress(share):
        if share > 0.6:
            signal.raise_signal(signal.SIGINT)

    with pytest.raises(Interrupted, match="runs finished") as stopped:
        trainer_of(runs=600, epochs=400).train(progress, executor)
    runs = pickle.loads(pickle.dumps(stopped.value)).runs
    assert 0 < runs.solved.sum() < len(runs.numbers) < 600
    assert_same(runs, train(runs=len(runs.numbers)))


def test_ctrl_c_before_any_run_has_finished(short_calls):
    with pytest.raises(Interrupted) as stopped:
        trainer_of(runs=2, epochs=9000, tolerance=0).train(
            lambda _: signal.raise_signal(signal.SIGINT)
        )
    runs = stopped.value.runs
    assert len(runs.numbers) == len(runs.parameters) == len(runs.curves) == 0


def test_progress_rises_to_one(short_calls):
    shares = []
    trainer_of(runs=100, epochs=400).train(shares.append)
    assert len(shares) > 5
    assert shares == sorted(shares)
    assert shares[-1] == 1


def start(workers, processes=True):
    distributed = pytest.importorskip("distributed")
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=processes,
        protocol="tcp",
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        worker_dashboard_address=None,
    )


@pytest.fixture(scope="module")
def workers():
    with start(2) as running, running.get_client() as client:
        yield client


def test_a_dask_cluster(local, workers):
    with cluster(workers.scheduler.address) as executor:
        assert_same(train(executor=executor), local)
    assert_same(train(executor=workers.get_executor()), local)


@pytest.mark.parametrize("job", ["xnor --runs 300", "toggle --runs 6 --epochs 200"])
def test_the_command_prints_the_same_on_a_cluster(cli, workers, job):
    command = f"retrain {job} --format json"
    assert cli(f"{command} --scheduler {workers.scheduler.address}") == cli(command)


def test_workers_that_lack_thetagate(workers):
    def hide():
        sys.hidden, sys.modules["thetagate"] = sys.modules.get("thetagate"), None

    def restore():
        del sys.modules["thetagate"]
        sys.modules.update({"thetagate": sys.hidden} if sys.hidden else {})

    first = min(workers.nthreads())
    workers.run(hide, workers=[first])
    try:
        with pytest.raises(CircuitError, match=f"missing on worker {first}; install"):
            cluster(workers.scheduler.address).__enter__()
    finally:
        workers.run(restore, workers=[first])


def test_a_worker_is_lost_midway(local, workers, short_calls):
    victims, lost = list(workers.run(os.getpid).values())[:1], []

    def progress(share):
        if victims and share > 0.2:
            os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))
            lost.append(share)

    with cluster(workers.scheduler.address) as executor:
        assert_same(train(executor=executor, progress=progress), local)
    assert lost[0] < 0.5


def test_a_job_that_has_lost_its_last_worker_says_so(local, short_calls, monkeypatch, caplog):
    monkeypatch.setattr(cluster_module, "_BETWEEN_COUNTS", 0.05)
    caplog.set_level("INFO", "thetagate")

    def await_notice(text):
        for _ in range(1200):
            if text in caplog.text:
                return
            time.sleep(0.05)
        pytest.fail(f"no notice says {text!r}")

    def progress(share):
        if "Waiting for a worker" not in caplog.text:
            running.scale(0)
            await_notice(f"Waiting for a worker: the scheduler at {address} has lost its last")
            running.scale(1)
            await_notice("A worker has joined")

    with start(1, processes=False) as running:
        with cluster(address := running.scheduler_address) as executor:
            assert_same(train(executor=executor, progress=progress), local)
        assert caplog.text.count("Waiting for a worker") == 1


def test_the_scheduler_is_lost_midway(short_calls, monkeypatch):
    monkeypatch.setattr(cluster_module, "_PATIENCE", 1)
    with (
        start(1, processes=False) as running,
        pytest.raises(CircuitError, match="lost the scheduler"),
        cluster(running.scheduler_address) as executor,
    ):
        train(executor=executor, progress=lambda _: running.close())


def test_a_scheduler_without_workers(monkeypatch):
    monkeypatch.setattr(cluster_module, "_PATIENCE", 1)
    with start(0) as running, pytest.raises(CircuitError, match="no workers; start one"):
        cluster(running.scheduler_address).__enter__()


@pytest.mark.parametrize(
    ("address", "message"),
    [
        ("tcp://127.0.0.1:{}", "no Dask scheduler answers"),
        ("pigeon://127.0.0.1:{}", "no address that Dask can use"),
        ("127.0.0.1:x", "no address that Dask can use"),
        ("127.0.0.1", "no address that Dask can use"),
        ("", "no address that Dask can use"),
    ],
)
def test_an_address_without_a_scheduler(monkeypatch, address, message):
    pytest.importorskip("distributed")
    monkeypatch.setattr(cluster_module, "_PATIENCE", 0.3)
    with socket.socket() as ours, pytest.raises(CircuitError, match=message):
        ours.bind(("127.0.0.1", 0))
        cluster(address.format(ours.getsockname()[1])).__enter__()


def test_a_bad_address_leaves_only_its_message():
    pytest.importorskip("distributed")
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tls://127.0.0.1:{ours.getsockname()[1]}"  # with no keys
        launch = [sys.executable, "-c", "from thetagate.cli import main; main()"]
        done = subprocess.run(
            [*launch, "retrain", "xnor", "--scheduler", address], capture_output=True, text=True
        )
    assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr


def test_without_dask(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(CircuitError, match="pip install distributed"):
        cluster("").__enter__()
