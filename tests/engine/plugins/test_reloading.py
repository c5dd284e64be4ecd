import pytest

import engine
from engine.core.trace import Stage
from engine.playback.old_and_new import compare
from engine.setups.reloading import can_continue, with_current_code
from engine.timeline.saved.writing import save
from engine.timeline.timeline import Timeline
from tests.plugin_setups import setup_with

BOTH = """
@engine.problem(engine.Bits(30), optimum=30)
def ones(genes):
    return genes.sum()

@engine.mutation(engine.Bits)
def flip(genes, rng, length=1, spare=0):
    start = rng.integers(len(genes))
    genes[start : start + length] ^= 1
    return genes
"""


@pytest.fixture
def timeline(plugin):
    plugin(BOTH)
    mutation = {"name": "flip", "spare": 5, "probability": 0.5}
    timeline = Timeline(setup_with(problem="ones", mutation=mutation, evaluation={"reuse": "all"}))
    timeline.reach(6)
    return timeline


def test_defaults_follow_the_new_code_and_chosen_values_stay(plugin, timeline):
    assert with_current_code(timeline.setup) is timeline.setup
    plugin(BOTH.replace("length=1, spare=0", "length=2, extra=7"))
    mutation = with_current_code(timeline.setup)["mutation"]
    assert mutation == {"name": "flip", "length": 2, "extra": 7, "probability": 0.5}


def test_new_operator_code_costs_no_evaluation_and_the_past_keeps_the_old(plugin, timeline):
    before = timeline.simulation.checkpoint()
    timeline.seek(3)
    early = timeline.simulation.checkpoint()
    timeline.seek(6)
    plugin("# a comment" + BOTH.replace("^= 1", "= 0"))
    timeline.edit(setup=with_current_code(timeline.setup))
    assert timeline.simulation.checkpoint() == before
    timeline.reach(10)
    timeline.seek(3)
    assert timeline.simulation.checkpoint() == early


def test_new_fitness_code_leaves_no_old_value_behind(plugin, timeline):
    plugin(BOTH.replace("return genes.sum()", "return -genes.sum()"))
    timeline.edit(setup=with_current_code(timeline.setup))
    for generation in (6, 12):
        timeline.reach(generation)
        now = timeline.snapshot()
        assert list(now.fitness) == list(-now.problem.encoding.unpack(now.genes).sum(axis=1))
        assert now.summary["best_fitness"] == -now.summary["best_genotype"].count("1")


def test_the_best_ever_under_new_fitness_code_may_come_from_the_archive(plugin, timeline):
    timeline.edit(setup=timeline.setup.changed({"extinction": {"name": "periodic", "archive": 1}}))
    timeline.extinguish()
    encoding, archive = timeline.setup.problem.encoding, timeline.snapshot().state.archive
    prized = encoding.unpack(archive.genes[archive.score.argmin()]).tolist()
    plugin(BOTH.replace("return genes.sum()", f"return float(genes.tolist() == {prized})"))
    timeline.edit(setup=with_current_code(timeline.setup))
    summary = timeline.snapshot().summary
    assert summary["best_fitness"] == summary["archive_best_fitness"] == 1


def by_running(setup):
    return engine.run(setup).final


def by_stepping(setup):
    simulation = engine.Simulation(setup)
    simulation.step(100)
    return simulation.snapshot()


def by_timeline(setup):
    timeline = Timeline(setup)
    timeline.reach(12)
    return timeline.snapshot()


@pytest.mark.filterwarnings("ignore::engine.plugins.errors.PluginWarning")
@pytest.mark.parametrize("go_on", [by_running, by_stepping, by_timeline])
@pytest.mark.parametrize("changes", [{}, {"selection.size": 3}])
def test_a_saved_run_goes_on_with_the_values_of_the_present_code(
    plugin, timeline, tmp_path, go_on, changes
):
    saved = tmp_path / "run.muga"
    save(timeline.past(), saved)
    unbroken = go_on(engine.load(saved, changes)).state
    plugin("# a comment" + BOTH)
    assert go_on(engine.load(saved, changes)).state == unbroken
    plugin(BOTH.replace("return genes.sum()", "return -genes.sum()"))
    save(Timeline(engine.load(saved)).past(), saved)  # opened and saved again, without a step
    now = go_on(engine.load(saved, changes))
    assert now.generation == 12
    assert list(now.fitness) == list(-now.problem.encoding.unpack(now.genes).sum(axis=1))
    assert now.summary["best_fitness"] == -now.summary["best_genotype"].count("1")


def test_new_fitness_code_that_fails_leaves_the_run_as_it_was(plugin, timeline):
    before, setup = timeline.simulation.checkpoint(), timeline.setup
    plugin(BOTH.replace("genes.sum()", "np.nan"))
    with pytest.raises(engine.PluginError, match="nan"):
        timeline.edit(setup=with_current_code(setup))
    assert timeline.simulation.checkpoint() == before and timeline.setup is setup


def test_another_encoding_is_another_run(plugin, timeline):
    plugin(BOTH.replace("Bits(30)", "Bits(31)"))
    new = with_current_code(timeline.setup)
    assert not can_continue(timeline.setup, new)
    with pytest.raises(engine.InputError, match="encoding has changed"):
        compare(timeline.setup, new, timeline.simulation.checkpoint())


@pytest.mark.parametrize(
    ("old", "new", "stage", "verdict"),
    [
        ("    return genes\n", "    rng.random(9)\n    return genes\n", None, "exactly the same"),
        ("length=1", "length=2", Stage.MUTATION, "first differ after mutation"),
        ("genes.sum()", "genes.sum() + 1", Stage.EVALUATION, "first differ after evaluation"),
        ("return genes\n", "return 1 / 0\n", None, "new code fails in generation 7"),
    ],
)
def test_old_and_new_code_differ_only_where_the_code_does(
    plugin, timeline, old, new, stage, verdict
):
    plugin(BOTH.replace(old, new))
    state = timeline.simulation.checkpoint()
    comparison = compare(timeline.setup, with_current_code(timeline.setup), state)
    assert comparison.first_difference == stage and verdict in comparison.verdict
    assert comparison.old.tables[Stage.RESCALING] == timeline.trace().after.population
