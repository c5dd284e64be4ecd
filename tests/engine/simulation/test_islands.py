"""Islands: what migration does, and that threads, rewinding and saving change nothing."""

import numpy as np
import pytest

import engine
from engine.debugging import edits
from engine.debugging.ancestry import ancestry
from engine.debugging.breeding import Cause
from engine.playback import Playback, report
from engine.playback.tables import Place
from engine.playback.tracing import next_generation
from engine.simulation.island_layout import ORIGIN, islands_of, part_of
from engine.simulation.islands import threads
from engine.simulation.simulation import Simulation
from engine.support.errors import InputError
from engine.timeline.saved.writing import save
from engine.timeline.timeline import Timeline
from tests.setups import CONSTRAINED, EVERY_OPERATOR, SMALL_PROBLEMS, small

ONEMAX, SPHERE = SMALL_PROBLEMS[:2]
# Every algorithm, every kind of trigger and every way to handle constraints, by registration.
SOME = [
    each
    for each in EVERY_OPERATOR
    if "algorithm" in each.values[0]
    or each.id.startswith(("multiset-extinction", "simple-formula"))
    or each.id in ("radius", "multiset-reject", "multiset-local_search-tabu-search-colouring")
]


def islands(document=None, changes=(), **table):
    setup = engine.load(document or small(ONEMAX))
    return setup.changed({"islands": {"count": 3, "every": 2, **table}, **dict(changes)})


def parts(state, count=3):
    return [part_of(state, island, count).population for island in range(1, count + 1)]


@pytest.fixture
def on_threads(monkeypatch):
    """Makes any generation worth threads, and lists the generations that were tried on them."""
    tried, call = [], threads.call_on_threads
    monkeypatch.setattr(threads, "WORTHWHILE_SECONDS", 0.0)
    monkeypatch.setattr(threads, "call_on_threads", lambda *a: tried.append(1) or call(*a))
    return tried


def finished(setup, cores, generations=10**6):
    simulation, records = Simulation(setup), []
    with threads.limited_to(cores):
        while simulation.advance(min(7, generations - simulation.generation)):
            records += simulation.take_improvements().tolist()
    records += simulation.take_improvements().tolist()
    history = {name: values.tobytes() for name, values in simulation.history.items()}
    return simulation.checkpoint(), {**simulation.summary, "seconds": 0}, records, history


@pytest.mark.parametrize("document", SOME)
def test_threads_tracing_and_rewinding_change_nothing(document, on_threads):
    setup = islands(document, topology="random")
    alone = finished(setup, 1, 6)
    assert not on_threads
    assert finished(setup, 3, 6) == alone
    assert on_threads

    simulation = Simulation(setup)
    for generation in range(6):
        simulation = Simulation(setup, simulation.checkpoint())
        playback = Playback(simulation.trace(island=generation % 3 + 1))
        playback.seek(len(playback.events))
        played, made = playback.rows(Place.SURVIVORS), playback.recording.after.population
        assert np.array_equal(played.genes, made.genes)
        assert np.array_equal(played.copies, made.copies)
    assert simulation.checkpoint() == alone[0]
    assert all(event.figure for event in playback.phases[-1].events)
    assert "MIGRATION" in report.as_lines(playback, playback.phases[-1].events)


@pytest.mark.parametrize("budget", [5, 20, 36, 301, 314, 325])
def test_a_budget_is_exact_on_any_number_of_cores(budget, on_threads):
    setup = islands(changes={"stop.evaluations": budget})
    alone = finished(setup, 1)
    assert alone[1]["evaluations"] == budget
    assert finished(setup, 2) == finished(setup, 3) == alone
    longer = setup.changed({"stop.evaluations": 500})
    continued = Timeline(setup)
    while continued.advance():
        pass
    continued.edit(setup=longer)
    while continued.advance():
        pass
    assert continued.simulation.checkpoint() == finished(longer, 1)[0]


def test_the_optimum_is_counted_as_if_the_islands_took_turns(on_threads):
    values = []

    def ones(genes):
        values.append(int(genes.sum()))
        return values[-1]

    settings = {"islands.count": 3, "population.size": 8, "evaluation.reuse": "untouched"}
    result = engine.maximize(ones, engine.Bits(12), evaluations=777, seed=1, settings=settings)
    assert len(values) == result.summary["evaluations"] == 777
    assert result.best_fitness == max(values)
    assert not on_threads

    setup = islands(changes={"stop.optimum": True})
    _, summary, records, _ = alone = finished(setup, 1)
    assert finished(setup, 3) == alone
    found = summary["evaluations_to_optimum"]
    assert records[-1] == [found, 70]
    for budget, best in ((found - 1, 69), (found, 70)):
        assert finished(setup.changed({"stop.evaluations": budget}), 3)[1]["best_fitness"] == best


@pytest.mark.parametrize("topology", ["ring", "full", "random"])
def test_the_best_rows_replace_worse_ones_along_the_topology(topology):
    document = small(SPHERE, population={"kind": "simple"})
    states = []
    for migrants in (0, 2):
        simulation = Simulation(islands(document, topology=topology, count=4, migrants=migrants))
        simulation.step(2)
        states.append(simulation.checkpoint())
    before, after = (parts(state, 4) for state in states)
    goes_to = [int(states[1].memory[f"island {n}.migration"][1]) for n in (1, 2, 3, 4)]
    if topology == "ring":
        assert goes_to == [2, 3, 4, 1]
    for here in range(4):
        assert goes_to[here] != here + 1
        sources = [n for n in range(4) if n != here and goes_to[n] in (0, here + 1)]
        offered = [score for n in sources for score in sorted(before[n].score)[-2:]]
        assert sorted(after[here].score) == sorted([*before[here].score, *offered])[-12:]
        assert set(after[here].columns[ORIGIN][:, 0]) <= {n + 1 for n in (here, *sources)}
    assert topology != "full" or goes_to == [0] * 4


def test_statistics_cover_all_the_islands():
    simulation = Simulation(islands(small({"name": "onemax", "length": 6})))
    simulation.step(6)
    snapshot = simulation.snapshot()
    assert snapshot.copies.max() > 1
    assert snapshot.statistics["individuals"] == snapshot.copies.sum()
    assert snapshot.statistics["mean"] == pytest.approx(
        np.average(snapshot.fitness, weights=snapshot.copies)
    )
    bits = np.array([snapshot.problem.encoding.unpack(row) for row in snapshot.genes])
    assert snapshot.ones.tolist() == (snapshot.copies @ bits).tolist()
    assert snapshot.statistics["optima_found"] == 1 < snapshot.optimal.sum()
    assert len(snapshot.diversities) == 3


def test_an_extinction_strikes_one_island_and_is_saved(tmp_path):
    timeline = Timeline(islands(small(CONSTRAINED)))
    timeline.reach(5)
    before = parts(timeline.simulation.checkpoint())
    timeline.extinguish(2)
    state = timeline.simulation.checkpoint()
    assert [old == new for old, new in zip(before, parts(state), strict=True)] == [1, 0, 1]
    assert state.counters["extinctions"] == 1
    assert set(islands_of(state.archive, 3)) == {2}
    with pytest.raises(InputError, match="islands 1 to 3, not 4"):
        timeline.extinguish(4)
    timeline.reach(9)
    save(timeline.past(), tmp_path / "run.muga")
    opened = Timeline(engine.load(tmp_path / "run.muga"))
    assert opened.branch.segments[1].struck_island == 2
    for generation in (12, 7, 3):
        for each in (timeline, opened):
            each.reach(generation)
        assert opened.simulation.checkpoint() == timeline.simulation.checkpoint()


def test_each_island_has_its_own_trigger():
    changes = {"extinction": {"name": "power-law", "rate": 0.2}}
    simulation = Simulation(islands(changes=changes))
    simulation.step(30)
    steps = np.diff(simulation.history["extinctions"])
    assert {0, 1} <= set(steps) <= {0, 1, 2, 3}


def test_the_number_of_islands_and_their_rows_can_be_edited():
    timeline = Timeline(engine.load(small(ONEMAX)))
    timeline.reach(3)
    first = timeline.simulation.checkpoint().population
    timeline.edit(setup=timeline.setup.changed({"islands.count": 3}))
    grown = parts(timeline.simulation.checkpoint())
    assert np.array_equal(grown[0].genes, first.genes)
    assert [*map(len, grown)] == [12, 12, 12]
    edits.rewrite(timeline, 30, "1" * 70)
    assert [each.score.max() == 70 for each in parts(timeline.snapshot().state)] == [0, 0, 1]
    assert timeline.simulation.best_fitness == 70
    for count in (2, 1):
        timeline.edit(setup=timeline.setup.changed({"islands.count": count}))
        timeline.reach(timeline.generation + 2)
        assert len(timeline.snapshot().genes) == 12 * count


def test_ancestry_follows_a_migrant_to_its_birth():
    timeline = Timeline(islands(small(SPHERE)))
    timeline.reach(4)
    rows = timeline.snapshot().state.population
    homes = islands_of(rows, 3)
    births = {}
    for row in range(len(rows)):
        if len(edits.rows_holding(rows, rows.genes[row])) > 1:
            births[row] = ancestry(timeline.past(), 4, row, births=2).birth
    bred = {row: birth for row, birth in births.items() if birth.breeding}
    assert any(birth.island != homes[row] for row, birth in bred.items())
    assert not any({Cause.UNKNOWN, Cause.MIGRATION} & {*each.causes} for each in births.values())


def test_a_random_destination_is_a_step():
    timeline = Timeline(islands(topology="random", every=1))
    playback = next_generation(timeline, 2)
    event = next(each for each in playback.events if each.kind == "emigration")
    assert playback.steps(event)[0].text.endswith(f"from island 2, to island {event.destination}.")


def test_ask_and_tell_equals_a_run_of_a_noisy_or_plain_function():
    settings = {"islands": {"count": 3, "every": 2}, "population.size": 6}
    space = engine.Reals(3, -5, 5)
    search = engine.Search(space, goal="min", seed=1, evaluations=200, settings=settings)
    while len(candidates := search.ask()):
        search.tell([float(each @ each) for each in candidates])
    whole = engine.minimize(lambda x: x @ x, space, evaluations=200, seed=1, settings=settings)
    assert search.result.best_fitness == whole.best_fitness

    def noisy(genes, rng):
        return genes @ genes + rng.normal()

    result = engine.minimize(noisy, space, noisy=True, evaluations=900, seed=1, settings=settings)
    assert result.summary["evaluations"] == 900
    assert result.summary["best_fitness_samples"] > 1


def test_too_many_islands_are_refused():
    with pytest.raises(InputError, match=r"islands\.count: 200 islands of 100,000 rows"):
        islands(changes={"population.size": 100_000}, count=200)
