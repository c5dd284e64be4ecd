import itertools
import json
import sys

import numpy as np
import pytest

import engine
from engine.problems.ioh_suites import SUITES
from engine.setups.setup import _build_problem
from engine.studies.exporting.iohprofiler import write_iohprofiler
from engine.studies.exporting.report import write_report
from engine.support.errors import InputError
from engine.timeline.timeline import Timeline

pytestmark = pytest.mark.filterwarnings("ignore:.*cannot decide")


@pytest.fixture
def ioh():
    return pytest.importorskip("ioh")


@pytest.fixture
def uninstall(monkeypatch):
    def remove():
        monkeypatch.setitem(sys.modules, "ioh", None)
        _build_problem.cache_clear()

    return remove


def setup_of(evaluations=300, **problem):
    return engine.load({"seed": 1, "problem": problem, "stop": {"evaluations": evaluations}})


@pytest.mark.parametrize("name", SUITES)
def test_without_the_package_the_message_says_how_to_install_it(uninstall, name):
    uninstall()
    with pytest.raises(InputError, match=r"pip install .ioh"):
        setup_of(name=name)


@pytest.mark.parametrize(
    ("keys", "number", "goal"),
    [
        ({"name": "bbob", "function": 8, "instance": 3, "dimensions": 4}, 8, "min"),
        ({"name": "sbox", "function": 5, "instance": 2, "dimensions": 3}, 5, "min"),
        ({"name": "pbo", "function": 2, "instance": 52, "dimensions": 70}, 2, "max"),
        ({"name": "cec2013", "function": 7}, 1107, "max"),
        ({"name": "cec2022", "function": 6, "dimensions": 10}, 1006, "min"),
    ],
)
def test_a_run_has_the_fitness_of_the_suite_and_an_exact_budget(ioh, keys, number, goal):
    kind = ioh.ProblemClass[keys["name"].upper()]
    theirs = ioh.get_problem(number, keys.get("instance", 1), keys.get("dimensions", 2), kind)
    setup = setup_of(301, **keys)
    problem, counter = setup.problem, setup.problem.fitness.original.state
    before = counter.evaluations
    summary = engine.run(setup).summary
    assert problem.fitness.original.state.evaluations - before == summary["evaluations"] == 301
    assert (problem.goal, problem.optimum) == (goal, theirs.optimum.y)
    genes = problem.encoding.unpack(problem.encoding.parse(summary["best_genotype"]))
    assert theirs(genes.tolist()) == summary["best_fitness"]
    if bounds := problem.encoding.variable_bounds:
        assert np.array_equal(bounds, [theirs.bounds.lb, theirs.bounds.ub])
        assert problem.heights(list(problem.optima.T)) == pytest.approx(problem.optimum)


@pytest.mark.parametrize(("instance", "bits"), [(1, 9), (2, 9), (51, 10)])
def test_a_stated_optimum_on_bits_is_the_best_of_all_genotypes(ioh, instance, bits):
    every = np.array(list(itertools.product((0, 1), repeat=bits)))
    unknown = set()
    for function in set(range(1, 26)) - ({21, 23} if bits == 10 else set()):
        problem = setup_of(
            name="pbo", function=function, instance=instance, dimensions=bits
        ).problem
        if problem.optimum is None:
            unknown.add(function)
        else:
            assert problem.fitness(every).max() == problem.optimum, function
    assert unknown == ({18, 25} if bits == 10 else {18, 23, 24, 25})


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"name": "pbo", "function": 23, "dimensions": 10}, "does not take 10.*square"),
        ({"name": "cec2022", "dimensions": 12}, "10 or 20"),
        ({"name": "bbob", "function": 25}, "from 1 to 24"),
    ],
)
def test_a_function_that_does_not_exist_is_refused(ioh, keys, message):
    with pytest.raises(InputError, match=message):
        setup_of(**keys)


def test_a_run_on_islands_rewinds(ioh):
    setup = setup_of(10_000, name="pbo", function=19).changed({"islands.count": 2})
    timeline = Timeline(setup)
    timeline.reach(3)
    earlier = timeline.snapshot().summary
    timeline.reach(7)
    timeline.seek(3)
    assert timeline.snapshot().summary | {"seconds": 0} == earlier | {"seconds": 0}


def test_a_saved_run_goes_on_alike_and_opens_without_the_package(ioh, uninstall, muga, tmp_path):
    def run(source, evaluations, *more):
        budget = "--set", f"stop.evaluations={evaluations}"
        status, out, errors = muga("run", source, *budget, "--json", *more)
        assert status == 0, errors
        return json.loads(out) | {"seconds": 0}

    setup_of(name="bbob", function=15).save(tmp_path / "setup.toml")
    run(tmp_path / "setup.toml", 500, "--save", tmp_path / "run.muga")
    assert run(tmp_path / "run.muga", 1000) == run(tmp_path / "setup.toml", 1000)
    uninstall()
    status, out, _ = muga("run", tmp_path / "run.muga", "--json")
    assert (status, json.loads(out)["evaluations"]) == (0, 500)
    status, _, errors = muga("run", tmp_path / "run.muga", "--set", "stop.evaluations=1000")
    assert status and "pip install" in errors


def test_a_study_exports_what_the_package_logs_and_opens_without_it(ioh, uninstall, tmp_path):
    document = {
        "runs": 1,
        "setup": {"stop": {"evaluations": 200}},
        "problems": {
            "bbob": {"function": [2, 21], "dimensions": 3},
            "pbo": {"function": 3, "dimensions": 30},
        },
        "sweep": {"problem": {"instance": "4-5"}},
    }
    study = engine.load_study(document)
    results = engine.run_study(study, tmp_path / "out", jobs=1)
    write_iohprofiler(results, tmp_path / "ours")
    for cell in study.cells:
        keys, summary = cell.setup["problem"], results.finished(cell)[1]
        assert (
            engine.run(study.setup_of(cell, 1)).summary["best_fitness"] == summary["best_fitness"]
        )
        (path,) = (tmp_path / f"ours/setup_{cell.index + 1}").glob("*.json")
        ours = json.loads(path.read_text())
        (run,) = ours["scenarios"][0]["runs"]
        kind = ioh.ProblemClass[keys["name"].upper()]
        problem = ioh.get_problem(keys["function"], keys["instance"], keys["dimensions"], kind)
        logger = ioh.logger.Analyzer(root=str(tmp_path), folder_name=f"theirs{cell.index}")
        problem.attach_logger(logger)
        problem(run["best"]["x"])
        problem.reset()
        logger.close()
        (path,) = (tmp_path / f"theirs{cell.index}").glob("*.json")
        theirs = json.loads(path.read_text())
        (logged,) = theirs["scenarios"][0]["runs"]
        for key in ("function_id", "function_name", "maximization", "attributes"):
            assert ours[key] == theirs[key]
        assert ours["scenarios"][0]["dimension"] == theirs["scenarios"][0]["dimension"]
        assert (run["instance"], ours["algorithm"]["name"]) == (logged["instance"], "default")
        assert run["best"]["y"] == pytest.approx(logged["best"]["y"], rel=1e-10)
    write_report(results, tmp_path / "with.html")
    uninstall()
    write_report(engine.open_results(tmp_path / "out"), tmp_path / "without.html")
    with_it, without = (
        (tmp_path / name).read_text("utf-8").partition('<section id="setups">')[0]
        for name in ("with.html", "without.html")
    )
    assert with_it == without
