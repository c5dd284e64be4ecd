import math

import numpy as np
import pytest

import engine
from engine.compiler.kernels import call
from engine.core.details import Detail
from engine.playback import Playback
from engine.playback.chances import as_selection_sees, copy_weights
from engine.simulation.distances import Distances
from tests.engine.operators.rig import fill, onemax, rows_of, run_of
from tests.engine.playback.test_steps import assert_sums_are_right
from tests.setups import CONSTRAINED, SMALL_PROBLEMS, small

PLACES = 2000
BOX = {"name": "formula", "expression": "x + y", "lower": [0, -5], "upper": [2, 5]}


def shared(weights, gaps, radius, alpha):
    """Goldberg and Richardson's formula, for individuals."""
    return weights / np.where(gaps < radius, 1 - (gaps / radius) ** alpha, 0).sum(axis=1)


def cleared(weights, gaps, radius, capacity):
    """Pétrowski's procedure, for individuals whose weights are above 0."""
    weights, order = weights.copy(), np.argsort(-weights, kind="stable")
    for rank, winner in enumerate(order):
        winners = 1
        for other in order[rank + 1 :] if weights[winner] else ():
            if weights[other] and gaps[winner, other] < radius:
                winners += 1
                weights[other] *= winners <= capacity
    return weights


@pytest.mark.parametrize("kind", ["simple", "multiset"])
@pytest.mark.parametrize("problem", [onemax(6), BOX], ids=["bits", "reals"])
@pytest.mark.parametrize("offset", [1, -0.5, -2], ids=["positive", "mixed", "minimised"])
@pytest.mark.parametrize(
    ("formula", "values"),
    [
        (shared, {"alpha": 1}),
        (shared, {"alpha": 2.5, "power": 3}),
        (cleared, {"capacity": 1}),
        (cleared, {"capacity": 3, "power": 2}),
    ],
)
def test_the_pool_follows_the_papers_formulas(kind, problem, offset, formula, values):
    name = "sharing" if formula is shared else "clearing"
    run = run_of(problem, 16, PLACES, kind, selection={"name": name, "radius": 0.4, **values})
    rng = np.random.default_rng(2)
    genes = np.unique(run.encoding.random(14, rng), axis=0)
    scores = rng.random(len(genes)) + offset
    copies = rng.integers(1, 5 if kind == "multiset" else 2, len(genes))
    run.population.load(genes, copies, scores)
    call(run.select, run)

    row = np.repeat(np.arange(len(genes)), copies)
    points = run.encoding.unpack(genes)[row].astype(float)
    apart = np.abs(points[:, None] - points)
    gaps = np.linalg.norm(apart / [2, 10], axis=2) if problem is BOX else apart.mean(axis=2)
    low, high = scores.min(), scores.max()
    weights = {1: scores, -0.5: scores - low, -2: -low - high + scores}[offset][row]
    parameter = values.get("alpha") or values["capacity"]
    due = np.bincount(row, formula(weights ** values.get("power", 1), gaps, 0.4, parameter))
    counts = np.bincount(run.pool[:PLACES], minlength=len(genes))
    assert np.abs(counts - PLACES * due / due.sum()).max() < 1
    assert (run.population.score[: len(genes)] == scores).all()


@pytest.mark.parametrize("name", ["sharing", "clearing"])
@pytest.mark.parametrize("score", [0, -3, 1e308, -math.inf])
def test_on_a_plateau_each_niche_gets_the_same_share(name, score):
    run = run_of(onemax(4), offspring=PLACES, selection={"name": name})
    fill(run, run.population, [(9, "0000", score), (1, "1111", score)])
    call(run.select, run)
    assert np.bincount(run.pool[:PLACES]).tolist() == [PLACES // 2] * 2


@pytest.mark.parametrize(
    ("size", "capacity", "survivors"),
    [
        (1, 1, {"0000"}),
        (2, 1, {"0000", "1111"}),
        (3, 1, {"0000", "1111", "0001"}),
        (4, 1, {"0000", "1111", "0001", "0010"}),
        (3, 2, {"0000", "1111", "1110"}),  # The two copies of the best fill their niche.
        (2, 3, {"0000", "0001"}),
    ],
)
def test_winners_survive_before_fitter_rows_that_are_cleared(size, capacity, survivors):
    replacement = {"name": "elitist-clearing", "radius": 0.3, "capacity": capacity}
    run = run_of(onemax(4), size, 4, replacement=replacement)
    fill(run, run.population, [(1, "0000", 9), (1, "1111", 2)])
    fill(run, run.offspring, [(1, "0000", 9), (1, "0001", 8), (1, "0010", 7), (1, "1110", 1)])
    call(run.replace, run)
    assert {genotype for _, genotype, _ in rows_of(run, run.survivors)} == survivors


@pytest.mark.parametrize("name", ["sharing", "clearing"])
@pytest.mark.parametrize("problem", [*SMALL_PROBLEMS, CONSTRAINED], ids=lambda each: each["name"])
def test_the_steps_and_the_formula_agree_with_the_run_in_every_encoding(name, problem):
    simulation = engine.Simulation(engine.load(small(problem)))
    encoding = simulation.setup.problem.encoding
    radius = float(np.median(Distances(encoding, simulation.snapshot().genes).from_row(0))) + 1e-6
    setup = engine.load(small(problem, selection={"name": name, "radius": radius}))
    playback = Playback(engine.Simulation(setup).trace())
    rows = as_selection_sees(playback.recording.before.population, setup.problem)
    due = copy_weights(
        setup.components["selection"].function, rows, setup.values("selection"), encoding
    )
    details = playback.recording.details.rows
    assert details[details[:, 1] == Detail.SLOT, 3] == pytest.approx(due)
    steps = playback.steps(playback.events[1])
    assert any(" shares with " in step.text or " It clears " in step.text for step in steps)
    for step in steps:
        assert_sums_are_right(step.text)
        assert step.figure.table or step.figure.canvases


def peaks_held(seed, changes):
    simulation = engine.Simulation(engine.load("sharing", {"seed": seed, **changes}))
    simulation.step(100)
    snapshot = simulation.snapshot()
    peak = np.minimum(snapshot.problem.encoding.variables(snapshot.genes)[:, 0] * 5, 4).astype(int)
    return np.bincount(peak, snapshot.copies, 5) / snapshot.copies.sum()


def test_sharing_fills_each_peak_in_proportion_to_its_height():
    heights = 1 - 0.8 * np.arange(0.1, 1, 0.2)
    shares = np.mean([peaks_held(seed, {}) for seed in range(10)], axis=0)
    assert shares == pytest.approx(heights / heights.sum(), abs=0.03)
    assert peaks_held(0, {"selection.name": "stochastic-universal"}).max() > 0.9


def test_clearing_holds_all_four_minima():
    for seed in range(5):
        assert engine.run(engine.load("clearing", {"seed": seed})).summary["peaks_found"] == 4


def test_a_population_with_too_many_pairs_is_refused():
    with pytest.raises(engine.InputError, match=r"the selection 'sharing'.*pairs"):
        engine.load("sharing", {"population.size": 500_000})


@pytest.mark.parametrize(
    "table",
    [
        {"algorithm": "sharing"},
        {"algorithm": "clearing"},
        {"selection": {"name": "sharing"}},
        {"selection": {"name": "clearing"}},
        {"replacement": {"name": "elitist-clearing"}},
    ],
    ids=str,
)
def test_several_objectives_are_refused(table):
    with pytest.raises(engine.InputError, match="several"):
        engine.load({"problem": {"name": "zdt1"}, **table})


@pytest.mark.parametrize("name", ["sharing", "clearing"])
def test_a_breeding_without_selection_is_refused(name):
    with pytest.raises(engine.InputError, match="has no selection stage"):
        engine.load("difference-vectors", {"selection.name": name})
