"""Algorithms, roles, declared columns and exact budgets in the window."""

import csv
import json
import math

import numpy as np
import pytest
from PySide6.QtCore import Qt

import engine
from engine.setups.algorithms import algorithms_for
from engine.simulation.statistics import COLUMNS
from engine.timeline.loading import presets
from muga_gui.session.changes import adapted
from muga_gui.views.population_model import TableColumn


@pytest.fixture
def simulate(window):
    return window.workspace("simulate")


def choose(simulate, form, name):
    simulate.setup_panel.forms[form].choice.textActivated.emit(name)


def hidden(simulate):
    return {name for name, fold in simulate.setup_panel.folds.items() if fold.isHidden()}


def test_an_algorithm_chosen_in_mid_run_is_an_edit_that_compare_follows(window, simulate, settle):
    window.notices.dismiss()
    window.session.compare(True)
    window.session.step(5)
    choose(simulate, "algorithm", "sga")
    frame = settle(window)
    assert frame.edits == ((5, "algorithm mga → sga"),)
    assert frame.setup == engine.load("sga-knapsack")
    assert [view.label for view in frame.views] == ["SGA", "MGA"]
    assert window.notices.text == (
        "The change applies from generation 5 on. "
        "Choosing SGA changed kind of population from multiset to simple and "
        "rescaling from fixed to none. "
        "The setup keeps its own settings for mutation and replacement."
    )
    choice = simulate.setup_panel.forms["algorithm"].choice
    assert "The simple genetic algorithm" in choice.toolTip()
    window.session.seek(2)
    assert [view.label for view in settle(window).views] == ["MGA", "SGA"]
    assert choice.currentText() == "mga"


@pytest.mark.parametrize("generations", [0, 3])
def test_an_algorithm_is_taken_even_if_it_changes_no_stage(window, simulate, settle, generations):
    window.session.change({"population.kind": "simple", "rescaling.name": "none"})
    window.session.step(generations)
    choose(simulate, "algorithm", "sga")
    assert settle(window).setup.algorithm == "sga"


@pytest.mark.parametrize("preset", presets())
def test_every_preset_can_take_every_algorithm(preset):
    for algorithm in algorithms_for(engine.load(preset).problem):
        assert adapted(engine.load(preset), {"algorithm": algorithm})[0].algorithm == algorithm


@pytest.mark.parametrize("change", [{"algorithm": "de"}, {"breeding.name": "random-search"}])
def test_sharing_gives_way_to_a_breeding_without_selection(change):
    setup, said = adapted(engine.load("sharing", {"selection.radius": 0.2}), change)
    assert setup["selection.name"] != "sharing" and "sharing was switched off" in said


def test_roles_that_are_not_used_or_offer_no_choice_are_hidden(window, simulate, settle):
    assert hidden(simulate) == set()
    choose(simulate, "breeding", "random-search")
    settle(window)
    assert hidden(simulate) == {"selection", "crossover", "mutation"}
    window.session.load({"algorithm": "sga", "problem": {"name": "sphere"}})
    settle(window)
    assert hidden(simulate) == {"rescaling"}


def test_a_random_search_is_not_called_a_genetic_algorithm(window, simulate, settle):
    choose(simulate, "breeding", "random-search")
    window.session.compare(True)
    labels = [view.label for view in settle(window).views]
    assert labels == ["random search (multiset)", "random search (simple)"]
    assert simulate.panel.heading.text == "Random search on a multiset"


def test_a_declared_column_is_shown_and_sorted_while_it_exists(window, simulate, settle):
    window.session.load({"seed": 1, "problem": {"name": "sphere"}})
    window.session.change({"mutation.name": "self-adaptive"})
    window.session.step(20)
    steps = settle(window).snapshot.state.population.columns["step_size"]
    table, model, column = simulate.table, simulate.table.model(), len(TableColumn)
    assert model.headerData(column, Qt.Orientation.Horizontal) == "Step size"
    tip = model.headerData(column, Qt.Orientation.Horizontal, Qt.ItemDataRole.ToolTipRole)
    assert "standard deviation" in tip and not table.isColumnHidden(column)
    table.sortByColumn(column, Qt.SortOrder.DescendingOrder)
    assert model.index(0, column).data() == f"{steps.max():.3g}"
    window.session.change({"mutation.name": "gaussian"})
    settle(window)
    assert model.columnCount() == len(TableColumn)


def run_with_budget(window, settle, budget):
    window.session.change({"stop.evaluations": budget})
    window.session.set_speed(math.inf)
    window.session.run()
    return settle(window)


def test_a_run_that_ends_on_its_budget_shows_all_that_it_found(window, settle, save_as, tmp_path):
    window.session.load({"seed": 1, "problem": {"name": "sphere"}})
    for budget in range(140, 1000, 48):
        snapshot = run_with_budget(window, settle, budget).snapshot
        if snapshot.findings.best_score > snapshot.state.findings.best_score:
            break
    best, genes = -snapshot.findings.best_score, snapshot.best_genes
    assert best < -snapshot.state.findings.best_score
    assert f"{budget} evaluations  ·  best ever {best:,.7g}" in window.status.summary.text
    save_as(tmp_path / "best.json")
    window.commands["Export the best ever"].trigger()
    window.session.seek(0)
    assert settle(window).branches[0].best == best
    saved = json.loads((tmp_path / "best.json").read_text())
    assert saved["best_genotype"] == snapshot.problem.encoding.plain(genes)
    save_as(tmp_path / "statistics.csv")
    window.commands["Export statistics as CSV"].trigger()
    settle(window)
    with open(tmp_path / "statistics.csv", encoding="utf-8-sig", newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert len(rows) == snapshot.generation + 1
    assert (int(rows[-1]["evaluations"]), float(rows[-1]["best_ever"])) == (budget, best)


@pytest.mark.parametrize("comparing", [False, True])
def test_a_budget_below_the_population_can_be_raised(window, settle, comparing):
    window.session.compare(comparing)
    window.session.change({"stop.evaluations": 10})
    frame = settle(window)
    assert "the limit of 10 evaluations was reached" in window.notices.text
    assert (frame.generation, len(frame.snapshot.copies)) == (0, 10)
    assert "10 evaluations" in window.status.summary.text
    frame = run_with_budget(window, settle, 1000)
    whole = engine.Simulation(engine.load("mga-knapsack"))
    whole.step(frame.generation)
    assert frame.generation > 0
    assert frame.snapshot.state.population == whole.checkpoint().population
    assert np.hstack(frame.run.history)[COLUMNS.index("evaluations"), -1] == 1000
