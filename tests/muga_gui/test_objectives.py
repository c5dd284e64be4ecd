"""Several objectives in the window."""

import csv
import math

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

import engine
from muga_gui.pictures.pareto import ParetoFront
from muga_gui.session.changes import adapted
from muga_gui.shell.tabs import TABS


def shown(window, settle, preset, generations=5):
    window.session.load(preset)
    window.session.step(generations)
    settle(window)
    simulate = window.workspace("simulate")
    picture = simulate.panel.pictures.currentWidget()
    picture.grab()
    return simulate, picture


@pytest.mark.parametrize("preset", ["value-and-room", "three-objectives", "five-objectives"])
def test_a_click_shows_the_solution_under_it(window, settle, qtbot, preset):
    _, picture = shown(window, settle, preset)
    assert isinstance(picture, ParetoFront)
    front = picture.snapshot.front
    end = front.objectives[:, 0].argmax()
    x, y = picture.view.pixels(picture.space.places(front.objectives))[end, 0]
    qtbot.mouseClick(picture.view, Qt.MouseButton.LeftButton, pos=QPoint(round(x), round(y)))
    assert picture.chosen.objectives[0, 0] == pytest.approx(front.objectives[end, 0], 0.05)
    assert picture.reading.text.startswith(f"{picture.problem.objectives.names[0]} = ")
    before = picture.chosen
    qtbot.keyClick(picture.view, Qt.Key.Key_P)
    assert picture.chosen != before


def test_the_form_and_the_plots_offer_what_suits_the_problem(window, settle):
    simulate, _ = shown(window, settle, "trade-off")
    forms, tabs = simulate.setup_panel.forms, simulate.panel.pictures

    def offered(form):
        return {forms[form].choice.itemText(n) for n in range(forms[form].choice.count())}

    assert "nsga2" in offered("algorithm") and "cma-es" not in offered("algorithm")
    assert offered("replacement") == {"crowding-distance", "hypervolume"}
    assert "roulette" not in offered("selection")
    assert "Landscape" not in [tabs.tabText(n) for n in range(tabs.count())]
    assert [*simulate.plots.plots][:2] == ["hypervolume", "igd"]
    assert simulate.panel.heading.text.startswith("NSGA-II")
    window.session.change({"problem.name": "sphere"})
    assert settle(window).setup.algorithm == "recommended"
    assert "nsga2" not in offered("algorithm") and "fitness" in simulate.plots.plots


@pytest.mark.parametrize("preset", engine.presets())
def test_every_preset_can_take_a_problem_with_several_objectives_and_leave_it(preset):
    there = adapted(engine.load(preset), {"problem.name": "zdt1"})[0]
    assert adapted(there, {"problem.name": "onemax"})[0].problem.objectives is None


def test_the_exported_front_and_the_last_hypervolume_count_the_whole_budget(
    window, settle, save_as, tmp_path
):
    window.session.load("trade-off")
    window.session.change({"stop.evaluations": 777})
    window.session.set_speed(math.inf)
    window.session.run()
    frame = settle(window)
    assert frame.branches[0].best == frame.snapshot.summary["hypervolume"] > 0
    save_as(tmp_path / "front.csv")
    window.commands["Export the front"].trigger()
    settle(window)
    with open(tmp_path / "front.csv", newline="", encoding="utf-8-sig") as stream:
        rows = [[float(row["f1"]), float(row["f2"])] for row in csv.DictReader(stream)]
    assert np.array_equal(rows, frame.snapshot.front.objectives)


def test_step_through_draws_the_front_that_it_peels(window, settle):
    shown(window, settle, "trade-off", 1)
    window.open_workspace("step_through")
    settle(window)
    workspace = window.workspace("step_through")
    peeling = next(each for each in workspace.stepper.playback.events if each.kind == "front")
    workspace.stepper.jump(peeling.index)
    assert workspace.step_view.drawings[0].isVisible()
    assert workspace.step_view.text == peeling.text
    workspace.stepper.jump(peeling.index - 1)
    assert workspace.event_view.isVisible()


def test_every_workspace_shows_islands_with_several_objectives(window, settle):
    window.session.load("value-and-room")
    window.session.change({"islands.count": 2, "islands.every": 2})
    window.session.compare(True)
    window.session.step(3)
    for name in TABS:
        window.open_workspace(name)
        settle(window)
        window.grab()
    breakpoints = window.workspace("debug").breakpoints
    assert breakpoints.statistic.currentText() == "hypervolume"
    assert breakpoints.condition.findText("the best is lost") < 0
    window.open_workspace("multiset")
    window.workspace("multiset").commands["take"].trigger()
    settle(window)
    assert window.workspace("multiset").player.history.state.setup.problem.objectives
