"""The files are read here by IOHprofiler's rules, since its reader needs some 800 MB."""

import json

import numpy as np
import pytest

import engine
from engine.studies.exporting.iohprofiler import write_iohprofiler

pytestmark = pytest.mark.filterwarnings("ignore:.*cannot decide")


def read(folder):
    """By algorithm: its description, and each run's entry, evaluations and fitness."""
    found = {}
    for path in folder.rglob("*.json"):
        described = json.loads(path.read_text("ascii"), parse_constant=pytest.fail)
        assert described.keys() >= {"version", "suite", "function_id", "function_name"}
        (scenario,) = described["scenarios"]
        lines = (path.parent / scenario["path"]).read_text("ascii").splitlines()
        heading = " ".join(described["attributes"])
        assert lines[0] == heading == "evaluations raw_y"
        table = np.loadtxt([line for line in lines if line != heading], ndmin=2)
        # A reader starts a new run at each first evaluation, and ignores the headings.
        blocks = np.split(table, np.flatnonzero(table[:, 0] == 1)[1:])
        runs = [(run, *block.T) for run, block in zip(scenario["runs"], blocks, strict=True)]
        found[described["algorithm"]["name"]] = described, runs
    return found


def names_in(folder):
    return {path.name for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("problem", "sign"), [({"onemax": {"length": 24}}, 1), ({"sphere": {}}, -1)]
)
def test_the_files_hold_every_improvement_of_every_run(results_of, tmp_path, problem, sign):
    results = results_of(problems=problem, algorithms={"a": {}, "b": {"record": {"every": 9}}})
    write_iohprofiler(results, tmp_path)
    found = read(tmp_path)
    described, runs = found["b"]
    assert described["maximization"] is (sign > 0)
    summaries = results.finished(results.study.cells[1]).values()
    for (run, evaluations, fitness), summary in zip(runs, summaries, strict=True):
        assert evaluations[-1] == run["evals"] == summary["evaluations"]
        assert (np.diff(evaluations) > 0).all()
        assert (np.diff(sign * fitness[:-1]) > 0).all()
        assert fitness[-1] == run["best"]["y"] == summary["best_fitness"]
        assert np.square(run["best"]["x"]).sum() == pytest.approx(fitness[-1])
        assert evaluations[(sign * fitness).argmax()] == run["best"]["evals"]
    dense, sparse = ([run[1].tolist() for run in found[name][1]] for name in "ab")
    assert dense == sparse


def test_a_run_that_finds_nothing_feasible_reaches_no_value(results_of, tmp_path):
    write_iohprofiler(
        results_of(
            problems={"knapsack": {"capacity": 2, "constraint": "penalty"}},
            setup={"stop": {"generations": 0}},
        ),
        tmp_path,
    )
    for run, _, fitness in read(tmp_path)["sga"][1]:
        assert run["best"]["y"] is None
        assert (fitness == -np.inf).all()


def test_an_export_takes_the_place_of_an_earlier_one_and_of_nothing_else(results_of, tmp_path):
    write_iohprofiler(results_of(), tmp_path)
    results = results_of(problems={"trap": {}}, algorithms={"alone": {}})
    write_iohprofiler(results, tmp_path)
    assert (set(read(tmp_path)), names_in(tmp_path)) == ({"alone"}, {"setup_1"})
    (mine := tmp_path / "setup_1" / "notes.txt").write_text("mine")
    with pytest.raises(engine.InputError, match=r"notes.txt is not part of an earlier export"):
        write_iohprofiler(results, tmp_path)
    write_iohprofiler(results_of(), tmp_path, force=True)
    assert (set(read(tmp_path)), mine.read_text()) == ({"sga", "mga"}, "mine")
