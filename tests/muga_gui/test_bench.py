from unittest.mock import patch

import numpy as np
import pytest
from PySide6.QtCore import QCoreApplication
from PySide6.QtWidgets import QLineEdit

from engine import Integers, load
from engine.bench import Check
from engine.bench.roles import BENCH_ROLES
from engine.core.registry import lookup
from muga_gui.views.population_model import TableColumn
from tests.faults import FAULTY, write
from tests.muga_gui.conftest import PATIENCE, type_into


@pytest.fixture
def ready(window, qtbot):
    """`ready()` opens the bench, waits for its work and returns it."""

    def wait():
        bench = window.open_workspace("bench")
        qtbot.waitUntil(bench.isVisible)
        qtbot.waitUntil(lambda: window.session.idle and not bench.runner.busy, timeout=PATIENCE)
        return bench

    return wait


@pytest.fixture
def few_trials(monkeypatch):
    monkeypatch.setattr("muga_gui.workspaces.bench.jobs.TRIALS", 4000)


def choose(form, name):
    form.choice.textActivated.emit(name)


def edit_cell(qtbot, table, row, column, text):
    index = table.model().index(row, column)
    table.edit(index)
    editor = table.indexWidget(index)
    assert isinstance(editor, QLineEdit)
    type_into(qtbot, editor, text)
    qtbot.waitUntil(lambda: table.indexWidget(index) is None, timeout=PATIENCE)
    QCoreApplication.sendPostedEvents(table)  # The table hears of the text by a queued signal.


def figure(bench, key, side=0):
    return bench.results.trials.tallied.measured[side].figures[key].value


def load_plugin(window, qtbot, path):
    with patch("muga_gui.plugins.panel.may_run", return_value=True):
        window.open_path(path)
    qtbot.waitUntil(lambda: window.session.idle, timeout=PATIENCE)


def test_it_opens_on_the_runs_crossover_measured_and_checked(ready):
    bench = ready()
    assert bench.results.trials.tallied.measured[0].trials == 100_000
    assert figure(bench, "changed") == pytest.approx(0.75, abs=0.006)
    assert list(bench.results.trials.plots) == ["positions", "distance", "fitness"]
    assert "n-point passes" in bench.checks.toPlainText()
    assert bench.size() == bench.parent().size()  # so nothing scrolls
    assert bench.checks.isVisible() and bench.controls.isVisible()


@pytest.mark.parametrize(
    "name", ["repeats_cities", "needs_two_genes", "uses_numpy_random", "never_crosses"]
)
def test_a_planted_fault_is_shown_with_its_example(
    name, window, ready, qtbot, tmp_path, few_trials
):
    check, words, source = FAULTY[name]
    load_plugin(window, qtbot, write(tmp_path, source))
    role = "mutation" if "engine.mutation" in source else "crossover"
    window.open_workspace("bench", lookup(role, name.replace("_", "-")))
    bench = ready()
    shown, finding = bench.checks.toPlainText(), bench.checks.reports[0][Check[check]]
    assert "fails 1 check" in shown and words in shown
    assert finding.failed and finding.example[0][1] in shown
    assert (
        bench.results.failure.isVisible()
        == (name == "repeats_cities")
        != bool(bench.results.trials.plots)
    )


def test_a_wrong_rate_is_seen_and_goes_when_the_file_is_mended(
    window, ready, qtbot, tmp_path, few_trials
):
    source = FAULTY["tosses_twice"][2]
    load_plugin(window, qtbot, write(tmp_path, source))
    choose(ready().controls.operator_forms[0], "tosses-twice")
    bench = ready()
    assert "is the coin tossed twice?" in bench.checks.toPlainText()
    assert figure(bench, "changed") == pytest.approx(0.5625, abs=0.03)
    write(tmp_path, source.replace(" and rng.random() < probability", ""))
    qtbot.waitUntil(lambda: "tosses-twice passes" in bench.checks.toPlainText(), timeout=PATIENCE)
    assert figure(ready(), "changed") == pytest.approx(0.75, abs=0.03)


def test_an_error_message_stays_text(window, ready, qtbot, tmp_path):
    source = "@engine.mutation(engine.Bits)\ndef shouts(genes):\n    raise ValueError('<b>x</b>')"
    load_plugin(window, qtbot, write(tmp_path, source))
    window.open_workspace("bench", lookup("mutation", "shouts"))
    assert "ValueError: <b>x</b>" in ready().checks.toPlainText()


def test_parents_are_edited_and_bad_input_loses_nothing(window, ready, qtbot):
    bench = ready()
    edit_cell(qtbot, bench.parents, 0, TableColumn.GENOTYPE, "0" * 50)
    edit_cell(qtbot, bench.parents, 1, TableColumn.GENOTYPE, "0" * 45 + "11111")
    edit_cell(qtbot, bench.parents, 1, TableColumn.COPIES, "3")
    rates = ready().results.trials.tallied.measured[0].charts["positions"].y
    assert np.isnan(rates).tolist() == [True] * 45 + [False] * 5
    for column, text, words in (
        (TableColumn.GENOTYPE, "012", "3 genes"),
        (TableColumn.COPIES, "0", "from 1"),
    ):
        edit_cell(qtbot, bench.parents, 0, column, text)
        assert words in bench.sample_error.text()
    assert bench.parents.population.rows.copies.tolist() == [1, 3]
    assert bench.parents.population.rows.fitness[0] == 0
    window.commands["Add a random row"].trigger()
    assert len(bench.arrangement.sample.parents) == 3
    for _ in range(3):
        window.commands["Remove the selected rows"].trigger()
    assert "at least one parent" in bench.sample_error.text()
    assert "two different parents" in ready().results.failure.summary.text()
    window.commands["Random parents"].trigger()
    assert ready().results.failure.isHidden() and bench.results.trials.plots


def test_two_settings_side_by_side(window, ready, qtbot):
    ready()
    window.commands["Two operators side by side"].setChecked(True)
    second = ready().controls.operator_forms[1]
    choose(second, "n-point")
    type_into(qtbot, second.fields["probability"], "0.25")
    type_into(qtbot, second.fields["cuts"], "0")
    bench = ready()
    assert "from 1 to" in second.error.text() and second.fields["cuts"].text() == "1"
    assert [figure(bench, "changed", side) for side in (0, 1)] == pytest.approx([0.75, 0.25], 0.03)
    assert len(bench.checks.reports) == 2 and all(
        view.events for view in bench.results.applications
    )


def test_apply_once_draws_a_new_mating_each_time(window, ready):
    bench, told = ready(), set()
    for _ in range(4):
        window.commands["Apply once"].trigger()
        event = ready().results.applications[0].events[0]
        assert event.kind == "mating" and bench.results.applications[0].isVisible()
        told.add(event.text)
    assert len(told) > 1


def test_every_role_takes_the_runs_population_and_leaves_the_run_alone(
    window, ready, settle, few_trials
):
    window.session.step(5)
    state = settle(window).snapshot.state
    for role in BENCH_ROLES:
        choose(ready().controls.role_form, role)
        window.commands["Take from the run"].trigger()
        bench = ready()
        assert np.array_equal(bench.parents.population.rows.genes, state.population.genes)
        assert bench.offspring.isVisible() == (role == "replacement")
        assert (
            bench.results.trials.plots
            and bench.results.applications[0].events
            and bench.results.failure.isHidden()
        ), role
        assert not bench.grab().isNull()
    window.session.step(0)
    assert settle(window).snapshot.state == state


@pytest.mark.parametrize(
    ("problem", "values", "operator", "plots"),
    [
        ("himmelblau", {}, "multiset-blend", {"cloud", "clones"}),
        ("sphere", {"dimensions": 1}, "blend", {"cloud"}),
        ("mz1", {}, "uniform", {"cloud"}),
        ("tsp", {}, "order", {"edges"}),
        ("mastermind", {}, "uniform", set()),
    ],
)
def test_each_encoding_gets_its_charts(problem, values, operator, plots, window, ready, few_trials):
    choose(ready().controls.problem_form, problem)
    for key, value in values.items():
        ready().controls.problem_form.edited.emit(key, value)
    choose(ready().controls.operator_forms[0], operator)
    assert set(ready().results.trials.plots) == {"positions", "distance", "fitness"} | plots
    assert not ready().grab().isNull()
    assert window.session.setup["problem.name"] == "knapsack"


def test_an_operator_brings_a_problem_of_its_encoding_and_yields_to_a_namesake(
    window, ready, few_trials
):
    on_integers = lookup("crossover", "uniform", Integers.example(1))
    ready().receive(on_integers)
    assert ready().arrangement.setup["problem.name"] == "mastermind"
    assert ready().checks.reports[0].component is on_integers
    ready().controls.operator_forms[0].edited.emit("swap", 0.1)
    choose(ready().controls.problem_form, "onemax")
    (subject,) = ready().arrangement.subjects
    assert subject.component is lookup("crossover", "uniform") is not on_integers
    assert figure(ready(), "genes") == pytest.approx(0.1 * subject.values["probability"], rel=0.1)


def test_the_runs_columns_outlast_edits_of_the_parents(window, ready, settle, few_trials):
    window.session.load(
        load({"problem": {"name": "sphere"}, "mutation": {"name": "self-adaptive"}})
    )
    window.session.step(10)
    steps = settle(window).snapshot.state.population.columns["step_size"][:, 0].tolist()
    choose(ready().controls.role_form, "mutation")
    for command in ("Take from the run", "Remove the selected rows", "Add a random row"):
        window.commands[command].trigger()
        bench = ready()
    assert bench.arrangement.sample.parents.columns["step_size"][:, 0].tolist() == [
        *steps[:-1],
        steps[0],
    ]
    assert "column.step_size" in bench.results.trials.plots


def test_it_follows_the_runs_setup_and_rests_while_hidden(window, ready, settle):
    bench = ready()
    window.open_workspace("simulate")
    window.session.change({"crossover.probability": 0.5})
    settle(window)
    assert not bench.runner.busy and figure(bench, "declared") == 0.75
    assert figure(ready(), "declared") == 0.5


def test_slow_trials_stop_on_request(window, ready, qtbot, tmp_path):
    load_plugin(window, qtbot, write(tmp_path, FAULTY["always_hangs"][2]))
    bench = ready()
    bench.receive(lookup("mutation", "always-hangs"))
    qtbot.waitUntil(lambda: not bench.results.trials.plots)
    window.commands["Stop the trials"].trigger()
    assert not bench.runner.busy
    choose(bench.controls.operator_forms[0], "one-bit")
    assert figure(ready(), "distance") == 1


def test_the_results_are_exported(window, ready, tmp_path, monkeypatch):
    ready()
    monkeypatch.setattr("muga_gui.shell.saving.ask_save_path", lambda *_: tmp_path / "bench.svg")
    window.commands["Export the results"].trigger()
    ready()
    assert "<svg" in (tmp_path / "bench.svg").read_text()


def test_page_down_goes_to_the_next_application_and_page_up_comes_back(window, ready, few_trials):
    def turn(command):
        window.commands[command].trigger()
        return ready().results.applications[0].view.text

    ready()
    first, second = turn("Next"), turn("Next")
    assert ready().results.applications[0].isVisible() and first != second
    assert turn("Previous") == first and window.session.frame.generation == 0
    window.commands["Inner steps"].trigger()
    shown = ready().results.applications[0]
    assert turn("Next") == first and shown.step_view.isVisible()
    assert shown.step_view.text == shown.steps[1].text
