import os
import threading
import time
from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.core import fitness_cache as memo
from engine.simulation.rechecking import CHECKED_ROWS
from engine.timeline.timeline import Timeline
from tests.plugin_setups import setup_with

KINDS = ["multiset", "simple"]


def counting(length=10, **options):
    """Registers the problem `counted`, and returns the list of the genotypes that it is given."""
    seen = []

    @engine.problem(engine.Bits(length), **options)
    def counted(genes):
        seen.extend(np.atleast_2d(genes))
        return genes.sum(axis=-1)

    return seen


@pytest.mark.parametrize("options", [{}, {"batch": True}, {"compiled": True}])
@pytest.mark.parametrize("length", [1, 64, 70, 130])
def test_a_python_fitness_gives_the_run_of_the_built_in_one(options, length):
    engine.problem(engine.Bits(length), optimum=length, **options)(ones_of)
    if options.get("batch"):
        counting(length, optimum=length, batch=True)
    ours = setup_with(problem="counted" if options.get("batch") else "ones-of")
    built_in = setup_with(problem={"name": "onemax", "length": length})
    assert engine.run(ours).final.state == engine.run(built_in).final.state


def ones_of(genes):
    return genes.sum()


@pytest.mark.parametrize("batch", [False, True])
def test_the_genes_are_the_functions_own(batch):
    kept, copies = [], []

    @engine.problem(engine.Bits(20), batch=batch)
    def hoarding(genes):
        fitness = genes.sum(axis=-1)
        genes[..., 0] = 7
        kept.append(genes)
        copies.append(genes.copy())
        return fitness

    final = engine.run(setup_with(problem="hoarding")).final
    assert all(a.dtype == np.int64 and (a == b).all() for a, b in zip(kept, copies, strict=True))
    assert list(final.fitness) == list(final.problem.encoding.unpack(final.genes).sum(axis=1))


@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize("space", [engine.Integers(3000, 0, 9), engine.Reals(4, 0, 9)])
def test_numbers_that_a_function_changes_and_keeps_stay_its_own(space, batch):
    kept = []

    def hoarding(genes):
        fitness = genes.max(axis=-1) + genes[..., 0]
        genes[..., 0] = 77
        kept.append((genes, genes.copy()))
        return fitness

    final = engine.maximize(hoarding, space, batch=batch, algorithm="sga", generations=2).final
    assert all(a.dtype == space.gene_type and (a == b).all() for a, b in kept)
    assert list(final.fitness) == list(final.genes.max(axis=1) + final.genes[:, 0])


def test_parameters_reach_the_function_its_encoding_and_its_optimum():
    @engine.problem(
        lambda size: engine.Reals(size, -1, 1), "min", lambda floor: floor, compiled=True
    )
    def bowl(genes, size=3, floor=0.0):
        return (genes**2).sum() + floor

    result = engine.run(setup_with("reals", problem={"name": "bowl", "size": 5, "floor": 2}))
    best = np.array(result.summary["best_genotype"])
    assert (len(best), result.summary["optimum"]) == (5, 2)
    assert result.summary["best_fitness"] == pytest.approx((best**2).sum() + 2)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("batch", [False, True])
@pytest.mark.parametrize("reuse", ["untouched", "parents", "all"])
def test_the_count_is_the_real_calls_and_rewinding_is_free(kind, batch, reuse):
    seen = counting(batch=batch)
    setup = setup_with(kind=kind, problem="counted", evaluation={"reuse": reuse})
    timeline = Timeline(setup)
    timeline.reach(30)
    end = timeline.simulation.checkpoint()
    assert end.counters["evaluations"] == len(seen)
    assert (len({genes.tobytes() for genes in seen}) == len(seen)) == (reuse == "all")
    timeline.seek(3)
    timeline.trace()
    timeline.reach(30)
    assert timeline.simulation.checkpoint() == end
    assert end.counters["evaluations"] == len(seen)
    assert engine.run(setup.changed({"stop.generations": 30})).final.state == end
    assert 2 * end.counters["evaluations"] == len(seen)  # another run shares nothing


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "tables",
    [
        {"problem": {"name": "onemax", "length": 200}},
        {"problem": {"name": "mz1"}},
        {"problem": {"name": "knapsack", "constraint": "penalty"}},
        {"encoding": "permutation"},
        {"encoding": "reals"},
    ],
)
def test_reusing_all_changes_only_the_count_of_a_built_in_problem(kind, tables):
    setup = setup_with(kind=kind, stop={"generations": 60}, **tables)
    plain, thrifty = (
        engine.run(setup.changed({"evaluation.reuse": r})) for r in ("untouched", "all")
    )
    assert thrifty.final.state.population == plain.final.state.population
    assert thrifty.summary["best_fitness"] == plain.summary["best_fitness"]
    assert thrifty.summary["evaluations"] <= plain.summary["evaluations"]


def test_a_small_space_is_never_evaluated_more_than_once_over():
    problem, extinction = {"name": "onemax", "length": 5}, {"name": "periodic", "period": 2}
    setup = setup_with(problem=problem, extinction=extinction, evaluation={"reuse": "all"})
    assert engine.run(setup.changed({"stop.generations": 100})).summary["evaluations"] == 32


def test_a_branch_counts_as_a_run_of_its_own_and_pays_for_nothing_twice():
    seen = counting()
    setup = setup_with(problem="counted", evaluation={"reuse": "all"})
    other = setup.changed({"mutation.probability": 0.3})
    branched, straight = Timeline(setup), Timeline(setup)
    seen.clear()
    branched.reach(20)
    main_end, main = branched.simulation.checkpoint(), branched.branch
    branched.seek(4)
    branched.edit(setup=other)
    branched.reach(20)
    assert len({genes.tobytes() for genes in seen}) == len(seen)
    straight.reach(4)
    straight.edit(setup=other)
    straight.reach(20)
    assert branched.simulation.checkpoint() == straight.simulation.checkpoint()
    branched.seek(6, main)
    branched.reach(20)
    assert branched.simulation.checkpoint() == main_end


def test_a_saved_run_remembers_what_was_evaluated(tmp_path):
    seen = counting(200)
    mutation = {"name": "bit-flip", "probability": 0.001}
    setup = setup_with(problem="counted", mutation=mutation, evaluation={"reuse": "all"})
    engine.run(setup).save(tmp_path / "run.muga")
    resumed = engine.run(engine.load(tmp_path / "run.muga", {"stop.generations": 40}))
    distinct = len({genes.tobytes() for genes in seen})
    assert distinct == len(seen) - CHECKED_ROWS == resumed.summary["evaluations"]
    assert resumed.final.state == engine.run(setup.changed({"stop.generations": 40})).final.state


def test_past_its_limit_the_memory_stops_growing_and_the_run_still_replays(monkeypatch):
    monkeypatch.setattr(memo, "MAX_REMEMBERED", 20)
    monkeypatch.setattr(memo, "JOURNAL_BYTES", 2000)
    seen = counting()
    simulation = engine.Simulation(setup_with(problem="counted", evaluation={"reuse": "all"}))
    start = simulation.checkpoint()
    simulation.step(12)
    end = simulation.checkpoint()
    assert len(end.cache.order) == 20 < end.counters["evaluations"] == len(seen)
    simulation.restore(start)
    simulation.step(12)
    assert simulation.checkpoint() == end


@pytest.mark.parametrize("batch", [False, True])
def test_a_noisy_fitness_is_never_reused_and_still_repeats(batch):
    @engine.problem(engine.Bits(6), noisy=True, batch=batch)
    def shaky(genes, rng):
        return genes.sum(axis=-1) + rng.normal(size=genes.shape[:-1])

    setup = setup_with(kind="simple", problem="shaky", evaluation={"reuse": "all"})
    result = engine.run(setup)
    # Every parent and child, and at least two more draws of the best, in each generation.
    assert np.diff(result.history["evaluations"]).min() >= 12 + 11 + 2
    assert len(set(result.final.fitness)) == 12
    halfway = engine.run(setup.changed({"stop.generations": 6})).final.state
    resumed = engine.Simulation(setup, replace(halfway, cache=None))
    resumed.step(6)
    assert resumed.checkpoint() == result.final.state


def test_a_pause_gives_up_a_slow_generation_and_keeps_what_was_paid_for():
    calls = []

    @engine.problem(engine.Bits(40))
    def slow(genes):
        calls.append(genes)
        if len(calls) == 15:
            simulation.core.interrupted = True
            time.sleep(0.06)
        return genes.sum()

    simulation = engine.Simulation(setup_with(problem="slow"))
    start = simulation.checkpoint()
    assert simulation.step(5) == 0
    assert len(calls) == 15 and simulation.checkpoint() == start
    simulation.core.interrupted = False
    simulation.step(5)
    assert simulation.summary["evaluations"] == len(calls)


def test_several_cores_give_the_same_run_in_other_processes(plugin, tmp_path):
    plugin(f"""
        import os, pathlib
        @engine.problem(engine.Bits(30), noisy=True)
        def spread(genes, rng, limit=99):
            pathlib.Path({str(tmp_path)!r}, f"{{os.getpid()}}.pid").touch()
            assert genes.sum() <= limit
            return genes.sum() + rng.random()
    """)
    setup = setup_with(problem={"name": "spread", "limit": 24}, evaluation={"cores": 2})
    shared = engine.Simulation(setup)
    shared.step(2)
    assert {path.stem for path in tmp_path.glob("*.pid")} - {str(os.getpid())}
    assert not (tmp_path / f"{os.getpid()}.pid").exists()
    alone = engine.Simulation(setup.changed({"evaluation.cores": 1}))
    for simulation in (shared, alone):
        with pytest.raises(engine.PluginError) as caught:
            simulation.step(1000, heed_stop=False)
        assert caught.value.failure.line == 7
    assert shared.checkpoint() == alone.checkpoint()


def test_a_worker_that_dies_is_an_error_not_a_hang():
    @engine.problem(engine.Bits(30))
    def fatal(genes):
        os._exit(1)

    with pytest.raises(engine.RunError, match="ended without an answer"):
        engine.Simulation(setup_with(problem="fatal", evaluation={"cores": 2}))


def test_a_pause_does_not_wait_for_other_cores_and_loses_none_of_their_work(plugin, tmp_path):
    plugin(f"""
        import os, time
        @engine.problem(engine.Bits(30))
        def held(genes):
            with open({str(tmp_path / "calls")!r}, "a") as calls:
                calls.write("x")
            while os.path.exists({str(tmp_path / "hold")!r}):
                time.sleep(0.01)
            return genes.sum()
    """)
    simulation = engine.Simulation(setup_with(problem="held", evaluation={"cores": 2}))
    (tmp_path / "hold").touch()
    threading.Timer(0.2, setattr, (simulation.core, "interrupted", True)).start()
    assert simulation.step() == 0
    (tmp_path / "hold").unlink()
    simulation.core.interrupted = False
    assert simulation.step(2) == 2
    assert simulation.summary["evaluations"] == len((tmp_path / "calls").read_text())
