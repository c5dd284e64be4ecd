"""Plug-ins that initialise, search, keep state, adapt, and record statistics."""

import csv

import numpy as np
import pytest

import engine
from engine.bench import Check, Verdict, check_components
from engine.core.details import Detail
from engine.plugins.loading import unload_plugin
from engine.studies.design.study import View
from engine.studies.views import figure_of
from tests.plugin_setups import setup_with

ONE_FIFTH = """
def adapt(state, success, factor=1.2):
    state.step *= factor if success > 0.2 else 0.85

@engine.mutation(engine.Reals, state={"step": 1.0}, adapt=adapt)
def fifth(genes, rng, lower, upper, state):
    return np.clip(genes + rng.normal(0, state.step, len(genes)), lower, upper)

@engine.statistic
def worst(fitness):
    return fitness.max()
"""
TABLES = {
    "mutation": "fifth",
    "crossover": {"name": "blend", "probability": 0},
    "replacement": "best",
    "record": {"statistics": ["worst"]},
}


def test_a_one_fifth_rule_follows_the_distance_to_the_optimum(plugin):
    plugin(ONE_FIFTH)
    result = engine.run(setup_with("reals", **TABLES, stop={"generations": 150}))
    history = result.history
    assert history["mutation.step"][0] == 1
    assert history["best"][-1] < 1e-10
    assert 0.02 < history["mutation.step"][-1] / np.sqrt(history["best"][-1]) < 50
    assert history["statistic.worst"][-1] == result.final.fitness.max() > history["mean"][-1]


@pytest.mark.parametrize("kind", ["multiset", "simple"])
def test_adapt_learns_of_just_the_changed_children_and_their_parents(kind):
    made, told = [], []

    def note(state, fitness, parent_fitness):
        told.extend(zip(parent_fitness.tolist(), fitness.tolist(), strict=True))

    @engine.mutation(engine.Bits, state={"unused": 0}, adapt=note)
    def set_one(genes, rng):
        before, genes[rng.integers(3)] = genes.sum(), 1
        made.extend([(before, genes.sum())] * int(genes.sum() > before))
        return genes

    tables = {"crossover": {"name": "n-point", "probability": 0}, "stop": {"generations": 3}}
    engine.run(setup_with("bits", kind, mutation={"name": "set-one", "probability": 0.6}, **tables))
    assert told == made != []


def test_own_statistics_are_saved_and_open_without_the_code(plugin, tmp_path, muga):
    path = plugin(ONE_FIFTH)
    whole = engine.run(setup_with("reals", **TABLES))
    engine.run(setup_with("reals", **TABLES, stop={"generations": 5})).save(tmp_path / "a.muga")
    arguments = "--set", "stop.generations=12", "--history", tmp_path / "h.csv", "--plugin", path
    for _ in range(2):  # the second time, it recognises its own table
        assert muga("run", tmp_path / "a.muga", *arguments)[0] == 0
    rows = list(csv.DictReader((tmp_path / "h.csv").read_text().splitlines()))
    for name in ("mutation.step", "statistic.worst"):
        assert [float(row[name]) for row in rows] == whole.history[name].tolist()

    whole.save(tmp_path / "b.muga")
    unload_plugin(path)
    timeline = engine.Timeline(engine.load(tmp_path / "b.muga"))
    history = engine.Result.of(timeline).history
    for name in ("mutation.step", "statistic.worst"):
        assert history[name].tolist() == whole.history[name].tolist()


def test_a_statistic_is_missing_from_the_generations_before_it_was_chosen(plugin):
    plugin(ONE_FIFTH)
    timeline = engine.Timeline(setup_with("reals"))
    timeline.reach(3)
    timeline.edit(setup=timeline.setup.changed({"mutation.name": "fifth"}))
    timeline.reach(6)
    timeline.edit(setup=timeline.setup.changed({"mutation.name": "gaussian"}))
    timeline.reach(8)
    steps = engine.Result.of(timeline).history["mutation.step"]
    assert np.flatnonzero(~np.isnan(steps)).tolist() == [3, 4, 5]


def test_a_study_keeps_own_statistics(plugin, tmp_path):
    plugin(ONE_FIFTH)
    (tmp_path / "study.toml").write_text("""
        format = 2
        runs = 6
        tests = ["statistic.worst", "mutation.step"]
        setup = { problem.name = "sphere", stop.generations = 4, record.statistics = "worst" }
        algorithms = { plain = {}, fifth = { mutation.name = "fifth" } }
        figures = [{ kind = "curves", measure = "mutation.step" }]
    """)
    results = engine.run_study(engine.load_study(tmp_path / "study.toml"), tmp_path / "out", jobs=1)
    table, (experiment,) = results.history_table(), results.study.experiments
    assert (np.isnan(table["mutation.step"]) == (table["algorithm"] == "plain")).all()
    assert (
        table["statistic.worst"][table["generation"] == 4].tolist()
        == results.table()["statistic.worst"]
    )
    for kind in ("curves", "sample", "box"):
        figure_of(results, experiment, View(kind, experiment.problems[0], "mutation.step"))
    (line,) = figure_of(results, experiment, experiment.figures[0]).lines
    assert (line.label, line.y[0]) == ("fifth", 1)


def test_a_failing_statistic_leaves_the_run_at_the_generation_before():
    @engine.statistic
    def fragile(generation):
        return 1 / (3 - generation)

    simulation = engine.Simulation(setup_with(record={"statistics": "fragile"}))
    with pytest.raises(engine.PluginError, match="The statistic 'fragile' failed"):
        simulation.step(5)
    assert simulation.history["statistic.fragile"].tolist() == [1 / 3, 1 / 2, 1]


def test_an_initialisations_state_outlasts_extinctions():
    @engine.initialisation(engine.Reals, state={"count": 0, "last": lambda length: [0] * length})
    def ladder(state):
        state.count += 1
        state.last[state.count % 4] = state.count / 100
        return state.last

    extinction = {"name": "periodic", "period": 12}
    result = engine.run(setup_with("reals", initialisation="ladder", extinction=extinction))
    assert result.history["initialisation.count"][[0, -1]].tolist() == [12, 24]
    assert result.population.max(axis=1).tolist() == [n / 100 for n in range(13, 25)]


@pytest.mark.parametrize("budget", [3, 40, 200])
def test_a_local_search_spends_exactly_the_budget(budget):
    calls = []

    @engine.problem(engine.Reals(3, -1, 1), goal="min")
    def bowl(genes):
        calls.append(genes @ genes)
        return calls[-1]

    @engine.local_search(engine.Reals)
    def shrink(genes, fitness):
        try:
            return max((genes * share for share in (1, 1, 0.9, 0.8, 0.7)), key=fitness)
        except Exception:  # the end of the budget is no error, and cannot be swallowed
            return None

    setup = setup_with("reals", problem="bowl", local_search="shrink", stop={"evaluations": budget})
    result = engine.run(setup)
    assert len(calls) == result.summary["evaluations"] == budget
    assert result.best_fitness == min(calls)
    assert calls[1] == pytest.approx(0.81 * calls[0])  # the repeated genotype cost nothing
    assert engine.run(setup.changed({"stop.evaluations": 48})).summary["support"] == 12


def test_a_local_searchs_trials_are_traced():
    @engine.local_search
    def twice(genes, fitness, neighbour):
        return max(genes, neighbour(genes), key=fitness)

    recording = engine.Simulation(setup_with(local_search="twice")).trace()
    spent = recording.after.counters["evaluations"] - recording.before.counters["evaluations"]
    assert np.count_nonzero(recording.details.rows[:, 1] == Detail.TRIAL) == spent > 0


@pytest.mark.parametrize(
    ("decorator", "arguments", "cause"),
    [
        ("mutation(engine.Bits)", "genes, rng, state", "must give the first values"),
        ("mutation(engine.Bits, state=0.1)", "genes", "names and their first values"),
        ("mutation(engine.Bits, state={'a': 'b'})", "genes", "'a' starts as the str"),
        ("mutation(engine.Bits, state={'a': []})", "genes", "size cannot change"),
        ("mutation(engine.Bits, state={'a': 1})", "genes, a=2", "both a parameter and"),
        ("mutation(engine.Bits, adapt=print)", "genes", "adapt needs some state"),
        ("local_search", "genes", r"must take \(genes, fitness"),
    ],
)
def test_a_bad_declaration_is_refused_with_its_cause(plugin, decorator, arguments, cause):
    with pytest.raises(engine.InputError, match=cause):
        plugin(f"@engine.{decorator}\ndef mine({arguments}): ...")


@pytest.mark.parametrize(
    ("text", "check", "cause"),
    [
        ("@engine.initialisation(engine.Bits)\ndef f(rng): return [1]", Check.VALID, "1 genes"),
        (
            "@engine.initialisation(engine.Bits)\ndef f(genes): return 0 * genes",
            Check.CHANGES,
            "same",
        ),
        (
            "@engine.initialisation(engine.Bits)\ndef f(): return np.random.rand(8) < .5",
            Check.SEEDED,
            "same seed differ",
        ),
        (
            "@engine.local_search(engine.Bits)\ndef f(genes, fitness, neighbour):\n"
            "    for _ in range(9): genes = min(genes, neighbour(genes), key=fitness)\n"
            "    return genes",
            Check.DIRECTION,
            "arrives negated",
        ),
        (
            "seen = []\n@engine.statistic\ndef f():\n    seen.append(1)\n    return len(seen)",
            Check.STATE,
            "`seen`",
        ),
        (
            "def a(state): state.stpe = 1\n"
            "@engine.mutation(engine.Bits, state={'step': 1}, adapt=a)\n"
            "def f(genes): return 1 - genes",
            Check.RUNS,
            "Did you mean 'step'",
        ),
    ],
)
def test_the_checks_find_a_mistake_in_each_role(plugin, text, check, cause):
    (report,) = check_components(engine.load_plugin(plugin(text, load=False)))
    assert report[check].verdict in (Verdict.FAILED, Verdict.WARNING)
    assert cause in report[check].message


@pytest.mark.filterwarnings("ignore:The code of the mutation")
def test_a_run_goes_on_after_its_state_was_resized(plugin, tmp_path):
    text = """
        @engine.mutation(engine.Bits, state={{"calls": 0, "table": [7] * {}}})
        def counting(genes, state):
            state.calls += 1
            return genes
    """
    plugin(text.format(2))
    engine.run(setup_with(mutation="counting")).save(tmp_path / "run.muga")
    plugin(text.format(3))
    result = engine.run(engine.load(tmp_path / "run.muga", {"stop.generations": 13}))
    assert result.summary["mutation.calls"] == 13 * 11
    assert result.final.state.memory["mutation.counting.table"].tolist() == [7, 7, 7]
