"""Two runs side by side."""

import threading

import engine
from engine.timeline.compared_run import ComparedRun
from muga_gui.features.comparing import ComparisonCommands
from tests.muga_gui.conftest import PATIENCE


def test_each_toggle_is_one_job(window, settle, monkeypatch):
    session, switch, jobs = window.session, window.commands["Compare SGA and MGA"], []
    submit = session.submit
    monkeypatch.setattr(session, "submit", lambda *a, **k: (jobs.append(a), submit(*a, **k)))
    for toggles in (2, 3, 4):
        jobs.clear()
        for _ in range(toggles):
            switch.trigger()
        wanted = switch.isChecked()
        assert (settle(window).compared is not None) == switch.isChecked() == wanted
        assert len(jobs) == toggles


def test_switching_off_cancels_the_catching_up(qtbot, window, settle, monkeypatch):
    under_way = threading.Event()

    def follow_without_end(compared):
        """As if the run were so long that the compared run would never arrive."""
        under_way.set()
        compared._reach(10**12)

    monkeypatch.setattr(ComparedRun, "follow", follow_without_end)
    window.session.step(5)
    switch = window.commands["Compare SGA and MGA"]
    switch.trigger()
    qtbot.waitUntil(under_way.is_set, timeout=PATIENCE)
    for _ in range(3):
        switch.trigger()
    frame = settle(window)
    assert (frame.compared, frame.generation, switch.isChecked()) == (None, 5, False)
    window.session.step(5)
    assert settle(window).generation == 10


def state_of(changes, generations):
    simulation = engine.Simulation(engine.load("mga-knapsack", changes))
    simulation.step(generations)
    return simulation.checkpoint()


def entry(menu, *texts):
    for text in texts:
        menu.aboutToShow.emit()
        action = next(each for each in menu.actions() if each.text().startswith(text))
        menu = action.menu()
    return action


def test_roulette_runs_beside_tournament_and_follows_shared_changes(window, settle):
    simulate, menu = window.workspace("simulate"), window.findChild(ComparisonCommands).menu
    entry(menu, "Another selection", "Roulette").trigger()
    window.session.change({"population.size": 30})
    window.session.step(12)
    frame = settle(window)
    assert [view.label for view in frame.views] == ["tournament", "roulette"]
    assert frame.run.colour != frame.compared.colour
    assert frame.snapshot.state == state_of({"population.size": 30}, 12)
    roulette = {"population.size": 30, "selection.name": "roulette"}
    assert frame.compared.snapshot.state == state_of(roulette, 12)
    assert not window.commands["Compare SGA and MGA"].isChecked()
    for panel in (simulate.panel, simulate.compared_panel):
        assert not any(panel.table.isColumnHidden(column) for column in range(4))


def test_the_right_run_has_a_form_of_its_own_and_can_become_the_left(window, settle):
    panel = window.workspace("simulate").setup_panel
    window.session.step(6)
    entry(window.findChild(ComparisonCommands).menu, "Other settings").trigger()
    assert [view.label for view in settle(window).views] == ["left", "right"]
    panel.forms["mutation"].edited.emit("probability", 0.1)
    frame = settle(window)
    assert [view.label for view in frame.views] == ["mutation rate 0.01", "mutation rate 0.1"]
    assert frame.compared.snapshot.state == state_of({"mutation.probability": 0.1}, 6)
    panel.forms["mutation"].edited.emit("probability", 7)
    assert settle(window).compared.snapshot.setup["mutation.probability"] == 0.1
    assert "from 0 to 1" in panel.forms["mutation"].error.text()
    window.commands["Swap the two runs"].trigger()
    swapped = settle(window)
    assert swapped.snapshot.state == frame.compared.snapshot.state
    assert swapped.compared.snapshot.state == frame.snapshot.state


def test_any_preset_can_be_compared_until_another_setup_is_opened(window, settle):
    window.session.compare_with("queens")
    window.session.step(3)
    assert settle(window).compared.snapshot.setup.tables | {"stop": 0} == (
        engine.load("queens").tables | {"stop": 0}
    )
    window.session.load("classroom")
    assert settle(window).compared is None


def test_a_comparison_that_no_longer_fits_the_problem_ends_and_says_why(window, settle):
    window.session.change_compared({"mutation.name": "wave"}, afresh=True)
    window.session.change({"problem.name": "sphere"})
    frame = settle(window)
    assert (frame.compared, frame.setup["problem.name"]) == (None, "sphere")
    assert "comparison has ended" in window.notices.text and "wave" in window.notices.text


def test_a_setup_with_choices_can_be_compared_and_left_to_chance(window, settle):
    window.session.load("textbook")
    window.session.change_compared({"selection.name": "tournament"}, afresh=True)
    window.session.step(1)
    frame = settle(window)
    assert frame.snapshot.statistics["mean"] == 438.5 and frame.compared.snapshot.generation == 1
    choices = window.workspace("simulate").setup_panel.choices
    assert choices.isVisible() and "generation 1" in choices.line.summary
    window.session.change({"problem.name": "onemax"})
    assert not settle(window).setup.choices and choices.isHidden()
