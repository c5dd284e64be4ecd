from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import engine
from engine.bench import Sample, Subject, apply_once, evaluator, harness, measure, random_sample
from engine.bench.roles import BENCH_ROLES
from engine.bench.watchdog import Cancelled
from engine.playback import Playback
from engine.setups.objectives import operators_for
from engine.stages.roles import PLUGIN_ROLES
from tests.faults import FAULTY, write


def problem_of(name, **values):
    return engine.load({"problem": {"name": name, **values}}).problem


ONEMAX = problem_of("onemax", length=8)
PEGS = problem_of("mastermind")
STAIRS = Sample.of(ONEMAX.encoding, ["10000000", "11000000", "11100000"], [2, 1, 1])


def measured(role, name, problem=ONEMAX, sample=None, trials=20_000, **values):
    subject = Subject.named(role, name, problem.encoding, **values)
    sample = sample or random_sample(problem.encoding, role, 1, subject.counts_clones)
    return measure(subject, problem, sample, trials)


def test_one_point_crossover_has_its_positional_bias():
    result = measured("crossover", "n-point", trials=100_000)
    assert result.trials == 100_000
    assert result.figures["declared"].value == 0.75
    assert result.figures["changed"].value == pytest.approx(0.75, abs=0.006)
    assert result.charts["positions"].y == pytest.approx(0.75 * np.arange(8) / 7, abs=0.007)
    # A cut at 1 or 7 leaves both children one gene from a parent, and so on.
    shares = [0.25, *(0.75 * cuts / 7 for cuts in (2, 2, 2, 1))]
    assert result.charts["distance"].y == pytest.approx(shares, abs=0.007)


def test_positions_where_the_parents_agree_have_no_rate():
    sample = Sample.of(ONEMAX.encoding, ["00001111", "00000000"], [5, 2])
    result = measured("crossover", "uniform", sample=sample, probability=1)
    rates = result.charts["positions"].y
    assert np.isnan(rates[:4]).all() and rates[4:] == pytest.approx([0.5] * 4, abs=0.02)
    assert result.figures["changed"].value == pytest.approx(14 / 16, abs=0.02)


def test_bit_flip_distances_are_binomial_and_fitness_follows():
    sample = Sample.of(ONEMAX.encoding, ["00000000"])
    result = measured("mutation", "bit-flip", sample=sample, probability=0.25)
    assert result.charts["distance"].y[:3] == pytest.approx([0.1001, 0.267, 0.3115], abs=0.012)
    assert result.figures["genes"].value == pytest.approx(0.25, abs=0.005)
    assert result.charts["fitness"].x[0] == 1 and result.figures["improved"].value == 1


def test_an_improvement_lowers_a_minimised_fitness():
    problem = problem_of("sphere", dimensions=2)
    result = measured("mutation", "gaussian", problem, Sample.of(problem.encoding, [[0, 0]]))
    assert result.figures["improved"].value == 0 and result.charts["fitness"].x[-1] > 1


@pytest.mark.parametrize(("name", "lost"), [("inversion", 2), ("insertion", 3), ("swap", 4)])
def test_a_move_on_a_tour_replaces_its_number_of_edges(name, lost):
    edges = measured("mutation", name, problem_of("tsp", cities=30)).charts["edges"]
    assert edges.x[0] == edges.x[edges.y.argmax()] == 30 - lost


def test_edge_recombination_keeps_more_edges_than_pmx():
    tours = problem_of("tsp", cities=30)
    kept = [
        measured("crossover", name, tours, trials=2000) for name in ("edge-recombination", "pmx")
    ]
    assert kept[0].figures["edges"].value > kept[1].figures["edges"].value + 0.05


def test_strength_against_clone_number_follows_the_wave():
    problem = problem_of("onemax", length=100)
    strength = measured("mutation", "wave", problem).charts["clones"]
    values = Subject.named("mutation", "wave").values
    width, power = (value for name, value in values.items() if name != "probability")
    wave = ((1 - np.cos(np.arange(8) / width)) / 2) ** power
    assert strength.y == pytest.approx(100 * np.minimum(1, 0.01 + wave), abs=0.5)


def test_a_multiset_crossover_is_measured_mating_by_mating():
    problem = problem_of("onemax", length=100)
    strength = measured("crossover", "multiset-uniform", problem, probability=1).charts["clones"]
    assert strength.y[1:] == pytest.approx(50 / np.arange(2, 7), abs=0.4)


def test_the_cloud_of_arithmetic_crossover_lies_between_the_parents():
    problem = problem_of("sphere", dimensions=2)
    sample = Sample.of(problem.encoding, [[-1, -2], [2, 4]])
    cloud = measured("crossover", "multiset-arithmetic", problem, sample).cloud
    assert cloud.parents.tolist() == [[-1, -2], [2, 4]] and len(cloud.children) == 2000
    assert cloud.ground[0, 0] == pytest.approx(2 * cloud.lower[0] ** 2)
    cloud = measured("crossover", "arithmetic", problem, sample).cloud
    assert (cloud.children >= [-1, -2]).all() and (cloud.children <= [2, 4]).all()


@pytest.mark.parametrize("kind", ["multiset", "simple"])
def test_tournament_shares_and_intensity(kind):
    result = measured("selection", "tournament", sample=replace(STAIRS, kind=kind))
    observed, _, expected = result.plots["shares"].lines
    assert result.plots["shares"].x.names == ("P2", "P1", "P0")
    assert (expected.label, expected.y) == ("expected", pytest.approx([7 / 16, 5 / 16, 4 / 16]))
    assert observed.y == pytest.approx(expected.y, abs=0.012)
    gain = (35 / 16 - 7 / 4) / np.std([1, 1, 2, 3])
    assert result.figures["intensity"].value == pytest.approx(gain, abs=0.03)


def test_takeover_is_quicker_under_more_pressure():
    curves = [measured("selection", "tournament", size=n).charts["takeover"].y for n in (1, 2, 8)]
    assert [curve[0] for curve in curves] == [1 / 64] * 3
    assert curves[0][5] < 0.1 < curves[1][5] < 0.9 < curves[2][5]


def test_replacement_by_the_best_keeps_exactly_them():
    sample = Sample.of(ONEMAX.encoding, ["10000000", "11110000"], None, ["11100000", "00000000"])
    result = measured("replacement", "best", sample=sample)
    assert result.plots["shares"].x.names == ("P1", "O0", "P0", "O1")
    assert result.charts["shares"].y.tolist() == [0.5, 0.5, 0, 0]
    assert (result.figures["children"].value, result.figures["best"].value) == (0.5, 1)
    assert (64 * result.charts["takeover"].y[:8]).tolist() == [1, 2, 4, 8, 16, 32, 64, 64]


def test_rescaling_shows_copies_before_and_after():
    sample = Sample.of(ONEMAX.encoding, np.eye(8)[:4], [9, 4, 2, 1])
    after, before = measured("rescaling", "adaptive", sample=sample).plots["copies"].lines
    assert (before.y.tolist(), after.y.tolist()) == ([9, 4, 2, 1], [4, 2, 1, 1])


def test_a_periodic_trigger_keeps_its_period():
    result = measured("extinction", "periodic", period=250)
    assert result.charts["waits"].x.tolist() == [250] and result.figures["rate"].value == 0.004


def test_a_twice_tossed_coin_shows_as_056(tmp_path):
    engine.load_plugin(write(tmp_path, FAULTY["tosses_twice"][2]))
    figures = measured("crossover", "tosses-twice", trials=5000).figures
    assert figures["declared"].value == 0.75
    assert figures["changed"].value == pytest.approx(0.5625, abs=0.025)


def test_results_depend_on_the_seed_and_not_on_batches(monkeypatch):
    subject, sample = Subject.named("crossover", "uniform"), STAIRS
    first, other = (measure(subject, ONEMAX, sample, 500, seed) for seed in (1, 2))
    monkeypatch.setattr(harness, "_BATCH_SECONDS", 0)
    assert measure(subject, ONEMAX, sample, 500, 1).figures == first.figures != other.figures


def test_a_costly_fitness_is_called_within_a_budget(monkeypatch, tmp_path):
    source = "calls = []\n@engine.problem(engine.Reals(2))\ndef costly(genes):\n"
    source += "    calls.append(__import__('time').sleep(0.01))\n    return genes.sum()"
    (plugin,) = engine.load_plugin(write(tmp_path, source))
    monkeypatch.setattr(evaluator, "BUDGET_SECONDS", 0.2)
    assert measured("mutation", "gaussian", problem_of("costly")).trials == 20_000
    assert 2 < len(plugin.code.function.__globals__["calls"]) < 40


def test_cancelling_ends_even_an_endless_loop(tmp_path):
    engine.load_plugin(write(tmp_path, FAULTY["always_hangs"][2]))
    answers = iter([False] * 4)
    with pytest.raises(Cancelled):
        subject = Subject.named("mutation", "always-hangs")
        measure(subject, ONEMAX, STAIRS, cancelled=lambda: next(answers, True))


def run_of(algorithm, generations):
    document = {"algorithm": algorithm, "seed": 1, "problem": {"name": "rosenbrock"}}
    simulation = engine.Simulation(engine.load(document))
    simulation.step(generations, heed_stop=False)
    return simulation


@pytest.mark.parametrize("kind", ["multiset", "simple"])
@pytest.mark.parametrize("problem", ["sphere", "onemax", "tsp"])
def test_every_breeding_operator_is_measured_and_played(problem, kind):
    problem = engine.load({"problem": {"name": problem}}).problem
    sample = replace(random_sample(problem.encoding, "breeding", 1), kind=kind)
    for name, component in operators_for("breeding", problem).items():
        subject = Subject.of(component)
        if component.mates:
            with pytest.raises(engine.InputError, match="calls other operators"):
                measure(subject, problem, sample, 240)
            continue
        result = measure(subject, problem, sample, 240)
        assert result.trials == 240 and result.figures["changed"].value > 0.9, name
        playback = Playback(apply_once(subject, problem, sample))
        assert sum(event.kind in ("birth", "newcomer") for event in playback.events) == 12, name
        assert all(step.figure for event in playback.events for step in playback.steps(event))


def test_the_bench_counts_the_genes_that_a_trial_takes_from_its_mutant():
    problem = engine.load({"problem": {"name": "sphere"}}).problem
    subject = Subject.named("breeding", "differential-evolution", rate=0.3)
    result = measure(subject, problem, random_sample(problem.encoding, "breeding", 1), 20_000)
    assert result.figures["genes"].value == pytest.approx(0.3 + 0.7 / 10, abs=0.005)


@pytest.mark.parametrize("algorithm", ["cma-es", "pso"])
def test_a_sample_from_a_run_breeds_with_what_the_run_has_learnt(algorithm):
    simulation = run_of(algorithm, 150)
    setup, sample = simulation.setup, Sample.of_run(simulation.setup, simulation.checkpoint())
    blank = replace(sample, parents=replace(sample.parents, columns={}), memory={})
    learnt, fresh = (
        measure(Subject.of_setup(setup, "breeding"), setup.problem, each, 1000).figures["distance"]
        for each in (sample, blank)
    )
    assert learnt.value < fresh.value / 5


def test_each_role_of_a_plug_in_has_a_record():
    assert tuple(BENCH_ROLES) == ("breeding", *PLUGIN_ROLES)


def test_uniform_crossover_of_integers_counts_only_positions_where_the_parents_differ():
    first = np.zeros(PEGS.encoding.length) + PEGS.encoding.lower
    sample = Sample.of(PEGS.encoding, [first, first + (np.arange(len(first)) < 3)])
    rates = measured("crossover", "uniform", PEGS, sample, probability=1).charts["positions"].y
    assert rates[:3] == pytest.approx([0.5] * 3, abs=0.02) and np.isnan(rates[3:]).all()


def test_self_adaptive_mutation_starts_from_the_step_sizes_of_the_run():
    setup = engine.load(
        {"problem": {"name": "sphere", "dimensions": 25}, "mutation": {"name": "self-adaptive"}}
    )
    state = engine.Simulation(setup).checkpoint()
    state.population.columns["step_size"][:] = 0.001
    sample = Sample.of_run(setup, state)
    result = measured("mutation", "self-adaptive", setup.problem, sample)
    assert np.median(result.charts["column.step_size"].counted) == pytest.approx(0.001, rel=0.02)
    assert result.figures["distance"].value == pytest.approx(0.001 * 25**0.5, rel=0.05)


def test_the_cloud_skips_fixed_variables():
    def cloud(lower, upper):
        problem = replace(
            problem_of("sphere", dimensions=3), encoding=engine.Reals(3, lower, upper)
        )
        sample = Sample.of(problem.encoding, [[2, 0, 1]])
        return measured("mutation", "gaussian", problem, sample, 100).cloud

    plane, curve = cloud([2, -1, -3], [2, 1, 3]), cloud([2, 0, -3], [2, 0, 3])
    assert (plane.axes.tolist(), plane.parents.tolist()) == ([1, 2], [[0, 1]])
    assert plane.ground[0, 0] == pytest.approx(4 + 1 + 9)
    assert curve.axes.tolist() == [2] and curve.parents[0] == pytest.approx([1, 5], abs=0.001)
    assert cloud([2, 0, 1], [2, 0, 1]) is None


def test_an_encoding_without_aligned_positions_has_no_rates_by_position(monkeypatch):
    monkeypatch.setattr(engine.Integers, "is_aligned", False)
    result = measured("mutation", "creep", PEGS, trials=100)
    assert list(result.plots) == ["distance", "fitness"] and "genes" not in result.figures


@pytest.mark.parametrize("source", ["mga-knapsack", {"problem": {"name": "mastermind"}}], ids=str)
@pytest.mark.parametrize("kind", ["multiset", "simple"])
@pytest.mark.parametrize("role", PLUGIN_ROLES)
def test_every_operator_is_measured_and_played_on_a_runs_population(role, kind, source):
    setup = engine.load(source, {"seed": 1, "population.kind": kind, "population.size": 9})
    simulation = engine.Simulation(setup)
    simulation.step(5)
    state = simulation.checkpoint()
    sample = Sample.of_run(setup, state, role == "replacement")
    assert sample.parents.copies.sum() == state.population.copies.sum()
    for name, component in operators_for(role, setup.problem).items():
        subject = Subject.of(component)
        result = measure(subject, setup.problem, sample, 200)
        assert result.trials > 0 and result.charts, name
        events = Playback(apply_once(subject, setup.problem, sample)).events
        assert all(event.text and event.figure for event in events), name


@pytest.mark.parametrize(
    ("attempt", "words"),
    [
        (lambda: Sample.of(ONEMAX.encoding, []), "at least one parent"),
        (lambda: Sample.of(ONEMAX.encoding, ["101"]), "3 genes, not 8"),
        (lambda: Sample.of(ONEMAX.encoding, ["1" * 8], [0]), "at least one copy"),
        (lambda: Sample.of(ONEMAX.encoding, ["1" * 8], [1, 2]), "for each of the 1"),
        (lambda: Sample.of(ONEMAX.encoding, ["1" * 8], [10**9]), "up to 100,000"),
        (lambda: measured("mutation", "swap"), "does not work on bits"),
        (
            lambda: measure(Subject.named("crossover", "uniform", PEGS.encoding), ONEMAX, STAIRS),
            "'uniform' for integers does not work on bits",
        ),
        (lambda: measured("mutation", "one-bit", trials=0), "from 1 to"),
        (lambda: measured("replacement", "best", sample=STAIRS), "at least one child"),
        (lambda: measured("selection", "rank", problem_of("onemax"), STAIRS), "another encoding"),
        (
            lambda: measured("crossover", "uniform", sample=Sample.of(ONEMAX.encoding, ["1" * 8])),
            "two different parents",
        ),
    ],
)
def test_bad_input_is_refused(attempt, words):
    with pytest.raises(engine.InputError, match=words):
        attempt()


def test_the_manuals_example_runs(capsys):
    manual = (Path(__file__).parents[3] / "docs" / "bench.md").read_text("utf-8")
    exec(manual.partition("```python")[2].partition("```")[0], {})
    assert capsys.readouterr().out.startswith(("0.74", "0.75"))
