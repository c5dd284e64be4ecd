import csv
import multiprocessing
import sqlite3
import subprocess
import sys
import time

import numpy as np
import pytest
import tomli_w

import engine
from engine.studies.running.runner import StudyRunner
from engine.studies.running.tasks import Parcel, PlannedRun, Task, perform
from engine.studies.storage.records import COARSE_BITS, kept_indexes

PLUGIN = """
import os, time
import engine

@engine.mutation(engine.Bits)
def moody(genes, rng, fault: str = "", seconds: float = 0.0):
    time.sleep(seconds)
    if rng.random() < 0.001:
        if fault == "raise":
            raise ValueError("out of luck")
        if fault == "exit":
            os._exit(3)
    genes[rng.integers(len(genes))] ^= 1
    return genes
"""


@pytest.fixture
def moody(tmp_path):
    (tmp_path / "moody.py").write_text(PLUGIN)
    engine.load_plugin(tmp_path / "moody.py")
    return lambda **values: {"base": "mga-mz1", "mutation": {"name": "moody", **values}}


def rows_of(folder):
    with open(folder / "runs.csv", newline="", encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


def content_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_results_do_not_depend_on_the_workers(small, outcomes):
    study = engine.load_study(small(runs=40))
    assert outcomes(engine.run_study(study, jobs=1)) == outcomes(engine.run_study(study, jobs=5))


def test_very_short_runs_are_the_same_in_processes(small, outcomes, monkeypatch):
    monkeypatch.setattr("engine.studies.running.runner._RUNS_WORTH_A_PROCESS", 1)
    monkeypatch.setattr("engine.studies.running.workers._RUNS_IN_A_BRIEF_TASK", 2)
    study, others, helped = engine.load_study(small(runs=30)), multiprocessing.active_children(), []
    runner = StudyRunner(study, jobs=1, may_spawn=True)
    results = runner.run(lambda _: helped.extend({*multiprocessing.active_children()} - {*others}))
    assert helped
    assert outcomes(results) == outcomes(engine.run_study(study))


def test_each_run_is_the_run_of_its_setup(results_of):
    results = results_of(setup={"stop": {"generations": 300}, "population": {"size": 8}})
    cell = results.study.cells[1]
    alone = engine.run(results.study.setup_of(cell, 5))
    kept = results.finished(cell)[5]
    for key in alone.summary.keys() - {"seconds", "best_genotype", "algorithm"}:
        assert kept[key] == alone.summary[key]
    generations, evaluations, *_ = dict(results.curves(cell))[5]
    assert generations[-1] == 300
    assert (alone.history["evaluations"][generations.astype(int)] == evaluations).all()


@pytest.mark.parametrize(("noisy", "reuse"), [(True, "untouched"), (False, "all")])
def test_runs_that_share_a_task_share_nothing_else(noisy, reuse):
    @engine.problem(engine.Bits(5), noisy=noisy)
    def ones(genes):
        return genes.sum()

    tables = {"population.size": 6, "evaluation.reuse": reuse, "stop": {"generations": 9}}
    setup = engine.load({"problem": {"name": "ones"}}, tables)
    runs = tuple(PlannedRun(seed, seed, COARSE_BITS) for seed in (1, 2, 3))
    together = perform(Task(0, Parcel(setup), runs))
    apart = [perform(Task(0, Parcel(setup), (run,)))[0] for run in runs]
    assert all(record.curves for record in together)
    assert [record.curves for record in together] == [record.curves for record in apart]


def test_a_long_run_keeps_few_rows_and_the_same_ones_as_a_short_run():
    long, short = kept_indexes(1_000_001, COARSE_BITS), kept_indexes(2501, COARSE_BITS)
    assert len(long) < 520
    assert (np.diff(long) > 0).all()
    assert set(short) - set(long) == {2500}


def test_success_is_the_target_or_the_optimum_or_the_best_found(results_of):
    problems = {
        "easy": {"name": "onemax", "length": 60, "target": 42},
        "unknown": {"name": "tsp", "cities": 70, "repair": "none"},
    }
    results = results_of(problems=problems, algorithms={})
    easy, unknown = results.study.cells
    for run, hit in enumerate(results.values(easy, "evaluations_to_target"), 1):
        spent = engine.run(results.study.setup_of(easy, run).changed({"stop.target": 42})).history
        assert [0, *spent["evaluations"]][-2] < hit <= spent["evaluations"][-1]
    assert results.target(unknown).fitness == results.values(unknown, "best_fitness").min()
    assert results.values(unknown, "success").sum() == 1


def test_two_ways_of_searching_one_instance_share_the_best_found_as_their_target(results_of):
    algorithms = {name: {"problem": {"repair": name}} for name in ("none", "2-opt")}
    results = results_of(problems={"tsp": {"cities": 70}}, algorithms=algorithms, runs=2)
    plain, repaired = results.study.cells
    assert results.target(plain) == results.target(repaired)
    assert not results.values(plain, "success").any()


@pytest.mark.parametrize("every", [1, 500])
def test_a_target_finer_than_the_tolerance_is_dated_within_its_own_generation(results_of, every):
    setup = {"stop": {"generations": 500}, "record": {"every": every}}
    problems = {"sphere": {"dimensions": 3, "target": 1e-8}}
    results = results_of(setup=setup, problems=problems, algorithms={}, runs=2)
    (cell,) = results.study.cells
    for run, hit in enumerate(results.values(cell, "evaluations_to_target"), 1):
        history = engine.run(results.study.setup_of(cell, run).changed({"record.every": 1})).history
        generation = (history["best_ever"] <= 1e-8).argmax()
        assert history["evaluations"][generation - 1] < hit <= history["evaluations"][generation]


def test_a_plugins_parameters_all_tell_instances_apart(small):
    @engine.problem(lambda bits: engine.Bits(bits))
    def ones(genes, bits: int = 4):
        return genes.sum()

    study = engine.load_study(small(problems={"ones": {}}, sweep={"problem.bits": [4, 8]}))
    assert study.cells[0].instance != study.cells[1].instance


def test_a_cancelled_study_resumes_to_the_same_results(small, outcomes, tmp_path):
    study = engine.load_study(small(runs=12, setup={"stop": {"generations": 1500}}))
    runner = StudyRunner(study, tmp_path, jobs=1)
    partial = runner.run(lambda progress: progress.done and runner.cancel())
    assert 0 < len(rows_of(tmp_path)) == 24 - partial.missing < 24
    assert "not finished" in (tmp_path / "report.html").read_text("utf-8")
    again = StudyRunner(study, tmp_path)
    assert again.resumed == 24 - partial.missing
    assert outcomes(again.run()) == outcomes(engine.run_study(study))


def test_a_killed_study_keeps_its_finished_runs(small, tmp_path):
    path, out = tmp_path / "long.toml", tmp_path / "out"
    path.write_text(tomli_w.dumps(small(runs=1000, setup={"stop": {"generations": 3000}})))
    line = [sys.executable, "-m", "engine.cli", "study", path, "--out", out, "--jobs", "1"]
    with subprocess.Popen(line) as process:
        try:
            while not ((out / "runs.csv").exists() and rows_of(out)):
                assert process.poll() is None
                time.sleep(0.1)
            with pytest.raises(engine.InputError, match="a study is running in it"):
                StudyRunner(engine.load_study(path), out)
        finally:
            process.kill()
    assert StudyRunner(engine.load_study(path), out).resumed >= len(rows_of(out))


def test_more_runs_extend_a_folder(small, tmp_path):
    engine.run_study(engine.load_study(small(runs=2)), tmp_path)
    before = rows_of(tmp_path)
    engine.run_study(engine.load_study(small(runs=3, title="Renamed")), tmp_path)
    assert [row for row in rows_of(tmp_path) if row["run"] != "3"] == before
    assert len(rows_of(tmp_path)) == 6


def test_asking_for_too_many_runs_can_be_taken_back(small, tmp_path):
    engine.run_study(engine.load_study(small(runs=2)), tmp_path)
    mistaken = StudyRunner(engine.load_study(small(runs=3000)), tmp_path)
    mistaken.cancel()
    mistaken.run()
    assert engine.run_study(engine.load_study(small(runs=3)), tmp_path).missing == 0


@pytest.mark.parametrize("changes", [{"seed": 2}, {"runs": 1}, {"selection.size": 3}])
def test_a_folder_with_another_study_is_left_alone(small, tmp_path, changes):
    engine.run_study(engine.load_study(small(runs=2)), tmp_path)
    before = content_of(tmp_path)
    with pytest.raises(engine.InputError, match="Choose another folder"):
        engine.run_study(engine.load_study(small(runs=2), changes), tmp_path)
    assert content_of(tmp_path) == before


@pytest.mark.parametrize("name", ["runs.csv", "report.html", "study.sqlite"])
def test_a_strangers_file_is_left_alone(small, tmp_path, name):
    (tmp_path / name).write_text("mine")
    with pytest.raises(engine.InputError, match=name):
        engine.run_study(engine.load_study(small()), tmp_path)
    assert content_of(tmp_path) == {name: b"mine"}


def test_a_folder_opens_without_its_problem_file(small, outcomes, tmp_path):
    items = tmp_path / "items.csv"
    items.write_text("value,weight\n5,2\n4,3\n7,4\n")
    document = small(problems={"knapsack": {"file": str(items), "capacity": 6}})
    made = engine.run_study(engine.load_study(document), tmp_path / "out")
    items.unlink()
    opened = engine.open_results(tmp_path / "out")
    assert outcomes(opened) == outcomes(made)
    assert StudyRunner(opened.study, tmp_path / "out").resumed == 16


def test_a_newer_or_cut_folder_is_named(small, tmp_path):
    engine.run_study(engine.load_study(small()), tmp_path)
    path = tmp_path / "study.sqlite"
    whole = path.read_bytes()
    database = sqlite3.connect(path)
    database.execute("PRAGMA user_version = 3")
    database.close()
    with pytest.raises(engine.InputError, match="have format 3"):
        engine.open_results(tmp_path)
    path.write_bytes(whole[: len(whole) // 2])
    with pytest.raises(engine.InputError, match="damaged"):
        engine.open_results(tmp_path)


def test_a_run_that_fails_or_kills_its_process_costs_no_other(small, moody, tmp_path):
    algorithms = {"sound": moody(), "raises": moody(fault="raise"), "exits": moody(fault="exit")}
    study = engine.load_study(small(runs=5, algorithms=algorithms))
    results = engine.run_study(study, tmp_path / "out", jobs=2)
    sound, raises, exits = (results.finished(cell) for cell in study.cells)
    assert 0 < len(raises) < len(sound) == 5
    assert raises.keys() == exits.keys()
    alone = engine.run(study.setup_of(study.cells[0], 4)).summary
    assert sound[4]["evaluations"] == alone["evaluations"]
    errors = {row["algorithm"]: row["error"] for row in rows_of(tmp_path / "out") if row["error"]}
    assert "out of luck" in errors["raises"]
    assert "ended its worker" in errors["exits"]

    (tmp_path / "moody.py").write_text(PLUGIN.replace("0.001", "0"))
    engine.load_plugin(tmp_path / "moody.py")
    mended = engine.load_study(small(runs=5, algorithms=algorithms))
    assert not engine.run_study(mended, tmp_path / "out", jobs=2).failures


def test_cancelling_ends_a_plug_in_that_never_returns(small, moody):
    others = set(multiprocessing.active_children())
    runner = StudyRunner(engine.load_study(small(algorithms={"slow": moody(seconds=1e6)})), jobs=1)
    due = time.monotonic() + 2
    assert runner.run(lambda _: time.monotonic() > due and runner.cancel()).missing == 8
    assert set(multiprocessing.active_children()) <= others


def test_a_study_that_could_not_end_is_refused_before_its_folder_is_made(small, tmp_path):
    with pytest.raises(engine.InputError, match=r"onemax, sga: .*never end"):
        engine.run_study(engine.load_study(small(setup={"stop": {}})), tmp_path / "out")
    assert not (tmp_path / "out").exists()
