import math

import numpy as np
import pytest
from scipy import stats

import engine
from engine.compiler.structs import Floats
from engine.operators.cma_es import MAX_GENES, CmaSettings, set_children
from engine.playback import Playback

BOX = engine.Reals(6, -5, 5)
TURN = np.linalg.qr(np.random.default_rng(0).normal(size=(6, 6)))[0]
ALGORITHMS = "cma-es", "es", "one-plus-one", "umda"


def simulation(algorithm, name="sphere", dimensions=10, seed=1, **tables):
    problem = {"name": name, "dimensions": dimensions}
    document = {"algorithm": algorithm, "seed": seed, "problem": problem, "stop": {}}
    return engine.Simulation(engine.load(document, tables))


def state(run) -> dict[str, Floats]:
    return {key.rpartition(".")[2]: values for key, values in run.checkpoint().memory.items()}


def square(triangle, size):
    matrix = np.zeros((size, size))
    matrix[np.tril_indices(size)] = triangle
    return matrix


def evaluations_to_target(run):
    run.step(1000)
    return run.evaluations if run.stop_reason == "target" else math.inf


def own_counts(name, dimensions, active=True):
    tables = {"stop": {"target": 1e-8, "optimum": False}, "breeding": {"active": active}}
    runs = (simulation("cma-es", name, dimensions, seed, **tables) for seed in range(1, 22))
    return [*map(evaluations_to_target, runs)]


@pytest.mark.parametrize(
    ("name", "active", "low", "high"),
    [
        ("sphere", True, 1420, 1585),
        ("rosenbrock", True, 4798, 5700),
        ("rosenbrock", False, 5785, 6460),
    ],
)
def test_cma_es_needs_as_many_evaluations_as_pycma_did(name, active, low, high):
    """The limits are the quartiles of pycma 4.6.0, from `python -m benchmarks.strategies`."""
    assert low <= np.median(own_counts(name, 10, active)) <= high


def test_cma_es_matches_pycma_within_chance():
    pytest.importorskip("cma")
    from benchmarks.strategies import pycma_evaluations

    theirs = [pycma_evaluations("sphere", 5, seed, True) for seed in range(1, 13)]
    assert stats.mannwhitneyu(own_counts("sphere", 5), theirs).pvalue > 0.01


def test_the_settings_are_those_that_pycma_has_for_ten_genes():
    s = CmaSettings(simulation("cma-es").core)
    set_children(s, 10, 10)
    assert len(s.weights) == 10
    assert s.weights[:5] == pytest.approx([0.456273, 0.270753, 0.162231, 0.085234, 0.02551], 1e-4)
    assert s.weights[5:] == pytest.approx([-0.08001, -0.22176, -0.34455, -0.45286, -0.54975], 1e-3)
    expected = 3.167299, 0.294990, 0.0152838, 0.0235518
    assert (s.mu_eff, s.c_c, s.c_1, s.c_mu) == pytest.approx(expected, 1e-5)


def test_the_size_follows_the_genes_unless_it_is_given():
    setup = simulation("cma-es", dimensions=2).setup
    sizes = [setup.changed({"problem.dimensions": n})["population.size"] for n in (1, 2, 30, 100)]
    assert sizes == [4, 6, 14, 17]
    assert setup.changed({"population.size": 9, "problem.dimensions": 30})["population.size"] == 9


def test_the_covariance_learns_the_inverse_of_a_turned_ellipsoid():
    hessian = TURN @ np.diag(np.logspace(0, 6, 6)) @ TURN.T
    result = engine.minimize(
        lambda x: x @ hessian @ x, BOX, algorithm="cma-es", evaluations=2700, seed=1
    )
    memory = result.final.state.memory
    a, c = (square(memory[f"breeding.cma-es.{name}"], 6) for name in ("factor", "covariance"))
    assert np.tril(a @ a.T) == pytest.approx(c, abs=1e-12 * c.max())
    assert np.linalg.cond(a.T @ hessian @ a) < 30


HARD = {
    "a corner": lambda x: (5 - x).sum(1),
    "a valley that ends on bounds": lambda x: (
        ((x - [5, -5, 5, 0, 1, 2]) @ TURN) ** 2 @ np.logspace(0, 6, 6)
    ),
    "a condition of 1e14": lambda x: ((x - 1) @ TURN) ** 2 @ np.logspace(0, 14, 6),
}


@pytest.mark.parametrize("name", HARD)
def test_cma_es_reaches_an_awkward_optimum(name):
    options = {"evaluations": 12_000, "target": 1e-8, "batch": True, "seed": 1}
    assert engine.minimize(HARD[name], BOX, algorithm="cma-es", **options).best_fitness <= 1e-8


def test_cma_es_follows_a_constraint():
    result = engine.minimize(
        lambda x: x @ x, BOX, constraints=lambda x: [3 - x.sum()], algorithm="cma-es",
        evaluations=3000, seed=1,
    )  # fmt: skip
    assert result.best_fitness == pytest.approx(1.5, abs=1e-6)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize(
    "problem",
    [
        {"expression": "0 * x * y"},
        {"expression": "x^2 + y^2"},
        {"expression": "(x - y - 1)^2"},
        {"expression": "abs(x) + y", "lower": [-1e300, 2], "upper": [1e300, 2]},
        {"expression": "x + y", "lower": [0, 1], "upper": [1e-300, 1 + 1e-15]},
        {"expression": "x + y", "lower": 1, "upper": 1},
    ],
    ids=str,
)
def test_a_run_far_past_convergence_stays_finite_and_in_bounds(algorithm, problem):
    document = {"algorithm": algorithm, "seed": 1, "problem": {"name": "formula", **problem}}
    run = engine.Simulation(engine.load(document))
    run.step(20_000 if algorithm == "cma-es" else 1000, heed_stop=False)
    lower, upper = run.setup.problem.encoding.bounds
    assert all(np.isfinite(values).all() for values in state(run).values())
    assert ((lower <= run.population) & (run.population <= upper)).all()


@pytest.mark.parametrize(
    "population",
    [{"size": 1}, {"size": 5, "offspring": 30}, {"size": 2000}, {"kind": "multiset"}],
    ids=str,
)
def test_cma_es_takes_any_population(population):
    run = simulation("cma-es", dimensions=2, population=population)
    run.step(150, heed_stop=False)
    assert all(np.isfinite(values).all() for values in state(run).values())
    assert run.best_fitness < (1e-12 if population != {"size": 1} else math.inf)


def test_cma_es_starts_at_a_given_genotype_and_afresh_after_an_extinction():
    run = simulation("cma-es", dimensions=3, population={"first": [[0.1, 0.2, 0.0]]})
    run.step()
    assert state(run)["mean"].tolist() == [0.1, 0.2, 0.0]
    run.step(50)
    assert state(run)["step_size"] < 1e-3
    run.extinguish()
    best = run.population[run.snapshot().best_row].tolist()
    run.step()
    now = state(run)
    assert (now["mean"].tolist(), now["step_size"], now["path"].any()) == (best, 0.3, False)
    assert (square(now["covariance"], 3) == np.eye(3)).all()


def test_what_makes_no_sense_is_refused_with_the_reason():
    with pytest.raises(engine.InputError, match="cma-es works only on reals"):
        engine.load({"algorithm": "cma-es", "problem": {"name": "tsp"}})
    with pytest.raises(engine.InputError, match="up to 500 genes, and this problem has 501"):
        simulation("cma-es", dimensions=MAX_GENES + 1)


@pytest.mark.parametrize("algorithm", [*ALGORITHMS, "de", "l-shade", "pso", "annealing"])
def test_a_search_that_is_saved_and_opened_equals_minimize(algorithm, tmp_path):
    search = engine.Search(BOX, "min", seed=1, algorithm=algorithm)
    for _ in range(4):
        search.save(tmp_path / "search.muga")
        search = engine.Search.open(tmp_path / "search.muga")
        search.tell([each @ each for each in search.ask()])
    spent = search.result.summary["evaluations"]
    whole = engine.minimize(lambda x: x @ x, BOX, algorithm=algorithm, evaluations=spent, seed=1)
    assert np.array_equal(search.result.population, whole.population)


def test_the_one_fifth_rule_sets_the_step_by_each_periods_successes():
    run = simulation("one-plus-one")
    run.step(3000, heed_stop=False)
    best, steps = run.history["best"], run.history["breeding.step_size"]
    successes = (np.diff(best) < 0).reshape(-1, 10).sum(axis=1)[:-1]
    assert steps[11::10] / steps[1:-10:10] == pytest.approx(0.817 ** np.sign(2.0 - successes))
    assert best[-1] < 1e-20


@pytest.mark.parametrize("recombination", ["discrete", "intermediate", "none"])
@pytest.mark.parametrize("steps", ["one", "each-gene"])
def test_self_adapted_steps_shrink_towards_the_optimum(recombination, steps):
    run = simulation("es", dimensions=5, breeding={"recombination": recombination, "steps": steps})
    run.step(200, heed_stop=False)
    sizes = run.checkpoint().population.columns["step_sizes"]
    assert run.best_fitness < 1e-10 and np.median(sizes) < 1e-5
    assert (sizes == sizes[:, :1]).all() == (steps == "one")


def test_only_a_comma_strategy_forgets_its_best():
    def ever_worse(replacement):
        run = simulation("es", "rastrigin", replacement={"name": replacement})
        run.step(50)
        return (np.diff(run.history["best"]) > 0).any()

    assert (ever_worse("generational"), ever_worse("best")) == (True, False)


@pytest.mark.parametrize("kind", ["simple", "multiset"])
def test_umda_counts_the_ones_of_the_better_half_with_their_copies(kind):
    problem, population = {"name": "onemax", "length": 8}, {"kind": kind, "size": 20}
    document = {"algorithm": "umda", "seed": 1, "problem": problem, "population": population}
    run = engine.Simulation(engine.load(document))
    for _ in range(6):
        now = run.snapshot()
        best = np.repeat(now.order, now.copies[now.order])[:10]
        expected = run.population[best].mean(axis=0).clip(1 / 8, 7 / 8)
        run.step(heed_stop=False)
        assert state(run)["chances"] == pytest.approx(expected)
    assert run.best_fitness == 8


def test_umda_fits_a_normal_curve_to_each_real_gene():
    run = simulation("umda")
    best = run.population[run.snapshot().order[:50]]
    run.step()
    assert state(run)["mean"] == pytest.approx(best.mean(axis=0))
    assert state(run)["deviation"] == pytest.approx(best.std(axis=0))


def test_a_generation_learns_once_however_many_children_are_rejected():
    problem = {"name": "knapsack", "constraint": "reject"}
    run = engine.Simulation(engine.load({"algorithm": "umda", "seed": 1, "problem": problem}))
    kinds = [event.kind for event in Playback(run.trace()).events]
    assert kinds.count("learning") == 1 and "rejection" in kinds


def test_the_steps_of_cma_es_tell_the_state_that_it_reaches():
    run = simulation("cma-es", "rosenbrock", 2)
    run.step(5)
    playback = Playback(run.trace())
    steps = playback.steps(next(each for each in playback.events if each.kind == "learning"))
    titles = ["Choose the best 3", "Move the mean", "Extend the path", "Reshape the ellipse"]
    assert [step.title for step in steps[:4]] == titles
    assert float(steps[4].title.split()[-1]) == pytest.approx(state(run)["step_size"][0], 1e-3)
    means = [float(row[2]) for row in steps[1].figure.table.rows]
    assert means == pytest.approx(state(run)["mean"], 1e-5)
    assert all(step.figure.canvases for step in steps)
