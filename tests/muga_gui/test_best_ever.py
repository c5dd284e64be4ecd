"""The best ever and the best now are told apart, and no claim outlives its proof."""

import json

import pytest
from PySide6.QtWidgets import QApplication, QPushButton

import engine
from engine.problems.ioh_suites import usable_problems
from muga_gui.pictures.base import pictures_for
from muga_gui.pictures.best_ever import BestEver


@pytest.fixture
def extinct(window, settle):
    """The run has found 1,920, and an extinction has taken it out of the population."""
    window.session.step(100)
    window.session.extinguish()
    return settle(window).snapshot


def best_ever_tab(panel):
    panel.pictures.setCurrentWidget(tab := panel.findChild(BestEver))
    return tab


def test_the_status_bar_and_the_plot_name_both(window, extinct):
    now = extinct.fitness.max()
    assert now < 1920
    status = window.status.summary.text
    assert f"best ever 1,920 (optimal)  ·  best now {now:,.0f}" in status
    plots = window.workspace("simulate").plots
    fitness = plots.plots["fitness"]
    assert [entry[0] for entry in fitness.legend[:3]] == ["best now", "mean", "best ever"]
    assert "best now: " in plots.read_out(fitness, 50)


def test_a_lost_best_is_shown_copied_and_exported(
    qtbot, window, extinct, settle, save_as, tmp_path
):
    genotype = extinct.summary["best_genotype"]
    assert genotype not in map(extinct.problem.encoding.text, extinct.genes)
    tab = best_ever_tab(window.workspace("simulate").panel)
    assert tab.heading.text == "Best ever 1,920 (optimal)"
    assert tab.text.toPlainText().endswith(genotype)
    save_as(tmp_path / "best.json")
    for button in tab.findChildren(QPushButton):
        button.click()
    qtbot.waitUntil(lambda: QApplication.clipboard().text() == genotype)
    settle(window)
    exported = json.loads((tmp_path / "best.json").read_text())
    assert (exported["best_fitness"], exported["best_genotype"]) == (1920, genotype)


def test_the_rivals_button_copies_the_rivals_best(qtbot, window, settle):
    window.session.compare(True)
    window.session.step(10)
    frame = settle(window)
    own, rivals = (view.snapshot.summary["best_genotype"] for view in frame.views)
    assert own != rivals
    best_ever_tab(window.workspace("simulate").compared_panel).findChild(QPushButton).click()
    qtbot.waitUntil(lambda: QApplication.clipboard().text() == rivals)
    window.commands["Copy the best ever"].trigger()
    qtbot.waitUntil(lambda: QApplication.clipboard().text() == own)


def test_every_problem_with_one_objective_has_the_tab(qapp):
    for name in usable_problems():
        problem = engine.load({"problem": {"name": name}}).problem
        has_tab = any(isinstance(picture, BestEver) for picture in pictures_for(problem))
        assert has_tab == (problem.objectives is None), name


def test_a_beaten_optimum_is_explained_and_nothing_is_called_optimal(window, settle):
    problem = {"name": "formula", "expression": "x^2 - 10", "optimum": 0}
    window.session.load({"seed": 1, "problem": problem})
    window.session.step(20)
    settle(window)
    simulate, status = window.workspace("simulate"), window.status.summary.text
    assert "best ever -" in status and "optimal" not in status and "gap" not in status
    assert simulate.notes.isVisible() and "optimum, 0, is wrong" in simulate.notes.text()
    assert "optimum" not in simulate.plots.plots["fitness"].references
    assert not simulate.table.population.rows.optimal.any()
    window.session.load("classroom")
    settle(window)
    assert not simulate.notes.isVisible()


def test_a_noisy_best_is_shown_with_its_uncertainty(window, settle):
    @engine.problem(engine.Bits(50), noisy=True, optimum=50)
    def noisy_ones(genes, rng):
        return genes.sum() + rng.normal(0, 5)

    window.session.load({"seed": 1, "problem": {"name": "noisy-ones"}})
    window.session.step(5)
    summary, status = settle(window).snapshot.summary, window.status.summary.text
    assert (
        f"best ever {summary['best_fitness']:.5g} ± {summary['best_fitness_error']:.2g}" in status
    )
    assert "optimal" not in status
