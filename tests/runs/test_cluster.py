"""The same labels however a run is disturbed or divided. Every socket here is on 127.0.0.1."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack

import pytest

from template_lens.runs.executing import work
from template_lens.runs.storing.writer import Writer
from tests.runs.commands import (
    DEADLINE_SECONDS,
    labels,
    reasons,
    run,
    stamps,
    sums,
    wait_until,
    write_data,
)
from tests.runs.made_up_runs import model

distributed = pytest.importorskip("distributed")
cluster = pytest.importorskip("template_lens.runs.executing.cluster")
psutil = pytest.importorskip("psutil")

PROBLEMS = 12
HOST = "127.0.0.1"
# The process sends the signal itself, so that it lands at the worst moment on any machine.
KILLED_WHILE_SAVING = """
import os, pathlib, signal, sys
from template_lens.cli.main import main

def fsync(descriptor):
    if len(list(pathlib.Path(sys.argv[-1]).glob("results/*.json"))) == 4:
        os.kill(os.getpid(), signal.SIGKILL)

os.fsync = fsync
main()
"""


@pytest.fixture(scope="module")
def command(tmp_path_factory, model_folder):
    data = write_data(tmp_path_factory.mktemp("data") / "data.jsonl", sums(PROBLEMS))
    return [data, "--model", model_folder, "--variants", 3, "--threshold", 0.05, "--output"]


@pytest.fixture(scope="module")
def undisturbed(command, tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    assert run(*command, folder) == 0
    found = labels(folder)
    assert len(found) == PROBLEMS
    assert {label for words in found.values() for _, label, _ in words} == {"template", "content"}
    return found


@pytest.fixture(autouse=True)
def patient(monkeypatch):
    monkeypatch.setattr(cluster, "PATIENCE_SECONDS", DEADLINE_SECONDS)
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 120)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")


@pytest.fixture
def after_results(monkeypatch):
    """Call a function once, when the run has saved this many results."""

    def after(count, action):
        record, saved = Writer.record, []

        def counting(writer, *done):
            record(writer, *done)
            saved.append(done)
            if len(saved) == count:
                action()

        monkeypatch.setattr(Writer, "record", counting)

    return after


def threaded_cluster(workers, **scheduler):
    """A real scheduler on a socket, with workers that need no new process."""
    return distributed.LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        processes=False,
        protocol="tcp://",
        host=HOST,
        dashboard_address=f"{HOST}:0",
        scheduler_kwargs={"dashboard": False, **scheduler},
        memory_limit=0,
    )


def start_worker(address, folder):
    flags = ["--host", HOST, "--dashboard-address", f"{HOST}:0", "--no-dashboard", "--no-nanny"]
    flags += ["--nthreads", "1", "--memory-limit", "0"]
    command = [sys.executable, "-m", "dask", "worker", address, *flags]
    return subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL)


@pytest.mark.skipif(not hasattr(signal, "SIGKILL"), reason="needs SIGKILL")
def test_killed_and_resumed(command, undisturbed, tmp_path):
    arguments = ["run", *map(str, command), str(tmp_path)]
    killed = subprocess.run([sys.executable, "-c", KILLED_WHILE_SAVING, *arguments], check=False)
    before = stamps(tmp_path)
    assert killed.returncode == -signal.SIGKILL
    assert (len(before), len(list(tmp_path.glob("results/.*.tmp")))) == (4, 1)
    assert run(*command, tmp_path) == 0
    assert before.items() < stamps(tmp_path).items()
    assert len(list((tmp_path / "results").iterdir())) == PROBLEMS
    assert labels(tmp_path) == undisturbed


def test_two_workers(command, undisturbed, tmp_path, after_results, monkeypatch):
    monkeypatch.delenv("OMP_NUM_THREADS")
    monkeypatch.setattr(cluster, "CPU_COUNT", 2)
    environment = dict(os.environ)
    listening = set()

    def look():
        us = psutil.Process()
        for process in [us, *us.children(recursive=True)]:
            sockets = process.net_connections()
            listening.update((process.pid, s.laddr.ip) for s in sockets if s.status == "LISTEN")

    after_results(1, look)
    assert run(*command, tmp_path, "--workers", 2) == 0
    assert labels(tmp_path) == undisturbed
    assert [address for _, address in listening] == [HOST] * 3
    # A second run would take a leftover OMP_NUM_THREADS=1 for the user's wish.
    assert dict(os.environ) == environment


def test_a_scheduler_that_loses_a_worker(command, undisturbed, tmp_path, after_results):
    with ExitStack() as stack:
        scheduler = stack.enter_context(threaded_cluster(0))
        doomed = stack.enter_context(start_worker(scheduler.scheduler_address, tmp_path))
        stack.callback(doomed.kill)
        wait_until(lambda: scheduler.scheduler.workers, doomed)

        def replace_the_worker():
            doomed.kill()
            scheduler.scale(1)

        after_results(4, replace_the_worker)
        assert run(*command, tmp_path / "run", "--scheduler", scheduler.scheduler_address) == 0
        assert doomed.wait() != 0
    assert labels(tmp_path / "run") == undisturbed


def test_answers_are_written_on_workers_that_load_the_model_once(command, tmp_path, monkeypatch):
    loads, load = [], cluster.remote.load
    monkeypatch.setattr(cluster.remote, "load", lambda *a: loads.append(a) or load(*a))
    flags = ["--answers", "generate", "--max-new-tokens", 4, "--limit", 3]
    with threaded_cluster(1) as scheduler:
        assert (
            run(*command, tmp_path / "a", *flags, "--scheduler", scheduler.scheduler_address) == 0
        )
    assert run(*command, tmp_path / "b", *flags) == 0
    assert labels(tmp_path / "a") == labels(tmp_path / "b") != {}
    assert len(loads) == 1


def test_a_problem_that_kills_its_worker_spoils_no_other(command, tmp_path, monkeypatch):
    finish = work.finish
    with threaded_cluster(1, allowed_failures=0) as pool:
        scheduler = pool.scheduler

        def deadly(model, job, task):
            if task.entry.id != "p0":
                return finish(model, job, task)
            address = distributed.get_worker().address
            pool.sync(scheduler.remove_worker, address, stimulus_id="test", close=False)
            pool.scale(len(pool.worker_spec) + 1)
            return None

        monkeypatch.setattr(work, "finish", deadly)
        assert run(*command, tmp_path, "--limit", 3, "--scheduler", pool.scheduler_address) == 0
    assert reasons(tmp_path) == [(1, "worker died")]
    assert len(labels(tmp_path)) == 2


def test_losing_every_worker_stops_the_run(command, tmp_path, after_results, monkeypatch, capsys):
    with threaded_cluster(1) as scheduler:

        def lose_them():
            monkeypatch.setattr(cluster, "PATIENCE_SECONDS", 3)
            scheduler.scale(0)

        after_results(1, lose_them)
        assert run(*command, tmp_path, "--scheduler", scheduler.scheduler_address) == 1
    assert "Run the same command again" in capsys.readouterr().err
    assert 0 < len(labels(tmp_path)) < PROBLEMS
    assert reasons(tmp_path) == []


def test_losing_the_scheduler_stops_the_run(command, tmp_path, after_results, capsys):
    with threaded_cluster(1) as scheduler:
        after_results(1, scheduler.close)
        assert run(*command, tmp_path, "--scheduler", scheduler.scheduler_address) == 1
    assert "Lost the scheduler" in capsys.readouterr().err
    assert 0 < len(labels(tmp_path)) < PROBLEMS


def test_an_unreachable_scheduler(command, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.5)
    with socket.create_server((HOST, 0)) as closed:
        address = f"tcp://{HOST}:{closed.getsockname()[1]}"
    assert run(*command, tmp_path / "run", "--scheduler", address) == 2
    assert f"Cannot reach a Dask scheduler at {address}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("device", "answer", "count", "sizes"),
    [("cpu", "given", 70, [1, 1]), ("cuda", None, 70, [35, 35]), ("cpu", None, 1, [1])],
)
def test_batches_suit_the_device_and_reach_every_worker(device, answer, count, sizes):
    identity = work.Identity(model().model_copy(update={"device": device}), "")
    dealt = cluster.deal(iter([work.Task(None, answer)] * count), identity, workers=2)
    assert [len(batch) for batch in dealt] == sizes


def test_local_workers_take_the_gpus_in_turn():
    device_for = cluster.remote.device_for
    assert [device_for(None, worker, 2) for worker in range(3)] == ["cuda:0", "cuda:1", "cuda:0"]
    assert (device_for("cpu", 1, 2), device_for(None, 1, 0)) == ("cpu", None)
