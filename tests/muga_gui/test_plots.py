import numpy as np
import pytest
from PySide6.QtCore import QPointF, QSettings, Qt

import engine
from muga_gui.features.plots import PlotMenu
from muga_gui.plots.choices import PlotChoices
from muga_gui.plots.statistic_plots import StatisticPlots


@pytest.fixture
def plots(window):
    return window.open_workspace("simulate").plots


def choose(window, text):
    menu = window.findChild(PlotMenu).menu
    menu.aboutToShow.emit()
    entry = next(each for each in menu.actions() if each.text().startswith(text))
    entry.trigger()
    return entry


def test_the_choice_of_plots_is_remembered(window, plots):
    assert list(plots.plots) == ["fitness", "diversity"]
    for text in ("Gap", "Diversity", "Against evaluations"):
        choose(window, text)
    assert list(plots.plots) == ["fitness", "gap"]
    window.settings.sync()
    later = PlotChoices(window, QSettings(window.settings.fileName(), QSettings.Format.IniFormat))
    assert (list(later.shown(None)), later.across) == (["fitness", "gap"], "evaluations")


def test_the_gap_is_logarithmic_down_to_zero_and_needs_an_optimum(window, plots, settle):
    choose(window, "Gap")
    window.session.step(100)
    frame, gap = settle(window), plots.plots["gap"]
    first = 1920 - frame.run.history[0][4, 0]
    assert f"gap to the optimum: {first:,.0f}" in plots.read_out(gap, 0)
    axis = gap.axes["left"]
    step, values = axis.tickValues(*gap.view.viewRange()[1], 600)[0]
    assert axis.tickStrings(values, 1, step) == ["0", "10", "100", "1k"]
    window.session.load({"problem": {"name": "formula", "expression": "x^2"}})
    settle(window)
    assert "gap" not in plots.plots
    assert not choose(window, "Gap").isEnabled()


def test_against_evaluations_a_click_still_goes_to_a_generation(qtbot, window, plots, settle):
    choose(window, "Against evaluations")
    window.session.step(10)
    evaluations = settle(window).run.history[0][1]
    plot = plots.plots["fitness"]
    plot.grab()
    place = QPointF(evaluations[4], np.mean(plot.view.viewRange()[1]))
    pixel = plot.canvas.mapFromScene(plot.view.mapViewToScene(place))
    qtbot.mouseClick(plot.canvas.viewport(), Qt.MouseButton.LeftButton, pos=pixel)
    assert settle(window).generation == 4
    assert plot.cursor_line.value() == evaluations[4]


def test_stacked_plots_line_up_and_only_the_lowest_is_labelled(qtbot, window, plots, settle):
    window.session.step(30)
    settle(window)
    upper, lower = plots.plots.values()

    def edges(plot):
        box = plot.view.sceneBoundingRect()
        return box.left(), box.right(), plot.view.viewRange()[0]

    qtbot.waitUntil(lambda: edges(upper) == edges(lower))
    assert [plot.axes["bottom"].labelText for plot in (upper, lower)] == ["", "generation"]
    upper.buttons.fill.trigger()
    assert upper.axes["bottom"].labelText == "generation"


def test_plots_stand_side_by_side_where_the_room_is_low(qtbot):
    qtbot.addWidget(plots := StatisticPlots())
    first, second = plots.plots.values()
    plots.show()
    for size, is_stacked in (((330, 600), True), ((1350, 210), False), ((1350, 700), True)):
        plots.resize(*size)
        qtbot.waitUntil(lambda stacked=is_stacked: (first.x() == second.x()) == stacked)


def test_compared_runs_are_named_once_and_not_in_every_legend(window, plots, settle):
    window.session.compare(True)
    settle(window)
    assert "MGA" in plots.key.text() and "SGA" in plots.key.text()
    assert [name.split()[0] for name, *_ in plots.plots["fitness"].legend] == [
        "best", "mean", "optimum", "greedy",
    ]  # fmt: skip


def test_many_extinctions_are_all_marked_and_the_best_ever_stands_out(window, plots, settle):
    window.session.load("extinction-knapsack")
    window.session.step(3000)
    extinctions, fitness = settle(window).snapshot.statistics["extinctions"], plots.plots["fitness"]
    assert extinctions > 50
    assert len(fitness.marked) > 0.9 * extinctions
    assert [name for (_, name), (_, bold) in fitness.curves.items() if bold] == ["best_ever"]


def test_dropping_the_plot_that_fills_brings_the_workspace_back(window, plots):
    plots.plots["diversity"].buttons.fill.trigger()
    choose(window, "Gap")
    choose(window, "Diversity")
    assert list(plots.plots) == ["fitness", "gap"]
    assert window.workspace("simulate").table.isVisible() and plots.plots["fitness"].isVisible()


def test_a_plug_in_s_statistic_gets_a_plot_which_turns_logarithmic(window, plots, settle):
    @engine.statistic
    def tenths(generation):
        return 0.1**generation

    window.session.load("mga-knapsack", {"record.statistics": ["tenths"]})
    window.session.step(2)
    settle(window)
    plot = list(plots.plots.values())[-1]
    assert (plot.title, plot.axes["left"].is_log) == ("Tenths", False)
    window.session.step(5)
    settle(window)
    assert plot.axes["left"].is_log and "tenths: 0.01" in plots.read_out(plot, 2)
    window.session.load("mga-knapsack")
    settle(window)
    assert list(plots.plots) == ["fitness", "diversity"]
