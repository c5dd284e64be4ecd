import math
import re
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import engine
from benchmarks.designs import DESIGNS
from engine.core.canvas import Canvas
from engine.core.ranking import close_gap, ranking_key
from engine.plugins.errors import PluginError, PluginWarning
from engine.plugins.loading import unload_plugin
from engine.simulation.simulation import Simulation
from tests.engine.plugins.test_own_problem import setup_of

FORMULA = {
    "name": "formula",
    "expression": "x + y",
    "constraints": "x*x + y*y <= 0.25; y >= -0.3",
    "lower": -1,
    "upper": 1,
}
HANDLINGS = ("feasibility-first", "penalty", "repair")


def total(genes):
    return genes[..., 0] + genes[..., 1]


def in_disc(genes):
    x, y = genes.T
    return x * x + y * y - 0.25, -0.3 - y


def violations(genes):
    return np.maximum(in_disc(genes), 0).sum(axis=0)


def test_keys_follow_debs_rules_and_keep_their_order_without_the_gap():
    best_first = [(5, 0), (-1e100, 0), (9, 1e-20), (99, 1), (99, 1 + 1e-15), (1e9, math.inf)]
    keys = [ranking_key(score, violation, math.inf) for score, violation in best_first]
    assert (np.diff(keys) < 0).all()
    near = np.array([ranking_key(*row, math.inf) for row in [(5, 0), (3, 0), (9, 1), (9, 2)]])
    close_gap(near)
    assert (np.diff(near) < 0).all()
    assert near[:2].tolist() == [5, 3]
    assert near[-1] > 0


@pytest.mark.parametrize("handling", HANDLINGS)
@pytest.mark.parametrize("reuse", ["parents", "all"])
def test_a_formula_and_a_function_make_one_run_that_shows_only_true_values(handling, reuse):
    changes = {"problem.constraint_handling": handling, "evaluation.reuse": reuse}
    typed = engine.load({"seed": 1, "problem": FORMULA, "stop": {"generations": 3}}, changes)
    own = [setup_of(total, None, changes, constraints=in_disc, batch=b) for b in (False, True)]
    simulation = Simulation(typed)
    for _ in range(4):
        shown = simulation.snapshot()
        genes = typed.problem.encoding.unpack(shown.genes)
        assert shown.fitness.tolist() == total(genes).tolist()
        assert shown.violation.tolist() == violations(genes).tolist()
        assert shown.feasible.tolist() == (shown.violation == 0).tolist()
        assert shown.statistics["best"] == shown.fitness[shown.feasible].min()
        assert shown.statistics["mean"] == pytest.approx(
            np.average(shown.fitness, weights=shown.copies)
        )
        assert violations(np.array(shown.summary["best_genotype"])) == 0
        simulation.step()
    assert all(engine.run(setup).final.state == shown.state for setup in own)


@pytest.mark.parametrize("selection", ["tournament", "roulette"])
def test_selection_prefers_feasible_rows_and_still_tells_them_apart(selection):
    first = ["-0.2 -0.2", "0.3 0.3", "-1 -1"]
    setup = engine.load(
        {"seed": 1, "problem": FORMULA, "algorithm": "sga", "selection": {"name": selection}},
        {"population": {"size": 3, "offspring": 3000, "first": first}},
    )
    simulation = Simulation(setup)
    simulation.step()
    good, poor, infeasible = np.bincount(simulation.core.pool[:3000], minlength=3)
    assert good > 1.3 * poor > 1.3 * 1.3 * infeasible


def test_a_run_without_a_feasible_genotype_says_so_and_gives_the_least_violation():
    seen = []

    def never(genes):
        seen.append(1 + genes @ genes)
        return seen[-1]

    changes = {"extinction": {"name": "periodic", "period": 3}, "stop.target": 0}
    summary = engine.run(setup_of(total, None, changes, constraints=never)).summary
    assert summary["stop_reason"] == "generations"
    assert summary["best_fitness"] is summary["final_best_fitness"] is None
    assert (summary["violation"], summary["feasible_share"]) == (min(seen), 0)
    assert f"The least violation was {min(seen):.6g}" in summary["message"]


def test_the_least_violation_counts_a_generation_that_the_budget_cut_short(tmp_path):
    problem = {"name": "formula", "expression": "x", "constraints": "x^2 <= -1"}
    setup = engine.load({"problem": problem, "stop": {"evaluations": 95}})
    results = (engine.run(setup.changed({"seed": seed})) for seed in range(20))
    result = next(run for run in results if run.summary["violation"] < run.final.violation.min())
    result.save(tmp_path / "run.muga")
    again = engine.run(engine.load(tmp_path / "run.muga"))
    assert again.summary["violation"] == result.summary["violation"]


@pytest.mark.parametrize("reuse", ["parents", "all"])
def test_a_constraint_is_paid_once_through_a_failure_and_a_rewind(reuse):
    calls, failures = Counter(), [RuntimeError("fell over")]

    def counted(genes):
        calls[genes.tobytes()] += 1
        return in_disc(genes)

    def shaky(genes):
        if len(calls) == 130 and failures:
            raise failures.pop()
        return total(genes)

    changes = {"evaluation.reuse": reuse, "stop.generations": 6}
    simulation = Simulation(setup_of(shaky, None, changes, constraints=counted))
    start = simulation.checkpoint()
    with pytest.raises(PluginError, match="fell over"):
        simulation.step(6)
    simulation.step(6)
    end = simulation.checkpoint()
    simulation.restore(start)
    simulation.step(6)
    assert simulation.checkpoint() == end
    assert calls.total() == end.counters["evaluations"]


PLUGIN = """
@engine.problem(engine.Integers(3, 0, 9), constraints=lambda genes: genes.sum() - LIMIT)
def capped(genes):
    return genes @ [1, 2, 3]
"""


def test_a_saved_run_resumes_exactly_opens_without_code_and_notices_another_constraint(
    plugin, tmp_path
):
    path = plugin(PLUGIN.replace("LIMIT", "12"))
    setup = engine.load(
        {"seed": 1, "problem": {"name": "capped"}, "evaluation": {"reuse": "all"}},
        {"stop.generations": 2, "algorithm": "mga"},
    )
    saved, longer = tmp_path / "run.muga", {"stop.generations": 4}
    first = engine.run(setup)
    first.save(saved)
    resumed = engine.run(engine.load(saved, longer))
    assert resumed.final.state == engine.run(setup.changed(longer)).final.state
    unload_plugin(path)
    assert engine.run(engine.load(saved)).final.state.population == first.final.state.population
    plugin(PLUGIN.replace("LIMIT", "5"))
    with pytest.warns(PluginWarning):
        tightened = engine.run(engine.load(saved, longer))
    assert sum(tightened.summary["best_genotype"]) <= 5


@pytest.mark.parametrize("root", [math.sqrt, np.sqrt, lambda x: float(x) ** 0.5])
@pytest.mark.filterwarnings("ignore:invalid value")
def test_the_fitness_need_not_be_defined_where_a_constraint_is_broken(root):
    setup = setup_of(lambda genes: root(genes[0]), constraints=lambda genes: -genes[0])
    summary = engine.run(setup).summary
    assert summary["best_fitness"] == root(summary["best_genotype"][0])


@pytest.mark.parametrize("size", [2, 5])
@pytest.mark.parametrize(
    "form", [tuple, np.array, np.column_stack, lambda parts: np.column_stack(parts).tolist()]
)
def test_a_batch_may_have_its_constraints_as_rows_or_as_columns(form, size):
    changes = {"population.size": size, "stop.generations": 0}
    setup = setup_of(total, None, changes, constraints=lambda x: form(in_disc(x)), batch=True)
    final = engine.run(setup).final
    assert final.violation.tolist() == violations(final.genes.view(float)).tolist()


@pytest.mark.parametrize(
    ("constraints", "batch", "cause"),
    [
        (lambda x: x[0] <= 3, False, "True or False.*return x \\+ y - 3"),
        (lambda x: [0.5, x[0] <= 3], False, "True or False"),
        (lambda x: None, False, "return statement"),
        (lambda x: "fine", False, "the str"),
        (lambda x: [0.0, math.nan], False, "nan for constraint 2"),
        (lambda x: x[7], False, "IndexError"),
        (lambda x: x.sum(), True, "each of 48 rows"),
        (lambda x: [x[:, 0], x[0]], True, "different shapes"),
        (lambda x: x[:, 0] * math.nan, True, "nan for constraint 1"),
    ],
)
def test_a_wrong_result_names_its_cause(constraints, batch, cause):
    changes = {"population.size": 48}
    with pytest.raises(PluginError, match=f"^The constraints function.*{cause}"):
        engine.run(setup_of(total, None, changes, constraints=constraints, batch=batch))


@pytest.mark.parametrize(
    "space", [engine.Bits(20), engine.Permutation(8), engine.Variables(a=engine.Integer(0, 99))]
)
def test_repair_suits_every_encoding(space):
    def numbers(genes):
        return np.array([*genes.values()]) if isinstance(genes, dict) else genes[:6]

    limit = {"Bits": 2, "Permutation": 18, "Variables": 30}[type(space).__name__]
    shares = []
    for handling in ("feasibility-first", "repair"):
        changes = {"problem.constraint_handling": handling, "replacement.name": "generational"}
        changes |= {"algorithm": "sga", "selection.name": "uniform", "stop.generations": 1}
        setup = setup_of(
            lambda genes: numbers(genes).sum(), space, changes, "max",
            constraints=lambda genes: numbers(genes).sum() - limit,
        )  # fmt: skip
        shares.append(engine.run(setup).summary["feasible_share"])
    assert shares[1] > 1.5 * shares[0]


@pytest.mark.parametrize("name", DESIGNS)
def test_the_default_reaches_the_best_known_design(name):
    design = {"name": "formula", **DESIGNS[name], "tolerance": 1e-7 * DESIGNS[name]["optimum"]}
    summary = engine.run(engine.load({"seed": 1, "problem": design})).summary
    assert (summary["stop_reason"], summary["violation"]) == ("optimum", 0)


def test_the_manuals_examples_run():
    page, found = (Path(__file__).parents[3] / "docs/own-problem.md").read_text("utf-8"), {}
    for code in re.findall("```python\n(.*?)```", page, re.DOTALL):
        exec(code, found)
    setup = engine.load({"seed": 1, "problem": {"name": "can"}, "stop": {"evaluations": 3000}})
    final, canvas = engine.run(setup).final, Canvas()
    assert final.summary["best_phenotype"] == "7.5 cm wide, 7.5 cm tall"
    setup.problem.draw(final.best_genes, canvas)
    assert canvas.shapes
