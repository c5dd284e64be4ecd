from fractions import Fraction

import numpy as np
import pytest

import engine
from engine.compiler.kernels import call
from engine.problems.knapsack.writing import table_text
from engine.problems.solutions import write_solution


def setup_of(values, weights, capacity, constraint="repair", **tables):
    names = [f"n{item}" for item in range(len(values))]
    table = table_text(names, values, weights, capacity)
    problem = {"name": "knapsack", "table": table, "constraint": constraint}
    return engine.load({"seed": 1, "problem": problem, "stop": {"generations": 20}, **tables})


def repaired_by_the_book(taken, values, weights, capacity):
    taken = taken.copy()
    ratios = [
        Fraction(int(v), int(w)) if w else 10**30 for v, w in zip(values, weights, strict=True)
    ]
    order = sorted(range(len(values)), key=lambda item: -ratios[item])
    for item in reversed(order):
        if taken @ weights > capacity:
            taken[item] = 0
    for item in order:
        if taken @ weights + weights[item] <= capacity:
            taken[item] = 1
    return taken


@pytest.mark.parametrize("size", [1, 2, 63, 64, 65, 200])
@pytest.mark.parametrize("share", [0, 0.05, 0.5, 2])
def test_repair_drops_the_worst_and_adds_the_best(size, share):
    rng = np.random.default_rng(size)
    values, weights = rng.integers(0, 60, (2, size))
    capacity = int(share * weights.sum())
    setup = setup_of(values, weights, capacity)
    run, bits = engine.Simulation(setup).core, setup.problem.encoding
    genes = (rng.random((12, size)) < np.linspace(0, 1, 12)[:, np.newaxis]).astype(int)
    run.brood.load(bits.pack(genes), np.ones(12, int), np.full(12, np.nan))
    call(run.repair, run, run.brood, 0)
    expected = [repaired_by_the_book(row, values, weights, capacity) for row in genes]
    assert (run.brood.genes[:12] == bits.pack(np.array(expected))).all()


@pytest.mark.parametrize("unit", [1, 0.01, 10**9])
def test_the_penalty_is_the_steepest_ratio_times_the_excess(unit):
    values, weights = np.random.default_rng(1).integers(1, 99, (2, 130)) * unit
    capacity = 3000.5 * unit
    setup = setup_of(values, weights, capacity, "penalty")
    first = engine.Simulation(setup).snapshot()
    genes = setup.problem.encoding.unpack(first.genes)
    excess = np.maximum(0, genes @ weights - capacity)
    assert first.fitness == pytest.approx(genes @ values - (values / weights).max() * excess)
    assert (first.feasible == (excess == 0)).all()
    assert 0 < first.feasible.sum() < len(genes)


@pytest.mark.parametrize("constraint", ["repair", "penalty", "reject"])
def test_decimal_weights_add_up_exactly(constraint):
    setup = setup_of([0.1, 0.2, 0.25], [0.1, 0.2, 0.30000001], 0.3, constraint)
    summary = engine.run(setup).summary
    assert (summary["best_genotype"], summary["best_fitness"], summary["gap"]) == ("110", 0.3, 0)


def test_one_unit_short_of_a_huge_optimum_is_not_optimal():
    problem = setup_of([10**14, 10**14 + 1], [1, 1], 1).problem
    problem.settle()
    assert 10**14 < problem.score_reaching(problem.optimum) <= 10**14 + 1


def test_an_overweight_selection_is_never_the_best():
    # At the steepest ratio an excess costs nothing, so overweight rows outscore those that fit.
    summary = engine.run(setup_of([10, 10, 1], [10, 10, 9], 15, "penalty")).summary
    assert summary["final_best_fitness"] == 15
    assert summary["best_fitness"] == summary["optimum"] == 10


def test_without_a_selection_that_fits_there_is_no_best():
    setup = setup_of([1] * 200, [1] * 200, 2, "penalty", stop={"generations": 0})
    summary = engine.run(setup).summary
    assert summary["best_fitness"] is None
    assert "over by" in summary["message"]


def test_reject_gives_up_on_a_tight_knapsack_and_suggests_repair():
    with pytest.raises(engine.InputError, match=r"problem\.constraint.*repair"):
        engine.Simulation(setup_of([1] * 200, [1] * 200, 2, "reject"))


def test_reject_goes_on_when_no_child_ever_fits():
    simple = {"kind": "simple", "size": 4}
    setup = setup_of([1], [2], 1, "reject", population=simple, mutation={"name": "one-bit"})
    summary = engine.run(setup).summary
    assert (summary["generations"], summary["final_best_fitness"]) == (20, 0)


@pytest.mark.parametrize("greedy_start", [True, False])
def test_greedy_is_in_the_first_population_unless_turned_off(greedy_start):
    problem = {"name": "knapsack", "items": "uncorrelated", "greedy_start": greedy_start}
    setup = engine.load({"seed": 1, "problem": problem})
    best = engine.Simulation(setup).summary["best_fitness"]
    assert (best >= setup.problem.greedy) == greedy_start


@pytest.mark.parametrize("size", [100, 1000])
@pytest.mark.parametrize("kind", [1, 2, 3])
def test_the_defaults_end_within_a_thousandth_of_the_optimum(instances, kind, size):
    file = instances / f"knapsack/plain/knapPI_{kind}_{size}_1000_1"
    setup = engine.load({"problem": {"name": "knapsack", "file": file}})
    for seed in range(5):
        summary = engine.run(setup.changed({"seed": seed})).summary
        assert summary["best_fitness"] >= max(setup.problem.greedy, 0.999 * summary["optimum"])


def test_edited_items_survive_a_setup_file_and_a_saved_run(tmp_path):
    names = ['a "b", c', "1;2;3;4", "# Pão", "Capacity"]
    table = table_text(names, [1.234, 2, 3, 1e-7], [1, 0.5, 2, 3], 2.5)
    setup = engine.load({"problem": {"name": "knapsack", "table": table}})
    setup.save(tmp_path / "setup.toml")
    engine.run(setup).save(tmp_path / "run.muga")
    for name in ("setup.toml", "run.muga"):
        problem = engine.load(tmp_path / name).problem
        assert list(problem.items.names) == names
        assert (problem.values.tolist(), problem.capacity) == ([1.234, 2, 3, 1e-7], 2.5)


def test_a_selection_is_written_by_name_and_reads_back(tmp_path):
    table = table_text(["Pão", "Rope", "=1+1"], [5, 1, 7], [0.1, 9, 0.2], 0.3)
    problem = engine.load({"problem": {"name": "knapsack", "table": table}}).problem
    path = tmp_path / "best.csv"
    write_solution(path, problem, problem.encoding.parse("101"))
    assert path.read_text("utf-8-sig").splitlines() == [
        "number,name,value,weight,capacity",
        "1,Pão,5,0.1,0.3",
        "3,'=1+1,7,0.2,0.3",
        ",Total,12,0.3,",
    ]
    again = engine.load({"problem": {"name": "knapsack", "file": path}}).problem
    assert (again.values.tolist(), again.capacity) == ([5, 7], 0.3)
