"""Each run of a study starts from a fresh plug-in, wherever that keeps its state."""

import json
import pickle
import runpy
import subprocess
import sys

import pytest

import engine
from engine.studies.running.parcel import Parcel

# Each defines `step()`, which gives 1, 2, 3 and so on.
COUNTERS = {
    "global": "n = 0\ndef step():\n    global n\n    n += 1\n    return n",
    "default": "def step(seen=[]):\n    seen.append(0)\n    return len(seen)",
    "closure": "def make():\n    n = 0\n    def step():\n        nonlocal n\n        n += 1\n"
    "        return n\n    return step\nstep = make()",
    "attribute": "def step():\n    step.n = getattr(step, 'n', 0) + 1\n    return step.n",
    "class": "class C: pass\ndef step():\n    C.n = getattr(C, 'n', 0) + 1\n    return C.n",
    "array": "a = np.zeros(5000)\ndef step():\n    a[2500] += 1\n    return a[2500]",
    "cache": "import functools\n@functools.cache\ndef box(): return []\n"
    "def step():\n    box().append(0)\n    return len(box())",
    "generator": "g = (n for n in range(1, 10**9))\ndef step(): return next(g)",
    "neighbour": "from tally import step",
    "package": "import tools.inner\nstep = tools.inner.step",
    "lazy import": "def step():\n    import tally\n    return tally.step()",
    "added path": "import sys, os\nsys.path.insert(0, os.path.dirname(__file__) + '/lib')\n"
    "from far import step",
}
COUNTING = """
@engine.problem(engine.Bits(30))
def counting(genes):
    return step()
"""
STUDY = {
    "runs": 4,
    "problems": {"counting": {}},
    "algorithms": {"a": {"population": {"size": 8}, "stop": {"generations": 0}}},
}
ADAPTIVE = """
S = {"sigma": 1.0}

@engine.mutation(engine.Reals)
def fifth(genes, rng, lower, upper):
    return np.clip(genes + S["sigma"] * rng.normal(size=len(genes)), lower, upper)

@engine.replacement
def watch(fitness, is_child):
    if is_child.any():
        S["sigma"] *= 1.22 if (fitness[is_child] > fitness[~is_child].max()).mean() > 0.2 else 0.82
    return np.argsort(-fitness)
"""


@pytest.fixture
def written(tmp_path, monkeypatch):
    """`written(text)` is the path of a file with that text, among modules that it may import."""
    modules = {
        "tally.py": COUNTERS["global"],
        "lib/far.py": COUNTERS["global"],
        "tools/__init__.py": "",
        "tools/inner.py": "from .deep import step",
        "tools/deep.py": COUNTERS["default"],
    }
    for name, text in modules.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(text, name="mine.py"):
        (tmp_path / name).write_text(f"import numpy as np\nimport engine\n{text}")
        return tmp_path / name

    yield write
    for name in ("tally", "far", "tools", "tools.inner", "tools.deep"):
        sys.modules.pop(name, None)


def best_of_each_run(document=STUDY, jobs=1):
    study = engine.load_study(document)
    results = engine.run_study(study, jobs=jobs)
    assert not results.failures
    return [run["best_fitness"] for _, run in sorted(results.finished(study.cells[0]).items())]


@pytest.mark.parametrize("kind", COUNTERS)
def test_no_state_of_a_file_reaches_the_next_run(written, kind):
    engine.load_plugin(written(COUNTERS[kind] + COUNTING))
    assert best_of_each_run() == [8] * 4


@pytest.mark.parametrize("kind", ["global", "closure", "class", "neighbour"])
def test_no_state_of_a_script_reaches_the_next_run(written, tmp_path, kind):
    study = f"study = engine.load_study({STUDY})\nresults = engine.run_study(study, jobs=1)\n"
    report = "print([run['best_fitness'] for run in results.finished(study.cells[0]).values()])"
    script = written(COUNTERS[kind] + COUNTING + study + report)  # it has no guard for __main__
    assert json.loads(subprocess.check_output([sys.executable, script])) == [8] * 4


@pytest.mark.parametrize("load", [engine.load_plugin, lambda path: runpy.run_path(str(path))])
def test_operators_that_share_a_variable_give_the_results_of_single_runs(written, load):
    algorithm = {
        "population": {"kind": "simple", "size": 1, "offspring": 10},
        "crossover": {"probability": 0},
        "mutation": {"name": "fifth", "probability": 1},
        "replacement": {"name": "watch"},
        "stop": {"generations": 60},
    }
    document = {"runs": 4, "problems": {"sphere": {}}, "algorithms": {"es": algorithm}}
    path, alone = written(ADAPTIVE), []
    for run in range(1, 5):
        _kept = load(path)
        study = engine.load_study(document)
        alone.append(engine.run(study.setup_of(study.cells[0], run)).summary["best_fitness"])
    _kept = load(path)
    assert best_of_each_run(document, jobs=1) == best_of_each_run(document, jobs=2) == alone


def test_the_shared_generators_give_one_instance_and_independent_runs(written):
    text = "OFFSET = np.random.randint(10**6)\ndef step(): return OFFSET + np.random.random()"
    (problem,) = engine.load_plugin(written(text + COUNTING))
    found = best_of_each_run()
    assert found == best_of_each_run(jobs=2)
    assert len(set(found)) == 4
    assert {int(best) for best in found} == {problem.code.function.__globals__["OFFSET"]}


@pytest.mark.parametrize(
    ("text", "loads"),
    [
        ("ENCODING = engine.Reals(2)\ndef step(): return ENCODING.bounds[1][0]", 1),
        (COUNTERS["global"], 4),
    ],
)
def test_only_what_has_changed_is_loaded_again(written, tmp_path, text, loads):
    log = tmp_path / "loads.log"
    note = f"import pathlib\nwith pathlib.Path({str(log)!r}).open('a') as f: f.write('%s ')\n"
    written(note % "helper", "tally.py")
    engine.load_plugin(written(f"import tally\n{note % 'plugin'}{text}{COUNTING}"))
    log.unlink()
    best_of_each_run()
    assert log.read_text().split() == ["helper"] + ["plugin"] * loads


def test_a_parcel_holds_no_path_of_one_operating_system(written, tmp_path):
    (tmp_path / "items.csv").write_text("value,weight\n5,2\n4,3\n7,4\n")

    @engine.mutation(engine.Bits)
    def with_a_path(genes):
        return genes if tmp_path.name else None

    engine.load_plugin(written("import tally\n@engine.rescaling\ndef same(copies): return copies"))
    problem = {"name": "knapsack", "file": str(tmp_path / "items.csv"), "capacity": 6}
    setup = engine.load(
        {"problem": problem, "mutation": {"name": "with-a-path"}, "rescaling": {"name": "same"}}
    )
    pickled = pickle.dumps(Parcel(setup))
    assert type(tmp_path).__name__.encode() not in pickled
    assert pickle.loads(pickled).open() == setup
