"""Differential evolution, SHADE, particle swarms and the baselines."""

import math

import numpy as np
import pytest
from scipy import stats

import engine
from benchmarks import swarms
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.playback import Playback
from tests.engine.operators.test_strategies import simulation, state
from tests.engine.playback import test_steps
from tests.setups import CONSTRAINED, SMALL_PROBLEMS

ON_REALS = "de", "shade", "l-shade", "pso"
BASELINES = "hill-climbing", "annealing", "random-search"


def noted(recording, kind):
    rows = recording.details.rows
    return rows[rows[:, 1] == kind, 2:]


def columns(run):
    return run.checkpoint().population.columns


def counts(counter, variant):
    return [counter(variant, "sphere", 5, 40, seed) for seed in range(1, 16)]


@pytest.mark.parametrize("variant", swarms.VARIANTS)
def test_it_needs_as_many_evaluations_as_genoxide(variant):
    pytest.importorskip("genoxide")
    both = (counts(each, variant) for each in (swarms.own_evaluations, swarms.genoxide_evaluations))
    assert stats.mannwhitneyu(*both).pvalue > 0.01


@pytest.mark.parametrize("variant", ["de", "de, best/1"])
def test_de_needs_as_many_evaluations_as_scipy(variant):
    both = (counts(each, variant) for each in (swarms.own_evaluations, swarms.scipy_evaluations))
    assert stats.mannwhitneyu(*both).pvalue > 0.01


@pytest.mark.parametrize("strategy", ["rand-1", "best-1", "current-to-best-1"])
@pytest.mark.parametrize("genes", [3, 70])
def test_each_trial_is_the_papers_formula_and_meets_its_own_target(strategy, genes):
    run = simulation("de", "rastrigin", genes, breeding={"strategy": strategy, "rate": 0.5})
    x, before = run.population.copy(), run.snapshot()
    recording = run.trace()
    births = test_steps.of_kind(Playback(recording), "birth")
    drawn = noted(recording, Draw.ROW)[:, 0].astype(int).reshape(len(x), -1)
    for target, (birth, rows) in enumerate(zip(births, drawn, strict=True)):
        assert len({target, *rows}) == len(rows) + 1
        assert strategy == "rand-1" or before.best_row not in rows
        best, trial = x[before.best_row], birth.after.genes.view(float)
        base = {"rand-1": x[rows[0]], "best-1": best}.get(strategy, (x[target] + best) / 2)
        mutant = base + 0.5 * (x[rows[-2]] - x[rows[-1]])
        mutant = np.where(abs(mutant) > 5.12, (x[target] + np.sign(mutant) * 5.12) / 2, mutant)
        taken = trial != x[target]
        assert taken.any() and trial[taken] == pytest.approx(mutant[taken])
        is_better = run.setup.problem.heights(trial) <= before.fitness[target]
        assert (run.population[target] == (trial if is_better else x[target])).all()


def test_the_rows_of_a_trial_can_be_chosen_but_not_repeated():
    def donors(rows):
        run = simulation("de", choices=[{"generation": 1, "row": rows, "optional": True}])
        return noted(run.trace(), Detail.MUTANT)[0, [0, 2, 3]].tolist(), run.snapshot().passed_over

    assert donors([7, 8, 9]) == ([7, 8, 9], ())
    rows, [sentence] = donors([7, 7, 9])
    assert len({0, *rows}) == 4 and "must differ" in sentence


def test_shade_fills_a_slot_with_weighted_lehmer_means_and_archives_the_beaten():
    run = simulation("shade")
    x, before = run.population.copy(), run.snapshot().fitness
    run.step()
    gains = before - run.snapshot().fitness
    for name in ("factor", "rate"):
        values = columns(run)[name][:, 0]
        expected = (gains * values**2).sum() / (gains * values).sum()
        assert state(run)[f"{name}s"] == pytest.approx([expected, *[0.5] * 5])
    archive = state(run)["archive"].reshape(-1, 10)
    assert (archive[: int(state(run)["archived"][0])] == x[gains > 0]).all()
    run.step(30)
    assert state(run)["archived"] == len(archive) == 260


def test_l_shade_shrinks_on_a_straight_line_and_starts_again_after_an_extinction():
    run = simulation("l-shade", "rastrigin", breeding={"horizon": 5000})
    run.step(150)
    rows, trials = run.history["support"], run.history["evaluations"] - 180
    assert rows.tolist() == np.floor(180.5 - 176 * np.minimum(1, trials / 5000)).tolist()
    assert (np.diff(trials) == rows[:-1]).all() and rows[-1] == 4
    assert state(run)["archived"] <= 10
    run.extinguish()
    run.step()
    assert len(run.population) == 174


@pytest.mark.parametrize("change", [{"population.size": 30}, {"breeding.archive_size": 0}], ids=str)
def test_shade_goes_on_after_its_archive_is_resized(change):
    run = simulation("shade")
    run.step(20)
    changed = engine.Simulation(run.setup.changed(change), run.checkpoint())
    changed.step(100)
    assert changed.best_fitness < run.best_fitness / 1000


@pytest.mark.parametrize("topology", ["global", "ring"])
def test_a_particle_flies_by_the_constricted_formula(topology):
    run = simulation("pso", "rastrigin", 3, breeding={"topology": topology})
    run.step(3)
    p, fitness, before = run.population.copy(), run.snapshot().fitness, columns(run)
    x, v = before["position"], before["velocity"]
    r = noted(run.trace(), Draw.FRACTION)[:, 0].reshape(40, 3, 2)
    near = np.add.outer(range(40), range(40) if topology == "global" else [-1, 0, 1]) % 40
    g = p[near[range(40), fitness[near].argmin(axis=1)]]
    v = 0.7298 * v + 1.49618 * (r[..., 0] * (p - x) + r[..., 1] * (g - x))
    assert (abs(x + v) > 5.12).any()
    assert columns(run)["position"] == pytest.approx((x + v).clip(-5.12, 5.12))
    assert columns(run)["velocity"] == pytest.approx(np.where(abs(x + v) > 5.12, 0, v))
    assert (run.snapshot().fitness <= fitness).all()


def test_annealing_at_a_fixed_temperature_samples_boltzmanns_distribution():
    document = {"algorithm": "annealing", "seed": 1, "problem": {"name": "onemax", "length": 20}}
    tables = {"replacement": {"first_temperature": 2, "cooling": 1}, "population.size": 200}
    run = engine.Simulation(engine.load(document, tables))
    run.step(600, heed_stop=False)
    assert run.history["mean"][100:].mean() == pytest.approx(20 / (1 + math.exp(-0.5)), abs=0.1)


def test_the_automatic_temperature_follows_the_scale_of_the_fitness_and_an_extinction_reheats():
    def annealed(scale):
        problem = {"name": "formula", "expression": f"{scale} * (x^2 + y^2)"}
        run = engine.Simulation(
            engine.load({"algorithm": "annealing", "seed": 1, "problem": problem})
        )
        run.step(500)
        return run

    small, large = annealed(1), annealed(1024)
    assert (small.population == large.population).all()
    first = state(small)["losses"][1]
    assert state(small)["temperature"] == pytest.approx(first * (1 - 1 / 200) ** 499)
    small.extinguish()
    small.step()
    assert state(small)["temperature"] == first


def test_annealing_escapes_where_hill_climbing_is_stuck():
    def lengths(algorithm):
        document = {"algorithm": algorithm, "problem": {"name": "tsp", "cities": 50}}
        document |= {"stop": {"evaluations": 30_000}, "record": {"every": 1000}}
        return [engine.run(engine.load(document, {"seed": n})).best_fitness for n in range(8)]

    annealed, climbed, blind = (np.mean(lengths(BASELINES[n])) for n in (1, 0, 2))
    assert annealed < 0.98 * climbed < blind / 2


@pytest.mark.parametrize(
    "document",
    [
        *({"algorithm": "annealing", "problem": each} for each in SMALL_PROBLEMS),
        {"algorithm": "annealing", "problem": {"name": "knapsack", "constraint": "reject"}},
        {"algorithm": "annealing", "problem": CONSTRAINED, "population": {"size": 9}},
        {"algorithm": "de", "breeding": {"strategy": "best-1", "dither": 0.5, "rate": 0.1}},
        {"algorithm": "de", "problem": {"name": "sphere", "dimensions": 70}},
        {"algorithm": "de", "population": {"size": 9, "initial": 2}},
        {"algorithm": "l-shade", "breeding": {"horizon": 40, "archive_size": 0.2}},
        {"algorithm": "pso", "breeding": {"topology": "ring", "neighbours": 2}},
        {"algorithm": "pso", "problem": {"name": "sphere", "dimensions": 1}},
    ],
    ids=str,
)
def test_the_inner_steps_of_later_generations_and_other_settings_are_true(document, monkeypatch):
    whole = {"seed": 1, "problem": {"name": "sphere"}, "population": {"size": 9}} | document
    playbacks = test_steps.playbacks(whole, 3)
    monkeypatch.setattr(test_steps, "playbacks", lambda *_: playbacks)
    test_steps.test_the_inner_steps_show_every_draw_and_give_what_the_compiled_run_made(whole)


@pytest.mark.parametrize("algorithm", ON_REALS + BASELINES[:2])
def test_it_ends_on_a_constraint(algorithm):
    problem = {**CONSTRAINED, "goal": "min"}
    result = engine.run(engine.load({"algorithm": algorithm, "seed": 1, "problem": problem}))
    worst = -3 * math.sqrt(2) + 1e-4 if algorithm in ON_REALS else -3
    assert -3 * math.sqrt(2) - 1e-9 <= result.best_fitness <= worst


@pytest.mark.parametrize("algorithm", ON_REALS + BASELINES)
@pytest.mark.parametrize("kind", ["simple", "multiset"])
def test_islands_with_extinctions_resume_exactly_from_a_saved_run(algorithm, kind, tmp_path):
    tables = {
        "population": {"kind": kind, "size": 12},
        "islands": {"count": 3, "every": 2},
        "extinction": {"name": "periodic", "period": 17, "kill": 0.5},
        "breeding": {"horizon": 100} if algorithm == "l-shade" else {},
    }
    setup = simulation(algorithm, **tables).setup
    engine.run(setup.changed({"stop.generations": 25})).save(tmp_path / "run.muga")
    resumed, whole = (
        engine.run(engine.load(each, {"stop.generations": 60}))
        for each in (tmp_path / "run.muga", setup.document())
    )
    assert resumed.final.state == whole.final.state
    assert whole.best_fitness < whole.history["best"][0]


@pytest.mark.parametrize("algorithm", ON_REALS + BASELINES[:2])
@pytest.mark.parametrize(
    "problem",
    [
        {"expression": "0 * x * y"},
        {"expression": "abs(x) + y", "lower": [-1e300, 2], "upper": [1e300, 2]},
        {"expression": "x + y", "lower": [0, 1], "upper": [1e-300, 1 + 1e-15]},
        {"expression": "x + y", "lower": 1, "upper": 1},
    ],
    ids=str,
)
@pytest.mark.parametrize("kind", ["simple", "multiset"])
def test_a_run_far_past_convergence_stays_in_bounds(algorithm, problem, kind):
    document = {"algorithm": algorithm, "seed": 1, "problem": {"name": "formula", **problem}}
    run = engine.Simulation(engine.load(document, {"population.kind": kind}))
    run.step(1000, heed_stop=False)
    lower, upper = run.setup.problem.encoding.bounds
    assert ((lower <= run.population) & (run.population <= upper)).all()
    assert not any(np.isinf(each).any() for each in (state(run) | columns(run)).values())


@pytest.mark.parametrize("algorithm", ["de", "shade", "pso", "hill-climbing"])
def test_few_children_reach_every_row_and_fill_a_small_first_population(algorithm):
    run = simulation(algorithm, population={"size": 10, "offspring": 3, "initial": 5})
    run.step(2)
    before = run.snapshot().fitness
    run.step(200)
    assert len(before) == 10 and (run.snapshot().fitness < before).all()


@pytest.mark.parametrize(
    ("document", "reason"),
    [
        ({"algorithm": "de", "problem": {"name": "tsp"}}, "de works only on reals"),
        ({"algorithm": "pso", "problem": {"name": "onemax"}}, "pso works only on reals"),
        ({"algorithm": "annealing", "problem": {"name": "zdt1"}}, "follows one fitness"),
        ({"algorithm": "de", "population": {"size": 3}}, "must be at least 4, since"),
    ],
)
def test_what_makes_no_sense_is_refused_with_the_reason(document, reason):
    with pytest.raises(engine.InputError, match=reason):
        engine.run(engine.load({"problem": {"name": "sphere"}} | document))
