import numpy as np
import pytest

import engine


def onemax(length, kind="mga", **changes):
    tables = {"problem": {"name": "onemax", "length": length}}
    dotted = {key.replace("__", "."): value for key, value in changes.items()}
    return engine.load(f"{kind}-royal-road", tables | dotted)


@pytest.mark.parametrize("kind", ["sga", "mga"])
@pytest.mark.parametrize(("length", "size"), [(4, 128), (1, 128), (1, 1), (2, 3), (65, 7)])
@pytest.mark.parametrize("replacement", ["tournament", "generational"])
def test_awkward_sizes_run(kind, length, size, replacement):
    setup = onemax(length, kind, population__size=size, replacement__name=replacement)
    history = engine.run(setup.changed({"stop.generations": 60})).history
    assert history["generation"].tolist() == list(range(61))
    assert history["support"][0] == (size if kind == "sga" else min(size, 2**length))
    if kind == "sga":
        assert set(history["individuals"]) == {size}
    else:
        assert 1 <= history["support"].min() <= history["support"].max() <= min(size, 2**length)


@pytest.mark.parametrize("length", [4, 128])
def test_rescaling_factor_1_lets_copies_grow(length):
    result = engine.run(onemax(length, rescaling__factor=1, stop__generations=600))
    assert result.summary["individuals"] == result.final.copies.sum() > 2000


@pytest.mark.parametrize("length", [1, 63, 64, 65, 200])
def test_statistics_agree_with_the_formulas(length):
    simulation = engine.Simulation(onemax(length))
    simulation.step(30)
    now = simulation.snapshot()
    bits = np.repeat(now.problem.encoding.unpack(now.genes), now.copies, axis=0)
    n, ones = len(bits), bits.sum(axis=0)
    assert now.ones.tolist() == ones.tolist()
    assert now.statistics["mean"] == pytest.approx(bits.sum(axis=1).mean())
    assert now.statistics["best"] == bits.sum(axis=1).max()
    assert now.statistics["different_alleles"] == ((ones > 0) & (ones < n)).mean()
    diversity = 4 * (ones * (n - ones)).sum() / (n**2 * length)
    assert now.statistics["genetic_diversity"] == pytest.approx(diversity)


def test_untouched_children_are_not_evaluated():
    still = onemax(64, "sga", crossover__probability=0, mutation__probability=0)
    assert engine.run(still).summary["evaluations"] == 128
    crossed = still.changed({"crossover.probability": 1, "stop.generations": 10})
    assert engine.run(crossed).summary["evaluations"] == 11 * 128


def test_a_simple_population_counts_an_optimum_once():
    assert engine.run(onemax(16, "sga", stop__generations=100)).summary["optima_found"] == 1


@pytest.mark.parametrize(
    ("rule", "limit", "column", "met"),
    [
        ("generations", 7, "generation", 7),
        ("evaluations", 1000, "evaluations", 1000),
        ("target", 50, "best_ever", 50),
        ("optimum", True, "best_ever", 64),
    ],
)
def test_a_run_stops_at_the_first_generation_that_meets_a_rule(rule, limit, column, met):
    result = engine.run(onemax(64, stop={rule: limit}))
    assert result.summary["stop_reason"] == rule
    assert result.history[column][-2] < met <= result.history[column][-1]


def test_stagnation_counts_from_the_last_improvement():
    result = engine.run(onemax(64, stop={"stagnation": 20}))
    best = result.history["best_ever"]
    assert result.summary["stop_reason"] == "stagnation"
    assert best[-22] < best[-21] == best[-1]


def test_a_time_limit_stops_the_run():
    assert engine.run(onemax(64, stop={"seconds": 0.01})).summary["stop_reason"] == "seconds"


def test_a_run_that_evaluates_nothing_more_does_not_wait_for_ever():
    setup = onemax(64, crossover__probability=0, mutation__probability=0, stop={"evaluations": 999})
    assert engine.run(setup).summary["stop_reason"] == "stalled"


@pytest.mark.parametrize("stop", [{}, {"extinctions": 3, "generations": False}])
def test_a_run_that_could_never_stop_is_refused(stop):
    with pytest.raises(engine.InputError, match="never end"):
        engine.run(onemax(8, stop=stop))


def test_sparse_records_end_with_the_last_generation_and_change_nothing():
    dense = engine.run(onemax(64, stop__generations=250))
    sparse = engine.run(onemax(64, stop__generations=250, record__every=100))
    assert sparse.history["generation"].tolist() == [0, 100, 200, 250]
    for name, column in sparse.history.items():
        assert column.tolist() == dense.history[name][[0, 100, 200, 250]].tolist()


def test_history_thins_itself_at_its_limit():
    simulation = engine.Simulation(onemax(64))
    simulation.log.limit = 100
    simulation.step(1000)
    assert simulation.log.table[0].tolist() == list(range(0, 1000, 16))


@pytest.mark.parametrize(
    ("target", "low", "high"), [(1e-8, 0, 1e-8), (1e-20, 0, 1e-20), (0, 1e-8, 1e-4)]
)
def test_only_a_target_at_the_optimum_gets_its_tolerance(target, low, high):
    problem, stop = {"name": "sphere", "dimensions": 3}, {"target": target, "evaluations": 10**6}
    summary = engine.run(engine.load({"seed": 1, "problem": problem, "stop": stop})).summary
    assert summary["stop_reason"] == "target"
    assert low <= summary["best_fitness"] <= high


@pytest.mark.parametrize("length", [3, 2100])
def test_a_simple_population_recalls_just_the_children_that_equal_a_parent(length):
    changes = {"evaluation.reuse": "parents", "mutation.probability": 0.3 / length, "seed": 1}
    problem = {"name": "onemax", "length": length}
    setup = engine.load({"algorithm": "sga", "problem": problem}, changes)
    simulation = engine.Simulation(setup.changed({"replacement.name": "generational"}))
    for _ in range(30):
        before = simulation.snapshot()
        simulation.step(heed_stop=False)
        after, parents = simulation.snapshot(), {*map(bytes, before.genes)}
        spent = after.statistics["evaluations"] - before.statistics["evaluations"]
        assert spent == sum(bytes(child) not in parents for child in after.genes)
        assert after.fitness.tolist() == setup.problem.encoding.unpack(after.genes).sum(1).tolist()
