"""Users' functions with several objectives, in scripts, plug-ins, the bench and studies."""

import math
import re
from pathlib import Path

import numpy as np
import pytest

import engine
from engine.bench import Sample, Subject, measure
from engine.setups.objectives import operators_for
from engine.simulation.front import front_among
from engine.studies.analysis.tables import summary_table
from tests.setups import SEVERAL_OBJECTIVES, small

PLANE = engine.Reals(2, -4, 4)
QUICK = {"evaluations": 300, "seed": 1}
PLUGIN = """
import engine

@engine.problem(engine.Reals(2, -4, 4), goal="min", objectives=["near", "far"]{more})
def wells(x):
    return x @ x, (x - 2) @ (x - 2)
"""


def wells(x):
    return (x * x).sum(axis=-1), ((x - 2) ** 2).sum(axis=-1)


def two_sums(genes):
    values = np.array([*genes.values()] if isinstance(genes, dict) else genes, float)
    weights = np.arange(len(values))
    return values @ weights, values @ np.cos(weights) - values[-1]


@pytest.mark.parametrize("algorithm", ["nsga2", "recommended"])
@pytest.mark.parametrize(
    "space",
    [
        engine.Bits(20),
        engine.Integers(6, 0, 9),
        engine.Reals(4, -1, 1),
        engine.Permutation(8),
        engine.Variables(a=engine.Integer(1, 9), b=engine.Real(0, 1), c=engine.Choice(1, 5)),
    ],
    ids=lambda space: space.name,
)
def test_every_encoding_has_a_front_of_what_the_function_returns(space, algorithm, tmp_path):
    result = engine.maximize(
        two_sums, space, objectives=2, algorithm=algorithm, evaluations=600, seed=1
    )
    front = result.front
    assert front.objectives.tolist() == [list(two_sums(genes)) for genes in front.genes]
    assert len(front_among(-front.objectives)) == len(front) > 1
    assert result.history["hypervolume"][-1] > result.history["hypervolume"][0]
    front.save(tmp_path / "front.csv")
    assert len((tmp_path / "front.csv").read_text().splitlines()) == len(front) + 1


def test_every_natural_way_to_return_objectives_gives_the_same_run():
    usual = engine.minimize(wells, PLANE, objectives=2, **QUICK).front.objectives.tolist()
    for function, keywords in (
        (lambda x: np.array(wells(x)), {}),
        (lambda x: {"b": wells(x)[1], "a": wells(x)[0]}, {}),
        (wells, {"batch": True}),
        (lambda x: np.column_stack(wells(x)), {"batch": True}),
    ):
        result = engine.minimize(function, PLANE, objectives=["a", "b"], **keywords, **QUICK)
        assert result.front.objectives.tolist() == usual


def test_a_search_is_the_same_run_and_survives_saving(tmp_path):
    keywords = {"objectives": 2, "constraints": lambda x: 1 - x[1], **QUICK}
    search = engine.Search(PLANE, goal="min", **keywords)
    while len(candidates := search.ask()):
        search.tell([wells(x) for x in candidates])
        search.save(tmp_path / "lab.muga")
        search = engine.Search.open(tmp_path / "lab.muga", constraints=keywords["constraints"])
    whole = engine.minimize(wells, PLANE, **keywords)
    assert search.result.front.objectives.tolist() == whole.front.objectives.tolist()
    assert whole.front.genes[:, 1].min() >= 1


def test_a_search_takes_failed_measurements_and_refuses_a_single_value():
    search = engine.Search(PLANE, goal="min", objectives=2, seed=1)
    candidates = search.ask()
    with pytest.raises(engine.InputError, match="1 number instead of one number for each of 2"):
        search.tell([1.0] * len(candidates))
    search.tell([None] * len(candidates))
    candidates = search.ask()
    search.tell([(1, 2), (0, math.nan), *[None] * (len(candidates) - 2)])
    assert search.result.front.objectives.tolist() == [[1, 2]]


@pytest.mark.parametrize(
    ("function", "keywords", "cause"),
    [
        (lambda x: 1.0, {"objectives": 2}, "1 number instead of"),
        (lambda x: (1, math.nan), {"objectives": 2}, "nan for f2"),
        (lambda x: (1, "a"), {"objectives": 2}, "one number for each of 2"),
        (wells, {}, "objectives="),
        (wells, {"objectives": 0}, "from 1 to 20"),
        (wells, {"objectives": ["a", "a"]}, "same name"),
        (wells, {"objectives": 2, "noisy": True}, "cannot be noisy"),
        (wells, {"objectives": 2, "target": 1}, "a target is one fitness"),
        (wells, {"objectives": 2, "algorithm": "cma-es"}, "follows one fitness"),
    ],
)
def test_a_mistake_is_named(function, keywords, cause):
    with pytest.raises((engine.InputError, engine.RunError), match=cause):
        engine.minimize(function, PLANE, **keywords, **QUICK)


def test_a_plug_ins_run_opens_without_its_code_and_goes_on_with_new_code(tmp_path, muga):
    path, saved = tmp_path / "wells.py", tmp_path / "run.muga"
    path.write_text(PLUGIN.format(more=""))
    engine.load_plugin(path)
    timeline = engine.Timeline(engine.load({"seed": 1, "problem": {"name": "wells"}}))
    timeline.advance(1)
    assert "measured from" in timeline.snapshot().notes[0]
    path.write_text(PLUGIN.format(more="").replace("x @ x,", "x @ x + 1000,"))
    engine.load_plugin(path)
    timeline.edit(setup=engine.load({"seed": 1, "problem": {"name": "wells"}}))
    now = timeline.snapshot()
    assert now.front.objectives[:, 0].min() >= 1000 and now.reference_point[0] > 1000
    engine.minimize(wells, PLANE, objectives=2, **QUICK).save(saved)
    assert engine.Simulation(engine.load(saved)).summary["front_size"] > 1


def test_a_study_compares_hypervolumes_from_one_reference_point(tmp_path):
    study = {
        "runs": 6,
        "setup": {"stop": {"evaluations": 2000}},
        "problems": {"dtlz2": {}},
        "algorithms": {"recommended": {}, "nsga2": {}},
    }
    results = engine.run_study(engine.load_study(study))
    experiment = results.study.experiments[0]
    assert experiment.tests == ("hypervolume", "igd")
    ours, theirs = (results.values(cell, "hypervolume") for cell in experiment.cells)
    assert ours.min() > theirs.max() > 0
    assert "Hypervolume" in summary_table(results, experiment).headings
    (tmp_path / "wells.py").write_text(PLUGIN.format(more=""))
    engine.load_plugin(tmp_path / "wells.py")
    for problems, cause in (
        ({"wells": {}}, "the same reference point"),
        ({"dtlz2": {}, "sphere": {}}, "some have one objective"),
    ):
        with pytest.raises(engine.InputError, match=cause):
            engine.load_study(study | {"problems": problems, "algorithms": {"recommended": {}}})


@pytest.mark.parametrize("role", ["selection", "mutation", "replacement"])
def test_the_bench_measures_operators_on_rows_with_objectives(role):
    setup = engine.load(small(SEVERAL_OBJECTIVES[1]))
    sample = Sample.of_run(setup, engine.Simulation(setup).checkpoint(), role == "replacement")
    for name, component in [*operators_for(role, setup.problem).items()][:2]:
        result = measure(Subject.of(component), setup.problem, sample, 100)
        assert result.trials > 0 and result.charts, name
        assert (role == "mutation") == ("objective.room left" in result.charts)


def test_the_manuals_example_runs(tmp_path, monkeypatch, capsys):
    page = (Path(engine.__file__).parents[1] / "docs/objectives.md").read_text("utf-8")
    monkeypatch.chdir(tmp_path)
    exec(re.search("```python\n(.*?)```", page, re.DOTALL)[1], {})
    assert capsys.readouterr().out.startswith("100 ") and (tmp_path / "front.csv").exists()
