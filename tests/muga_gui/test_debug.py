import math

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QHelpEvent
from PySide6.QtWidgets import QApplication, QToolTip

import engine
from muga_gui.views.individual_dialog import IndividualDialog
from muga_gui.views.timeline_bar import marks_of
from tests.setups import small

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def debug(window, settle):
    window.session.step(40)
    settle(window)
    return window.open_workspace("debug")


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=120_000)


def test_a_typed_breakpoint_pauses_the_run_and_marks_the_timeline(window, debug, settle, qtbot):
    panel = debug.breakpoints
    panel.condition.show_value("a statistic rises above")
    panel.statistic.show_value("generation")
    qtbot.keyClicks(panel.value, "many\r")
    assert "must be a number" in panel.error.text()
    panel.value.clear()
    qtbot.keyClicks(panel.value, "700,5\r")
    window.session.set_speed(math.inf)
    window.session.run()
    frame = settle(window)
    assert window.notices.text == "Paused at generation 701: generation rises above 700.5."
    assert marks_of(frame)["breakpoint"].tolist() == [701]
    panel.list.item(0).setCheckState(Qt.CheckState.Unchecked)
    window.session.reset()
    assert [each.enabled for each in settle(window).breakpoints] == [False]
    panel.remove()
    assert settle(window).breakpoints == ()


def test_the_timeline_goes_to_marks_clicks_and_typed_generations(window, debug, settle, qtbot):
    bar, improved = window.timeline, marks_of(window.session.frame)["improvement"]
    window.commands["Previous mark"].trigger()
    assert settle(window).generation == improved[improved < 40][-1]
    qtbot.mouseClick(bar.slider, LEFT, pos=QPoint(bar.slider.width() // 2, 10))
    assert settle(window).generation == 20
    for typed, shown in (("7", 7), ("41", 7)):
        bar.ask_generation()
        qtbot.keyClicks(bar.generation, f"{typed}\r")
        assert settle(window).generation == shown
    assert "0 to 40, not 41" in window.notices.text


def test_inserting_in_the_past_branches_and_both_futures_can_be_shown(window, debug, settle, qtbot):
    ending = window.session.frame.snapshot.state
    window.session.seek(10)
    settle(window)
    window.commands["Insert an individual"].trigger()
    dialog = window.findChild(IndividualDialog)
    accept = dialog.ok
    dialog.genotype.setPlainText("101")
    assert "3 genes, not 50" in dialog.error.text() and not accept.isEnabled()
    dialog.genotype.setPlainText("0" * 50)
    dialog.copies.setValue(3)
    qtbot.keyClick(dialog.genotype, Qt.Key.Key_Return)
    frame = settle(window)
    assert (frame.snapshot.copies[-1], frame.snapshot.fitness[-1]) == (3, 0)
    assert frame.edits == ((10, "inserted 3 individuals"),) and "Main" in frame.other_branches
    assert "old future stays" in window.notices.text
    debug.table.selectRow(0)
    window.commands["Remove these rows"].trigger()
    assert settle(window).snapshot.fitness.max() < frame.snapshot.fitness.max()
    debug.branches.tree.setCurrentItem(debug.branches.tree.topLevelItem(0))
    assert settle(window).snapshot.state == ending
    assert window.timeline.branch.currentText() == "Main"


def test_a_row_of_simulate_is_explained_down_to_its_events(window, debug, settle, until):
    simulate, why = window.open_workspace("simulate"), debug.why
    simulate.table.selectRow(5)
    genes = window.session.frame.snapshot.genes[simulate.table.selected_rows()[0]]
    assert window.commands["Why is this here?"] in simulate.row_menu.actions()
    window.commands["Why is this here?"].trigger()
    until(lambda: why.birth)
    tree = why.ancestors.ancestry
    assert (tree.ancestors[0].genes == genes).all() and window.workspace_name == "debug"
    assert why.events.item(0).text().startswith("Tournament") and why.event_view.figure
    over = why.ancestors.visualItemRect(why.ancestors.item(0)).topRight() + QPoint(-4, 1)
    QApplication.sendEvent(why.ancestors.viewport(), QHelpEvent(QEvent.Type.ToolTip, over, over))
    assert f"Gene 49 comes from {tree.origins[tree.origin_of_gene[49]]}" in QToolTip.text()
    why.ancestors.setCurrentRow(2)
    until(lambda: why.birth.events)
    why.visit()
    assert settle(window).generation == tree.ancestors[2].born.generation
    assert why.ancestors.ancestry is tree
    why.step_through()
    settle(window)
    assert window.workspace_name == "step_through"


def test_the_measures_over_time_draw_and_seek(window, debug, settle, until, qtbot):
    panel = debug.over_time
    debug.views.setCurrentIndex(1)
    until(lambda: panel.outcomes)
    assert panel.samples.survey.generations.tolist() == list(range(41))
    panel.schema.setText("12*")
    assert "must be 0 or 1" in panel.error.text()
    panel.schema.setText("1*")
    shares = panel.schema_share.drawn[0].getData()[1]
    assert shares == pytest.approx(panel.samples.alleles[:, 0])
    assert [bool(plot.drawn) for plot in panel.plots] == [plot.isVisible() for plot in panel.plots]
    assert [plot for plot in panel.plots if not plot.drawn] == [panel.declared]
    plot = panel.alleles
    centre = plot.canvas.mapFromScene(plot.view.sceneBoundingRect().center())
    qtbot.mouseClick(plot.canvas.viewport(), LEFT, pos=centre)
    assert settle(window).generation == 20


def test_the_schema_preset_opens_on_its_bound_and_says_when_there_is_none(window, settle, until):
    window.open_workspace("start").cards["schema-theorem"].click()
    until(lambda: window.workspace_name == "debug")
    window.session.set_speed(math.inf)
    end, panel = settle(window).generation, window.workspace("debug").over_time
    until(lambda: panel.samples and panel.samples.survey.generations[-1] == end)
    observed, bound = (curve.getData()[1] for curve in panel.schema_share.drawn)
    assert 0 < np.mean(observed[1:] - bound[:-1]) < 0.1 * observed.mean()
    window.session.change({"replacement.name": "best"})
    window.session.step(2)
    until(lambda: "replacement is 'best'" in panel.working.text.text())


def test_the_birth_on_show_is_that_of_the_ancestor_chosen_last(debug, until):
    why = debug.why
    until(lambda: why.birth)
    why.ancestors.setCurrentRow(2)
    why.ancestors.setCurrentRow(0)
    until(lambda: not why.replay.busy)
    assert why.birth is why.ancestors.ancestry.birth


def test_state_and_columns_follow_the_cursor_and_the_selected_row(window, debug, settle, until):
    tables = {"mutation": {"name": "self-adaptive"}, "extinction": {"name": "stagnation"}}
    tables |= {"breeding": {"name": "mating"}, "replacement": {"name": "best"}}
    window.session.submit(lambda run: run.start(engine.load(small({"name": "sphere"}, **tables))))
    assert not debug.views.isTabVisible(debug.views.indexOf(debug.state))
    window.session.step(8)
    settle(window)
    window.commands["Show: State"].trigger()
    for generation in (8, 3):
        window.session.seek(generation)
        state = settle(window).snapshot.state
        until(lambda at=generation: debug.state.state.heading.text().endswith(f" {at}"))
        debug.table.selectRow(4)
        step = state.population.columns["step_size"][debug.table.selected_rows()[0], 0]
        best = state.memory["extinction.stagnation.last_best"][0]
        shown = [
            [table.item(0, place).text() for place in range(3)]
            for table in (debug.state.state, debug.state.columns)
        ]
        assert shown == [
            ["extinction stagnation", "last_best", f"{best:.6g}"],
            ["mutation self-adaptive", "step_size", f"{step:.6g}"],
        ]
        assert debug.table.isVisible()
    until(lambda: debug.over_time.declared.drawn and debug.over_time.declared.isVisible())
    assert debug.over_time.declared_name.currentText() == "mean step_size"
    assert debug.over_time.declared.drawn[0].getData()[1][0] == pytest.approx(0.1)


@pytest.mark.parametrize("budget", [5, 40])
def test_a_run_that_ended_on_its_budget_can_be_stepped_through(window, settle, until, budget):
    setup = engine.load(small({"name": "mastermind"}, stop={"evaluations": budget}))
    window.session.submit(lambda run: run.start(setup))
    if not settle(window).snapshot.stop_reason:
        window.session.run()
    ended = settle(window)
    assert ended.snapshot.stop_reason == "evaluations"
    stepper = window.open_workspace("step_through").stepper
    until(lambda: stepper.playback and window.session.idle)
    assert len(stepper.playback.scene.parents) == 12
    stepper.jump(len(stepper.playback.events))
    stepper.step_event(1)
    assert settle(window).generation == ended.generation + 1
    stepper.step_event(-1)
    assert settle(window).snapshot.state == ended.snapshot.state


def test_views_of_positions_are_left_out_if_positions_do_not_align(
    window, debug, settle, until, monkeypatch
):
    monkeypatch.setattr(engine.Integers, "is_aligned", False)
    window.session.submit(lambda run: run.start(engine.load(small({"name": "mastermind"}))))
    window.session.step(4)
    settle(window)
    until(lambda: (tree := debug.why.ancestors.ancestry) and not tree.encoding.is_aligned)
    assert not debug.grab().isNull()
    # There are no cells to point at, so each gene's origin is given in words.
    assert "comes from mutation in generation 4" in debug.why.ancestors.item(0).text()
    debug.views.setCurrentIndex(1)
    panel = debug.over_time
    until(lambda: panel.outcomes)
    shown = [plot.isVisible() for plot in (panel.takeover, panel.alleles, panel.schema_share)]
    assert shown == [True, False, False]
    with pytest.raises(engine.InputError, match="no common positions"):
        engine.Breakpoint("fixes").genes(panel.samples.survey.encoding)
