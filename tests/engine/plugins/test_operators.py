from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.playback.player import Playback
from engine.playback.tables import Place
from engine.plugins.templates import ENCODINGS, KINDS, ROLES_WITH_ENCODING, write_template
from engine.timeline.timeline import Timeline
from tests.plugin_setups import setup_with

TEMPLATES = [
    (role, encoding)
    for role in KINDS
    for encoding in (
        ENCODINGS if role in ROLES_WITH_ENCODING else ["reals" if "adaptive" in role else "bits"]
    )
]


@pytest.mark.parametrize("kind", ["multiset", "simple"])
@pytest.mark.parametrize(("role", "encoding"), TEMPLATES)
def test_every_template_rewinds_steps_and_resumes_exactly(tmp_path, role, encoding, kind):
    write_template(tmp_path / "Mine 2.py", role, encoding)
    (mine,) = engine.load_plugin(tmp_path / "Mine 2.py")
    table = {"name": "mine-2", **({"patience": 2} if role == "extinction" else {})}
    tables = {"record": {"statistics": ["mine-2"]}} if role == "statistic" else {mine.role: table}
    setup = setup_with(encoding, kind, **tables)
    whole = engine.run(setup).final.state
    assert whole.generation == 12

    timeline = Timeline(setup)
    timeline.reach(12)
    timeline.seek(5)
    while timeline.generation < 12:
        playback = Playback(timeline.trace())
        playback.seek(len(playback.events))
        survivors = playback.recording.after.population
        assert playback.rows(Place.SURVIVORS) == replace(survivors, columns={})
    assert timeline.simulation.checkpoint() == whole

    engine.run(setup.changed({"stop.generations": 7})).save(tmp_path / "run.muga")
    resumed = engine.run(engine.load(tmp_path / "run.muga", {"stop.generations": 12}))
    assert resumed.final.state == whole


@pytest.mark.parametrize(("role", "encoding"), TEMPLATES)
def test_every_template_passes_the_checks(tmp_path, muga, role, encoding):
    write_template(tmp_path / "mine.py", role, encoding)
    status, output, _ = muga("check", tmp_path / "mine.py")
    assert status == 0, output


@pytest.mark.parametrize(("stem", "name"), [("bit flip", "my-bit-flip"), ("2-opt", "my-2-opt")])
def test_a_template_gets_a_legal_and_free_name(tmp_path, stem, name):
    write_template(tmp_path / f"{stem}.py", "mutation", "bits")
    assert engine.load_plugin(tmp_path / f"{stem}.py")[0].name == name


def test_the_engine_applies_the_probability_unless_the_function_declares_its_own():
    calls = Counter()

    @engine.mutation(engine.Bits)
    def tossed(genes):
        calls["tossed"] += 1
        return genes

    @engine.mutation(engine.Bits)
    def tossing(genes, probability=0.5):
        calls["tossing", probability] += 1
        return genes

    for name in ("tossed", "tossing"):
        mutation = {"name": name, "probability": 0.25}
        engine.run(setup_with(mutation=mutation, stop={"generations": 200}))
    assert calls["tossing", 0.25] == 2200
    assert calls["tossed"] == pytest.approx(550, abs=4 * 20.3)


def test_an_unchanged_child_keeps_its_fitness_and_a_parent_is_never_changed():
    @engine.mutation(engine.Bits)
    def scribble(genes):
        child = genes.copy()
        genes[:] = 1
        return child

    crossover = {"name": "n-point", "probability": 0}
    summary = engine.run(setup_with(mutation="scribble", crossover=crossover)).summary
    assert summary["evaluations"] == 12
    assert summary["best_fitness"] < 60


@pytest.mark.parametrize("role", ["mutation", "crossover"])
def test_clones_are_numbered(role):
    seen = []

    @engine.mutation(engine.Bits)
    def counting(genes, rng, clone):
        seen.append(clone)
        return genes

    @engine.crossover(engine.Bits)
    def counting(first, second, clone):  # noqa: F811
        seen.append(clone)
        return first, second

    population = {"size": 2, "offspring": 40}
    crossover = {"name": "n-point", "probability": 0}
    tables = {"crossover": crossover, role: {"name": "counting", "probability": 1}}
    engine.Simulation(setup_with(population=population, **tables)).step()
    assert seen[0] == 1 and max(seen) > 3
    assert set(seen) == set(range(1, max(seen) + 1))


def test_whole_population_operators_get_their_own_arrays_where_higher_is_better():
    seen = []

    @engine.selection
    def only_the_best(fitness, copies, count, genes):
        seen.append((fitness, copies, genes))
        return np.full(count, fitness.argmax())

    simulation = engine.Simulation(setup_with("reals", selection="only-the-best"))
    before = simulation.snapshot()
    simulation.step(3)
    fitness, copies, genes = seen[0]
    stored = simulation.core.population
    assert not any(map(np.shares_memory, seen[-1], (stored.score, stored.copies, stored.genes)))
    assert list(fitness) == list(-before.fitness) == pytest.approx(-(genes**2).sum(axis=1))
    assert list(copies) == list(before.copies)


def test_replacement_keeps_rows_in_order_of_preference_until_the_population_is_full():
    offered = []

    @engine.replacement
    def truncate(fitness, is_child):
        offered.append((fitness, is_child))
        return np.argsort(-fitness)

    simulation = engine.Simulation(setup_with(kind="simple", replacement="truncate"))
    simulation.step()
    fitness, is_child = offered[0]
    assert list(is_child) == [False] * 12 + [True] * 11
    assert list(simulation.snapshot().fitness) == sorted(fitness, reverse=True)[:12]


def test_rescaling_and_extinction_take_effect():
    @engine.rescaling
    def threes(copies):
        return [3] * len(copies)

    @engine.extinction()
    def counted(memory, every=4):
        memory[0] += 1
        return memory[0] == every

    assert set(engine.run(setup_with(rescaling="threes")).final.copies) == {3}
    assert engine.run(setup_with(extinction="counted")).summary["extinctions"] == 3


def test_each_call_gets_fresh_uniform_random_numbers():
    draws = []

    @engine.mutation(engine.Bits)
    def drawing(x, generator):
        draws.append(generator.random(2))
        return x

    engine.run(setup_with(mutation="drawing", stop={"generations": 400}))
    first, second = np.array(draws).T
    assert len(set(first)) == len(first) == 4400
    assert np.histogram(first, 4, (0, 1))[0] == pytest.approx(1100, abs=120)
    assert abs(np.corrcoef([first[1:], second[1:], first[:-1]])[0, 1:]).max() < 0.06
