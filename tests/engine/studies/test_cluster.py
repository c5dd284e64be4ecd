"""A real Dask scheduler and worker processes, on loopback alone."""

import socket
import subprocess
import sys

import pytest

import engine

distributed = pytest.importorskip("distributed")

WORKER = """
import asyncio, sys
from distributed import Worker

async def serve():
    options = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
    async with Worker(sys.argv[1], nthreads=2, **options) as worker:
        await worker.finished()

asyncio.run(serve())
"""
PLUGIN = """
import engine

@engine.mutation(engine.Bits)
def flip_first(genes, rng):
    genes[0] = rng.integers(2)
    return genes
"""


@pytest.fixture
def cluster():
    """The scheduler's address and two workers' processes. It gives up a lost worker's tasks."""
    with (
        distributed.LocalCluster(
            n_workers=0,
            host="127.0.0.1",
            scheduler_port=0,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "allowed_failures": 0},
        ) as local,
        distributed.Client(local, set_as_default=False) as client,
    ):
        line = [sys.executable, "-c", WORKER, local.scheduler_address]
        workers = [subprocess.Popen(line, stderr=subprocess.DEVNULL) for _ in range(2)]
        try:
            client.wait_for_workers(2, timeout=120)
            yield local.scheduler_address, workers
        finally:
            for worker in workers:
                worker.kill()
                worker.wait()


def test_a_cluster_that_loses_a_worker_gives_the_same_results(small, outcomes, cluster, tmp_path):
    address, workers = cluster
    (tmp_path / "plugin.py").write_text(PLUGIN)
    engine.load_plugin(tmp_path / "plugin.py")
    document = small(runs=60)
    document["algorithms"]["own"] = {"base": "mga-mz1", "mutation": {"name": "flip-first"}}
    study, stopped_at = engine.load_study(document), []

    def stop_one(progress):
        if progress.done and not stopped_at:
            stopped_at.append((progress.done, progress.workers))
            workers[0].kill()

    results = engine.run_study(study, tmp_path / "out", scheduler=address, on_progress=stop_one)
    assert stopped_at[0] < (study.total_runs, 0)
    assert stopped_at[0][1] == 4
    assert (results.missing, results.failures) == (0, [])
    assert outcomes(results) == outcomes(engine.run_study(study))


def test_neighbours_travel_and_a_crash_fails_no_other_run(small, cluster, tmp_path):
    address, workers = cluster
    (tmp_path / "ways_to_end.py").write_text("from os import _exit as crash")
    (tmp_path / "plugin.py").write_text(
        f"{PLUGIN}\nimport ways_to_end\n@engine.mutation(engine.Bits)\n"
        "def crashes(genes): ways_to_end.crash(1)"
    )
    engine.load_plugin(tmp_path / "plugin.py")
    for file in tmp_path.glob("*.py"):
        file.unlink()  # as on another machine
    names = ("flip-first", "crashes", "bit-flip")
    algorithms = {name: {"mutation": {"name": name}} for name in names}
    study = engine.load_study(small(runs=3, algorithms=algorithms))
    results = engine.run_study(study, scheduler=address)
    assert [len(results.finished(cell)) for cell in study.cells] == [3, 0, 3]
    assert all("ended its worker" in run["error"] for run in results.ended(study.cells[1]).values())
    assert [worker.poll() for worker in workers] == [None, None]


def test_a_scheduler_that_does_not_answer_is_named(small, monkeypatch):
    monkeypatch.setattr("engine.studies.running.cluster._CONNECT_SECONDS", 0.2)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{silent.getsockname()[1]}"
        with pytest.raises(engine.InputError, match="no Dask scheduler answers"):
            engine.run_study(engine.load_study(small()), scheduler=address)
