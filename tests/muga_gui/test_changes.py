"""A change in the window changes only what it names, or says what else had to change."""

import pytest

import engine
from engine.debugging import edits
from engine.timeline.timeline import differences
from muga_gui.session.changes import adapted

BOWL = {"name": "formula", "expression": "x^2 + y^2", "lower": -5, "upper": 5}
FIRST = ("1.0 1.0", "4.0 4.0")


@pytest.mark.parametrize(
    ("source", "key", "value", "difference"),
    [
        ({"problem": {"name": "onemax"}}, "selection.name", "rank", "selection"),
        ({"problem": {"name": "onemax"}}, "population.kind", "simple", "population.kind"),
        ("mga-knapsack", "population.kind", "simple", "population.kind"),
        ("extinction-knapsack", "problem.name", "onemax", "problem"),
    ],
)
def test_a_choice_changes_no_other_stage(window, settle, source, key, value, difference):
    window.session.load(source)
    before = settle(window).setup
    table, name = key.split(".")
    window.workspace("simulate").setup_panel.forms[table].edited.emit(name, value)
    assert [each.split()[0] for each in differences(before, settle(window).setup)] == [difference]
    assert window.notices.text == ""


def test_another_encoding_changes_only_the_operators_that_do_not_fit_and_says_so(window, settle):
    window.session.step(3)
    before = settle(window).setup
    window.session.change({"problem.name": "sphere"})
    after = settle(window).setup
    changed = [name for name in after.tables if after[name] != before[name]]
    assert changed == ["problem", "crossover", "mutation"]
    assert "mutation from bit flip to Gaussian" in window.notices.text
    assert window.notices.buttons[0].text() == "Bring it back"


def test_every_stage_that_follows_the_encoding_is_named():
    before = engine.load({"problem": {"name": "onemax"}})
    _, said = adapted(before, {"problem.name": "sphere", "problem.dimensions": 200})
    assert said == (
        "To suit the problem, more had to change: breeding from mating with linkage learning to "
        "mating, crossover from mixed to differential, mutation from wave to multiscale, rows "
        "compared from 24 to 4 and generations from 200 to 50."
    )


def test_a_simple_population_says_that_it_drops_the_radius():
    before = engine.load({"problem": BOWL, "population": {"radius": 0.1}})
    after, said = adapted(before, {"population.kind": "simple"})
    assert after["population.radius"] == 0 and "from 0.1 to 0" in said


def test_a_target_stays_with_its_problem():
    before = engine.load({"problem": {"name": "onemax", "length": 50}}, {"stop.target": 40})
    assert adapted(before, {"problem.length": 60})[0]["stop.target"] == 40
    for changes in ({"problem.length": 30}, {"problem.name": "trap"}):
        after, said = adapted(before, changes)
        assert after["stop.target"] is None and "target of 40" in said


@pytest.mark.parametrize(
    ("changes", "kept", "sentence"),
    [
        ({"problem.expression": "x + y"}, FIRST, ""),
        ({"problem.upper": 2}, FIRST[:1], "lost 1 of its 2 genotypes"),
        ({"problem.expression": "x + y + z"}, None, "lost 2 of its 2 genotypes"),
    ],
)
def test_given_genotypes_are_kept_while_they_fit(changes, kept, sentence):
    after, said = adapted(engine.load({"problem": BOWL, "population": {"first": FIRST}}), changes)
    assert after["population.first"] == kept
    assert sentence in said and bool(said) == bool(sentence)


def test_a_whole_problem_table_keeps_nothing_of_the_old_one():
    before = engine.load({"problem": {**BOWL, "optimum": 0}})
    assert adapted(before, {"problem": BOWL})[0]["problem.optimum"] is None


@pytest.mark.parametrize("kind", ["multiset", "simple"])
def test_rows_typed_at_generation_0_are_saved_with_the_setup(
    window, settle, save_as, tmp_path, kind
):
    window.session.load({"seed": 1, "problem": BOWL, "population": {"size": 4, "kind": kind}})
    window.session.submit(lambda run: edits.insert(run.timeline, "1.5 2.5", 3))
    typed = settle(window).snapshot.state.population
    window.session.step(2)
    settle(window)
    save_as(tmp_path / "mine.toml")
    window.commands["Save setup as"].trigger()
    settle(window)
    assert engine.Simulation(engine.load(tmp_path / "mine.toml")).checkpoint().population == typed
    window.session.change({"problem.expression": "x + y"})
    assert (settle(window).snapshot.genes == typed.genes).all()
