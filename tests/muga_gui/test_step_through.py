import threading

import pytest
from PySide6.QtCore import QPoint, Qt

import engine
from engine.core.trace import Stage
from engine.playback import Playback
from muga_gui.views.event_view import EventView
from muga_gui.views.step_view import StepView
from tests.setups import small


@pytest.fixture
def steps(window, settle):
    window.session.load("classroom")
    workspace = window.open_workspace("step_through")
    settle(window)
    return workspace


@pytest.fixture
def do(window, settle):
    def trigger(name, times=1):
        for _ in range(times):
            window.commands[name].trigger()
            settle(window)

    return trigger


def where(steps):
    return steps.stepper.playback.generation, steps.stepper.playback.index


def lit_stages(steps):
    return [button.text() for button in steps.pipeline.buttons.values() if button.isChecked()]


def test_looking_at_events_leaves_the_run_as_it_was(window, steps, do):
    do("Next event", 20)
    assert where(steps) == (1, 20)
    assert (window.session.frame.generation, window.session.frame.end) == (0, 0)


def test_an_event_with_steps_says_so_until_it_is_stepped_into(steps, do):
    assert steps.hint.text == ""
    do("Next event", 2)
    hint = steps.hint.text
    do("Step into")
    assert f"the {len(steps.stepper.steps)} steps inside" in hint and steps.hint.isHidden()
    assert steps.counter.text.startswith("Event 2, step 1 of")


def test_an_event_is_narrated_and_lit_in_every_view(steps, do):
    do("Next event", 2)
    event = steps.stepper.playback.event
    assert event.kind == "tournament" and steps.event_view.text == event.text
    assert lit_stages(steps) == ["Mating pool"]
    assert "the winner joins the pool" in [line.text for line in steps.code.lit]
    parents, pool, unused = steps.tables
    assert (parents.title, pool.title, unused.isVisible()) == ("Parents", "Mating pool", False)
    assert (parents.lit, pool.lit) == ([entrant.row for entrant in event.entrants], [0])
    assert steps.event_list.view.currentIndex().row() == 2


def test_stages_lead_into_the_next_generation_of_the_same_run_and_back(window, steps, do):
    seen = []
    for _ in range(6):
        do("Next stage")
        seen += lit_stages(steps)
    assert seen == ["Mating pool", "Crossed", "Mutated", "Evaluated", "Survivors", "Rescaled"]
    after, last = steps.stepper.playback.recording.after, where(steps)
    do("Next stage")
    assert where(steps) == (2, 0) and window.session.frame.snapshot.state == after
    do("Previous event")
    assert where(steps) == last and window.session.frame.generation == 0
    do("Previous stage", 8)
    assert where(steps) == (1, 0)


def test_steps_asked_for_while_a_generation_is_recorded_are_all_taken(window, steps, settle):
    steps.stepper.jump(10**6)
    for _ in range(4):
        window.commands["Next event"].trigger()
    settle(window)
    assert where(steps) == (2, 3)


def test_it_follows_the_toolbar_the_timeline_and_edits(window, steps, do, settle):
    do("Generation", 3)
    assert where(steps) == (4, 0)
    window.session.seek(1)
    settle(window)
    do("Next event", 5)
    window.open_workspace("simulate")
    window.open_workspace("step_through")
    settle(window)
    assert where(steps) == (2, 5)
    window.session.change({"selection.size": 3})
    settle(window)
    do("Next event", 2)
    assert len(steps.stepper.playback.event.indexes) == 3


def test_another_workspace_can_open_an_event(window, steps, do, settle):
    do("Generation", 5)
    window.open_workspace("simulate")
    window.open_workspace("step_through", (3, 17))
    settle(window)
    assert where(steps) == (3, 17) and window.session.frame.generation == 2


def test_a_step_pauses_a_running_run(window, steps, do, qtbot):
    window.session.change({"stop": {}})
    window.session.run()
    qtbot.waitUntil(lambda: window.session.running and steps.stepper.playback is None)
    assert "evolving" in steps.event_view.text
    do("Next event")
    assert where(steps) == (window.session.frame.generation + 1, 0)


def test_play_goes_on_until_a_stop_rule_is_met(window, steps, qtbot, settle):
    window.session.change({"stop.generations": 1})
    settle(window)
    steps.pace.setValue(steps.pace.maximum())
    window.commands["Play the events"].trigger()
    assert steps.stepper.playing
    qtbot.waitUntil(lambda: not steps.stepper.playing, timeout=60_000)
    assert where(steps) == (2, 0) and not window.commands["Play the events"].isChecked()


def test_clicks_on_the_pipeline_a_table_and_the_list(steps, qtbot):
    left, events = Qt.MouseButton.LeftButton, steps.event_list
    qtbot.mouseClick(steps.pipeline.buttons[Stage.REPLACEMENT], left)
    assert steps.stepper.playback.event.title == "Replacement"
    qtbot.mouseDClick(steps.tables[0].viewport(), left, pos=QPoint(60, 50))
    parent = steps.stepper.playback.scene.parents[0]
    assert events.genotype.text() == engine.Bits(8).text(parent.genes)
    events.genotype.setText("1")
    events.stage.setCurrentText("mutation")
    assert {event.kind for event in events.model.events} == {"mutation"}
    place = events.view.visualRect(events.model.index(0, 0)).center()
    qtbot.mouseClick(events.view.viewport(), left, pos=place)
    assert steps.stepper.playback.event is events.model.events[0]
    events.genotype.setText("12")
    assert "every gene must be 0 or 1" in events.remark.text() and not events.model.events


def test_the_hand_out_is_of_the_generation_on_show(steps, do, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "muga_gui.shell.saving.ask_save_path", lambda *arguments: tmp_path / arguments[2]
    )
    do("Generation")
    do("Export a hand-out")
    assert "From generation 1 to 2" in (tmp_path / "generation-2.html").read_text("utf-8")


def test_a_generation_that_fails_is_explained_and_reported_only_by_a_step(
    window, steps, do, settle, tmp_path
):
    (tmp_path / "bad.py").write_text(
        "import engine\n@engine.mutation(engine.Bits)\ndef bad(genes, rng):\n    return 1 / 0\n"
    )
    engine.load_plugin(tmp_path / "bad.py")
    errors = []
    window.error_handlers.insert(0, lambda error: errors.append(error) or True)
    window.session.change({"mutation.name": "bad"})
    settle(window)
    assert "ZeroDivisionError" in steps.event_view.text and not errors
    do("Next event")
    assert len(errors) == 1
    window.session.change({"mutation.name": "bit-flip"})
    settle(window)
    assert where(steps) == (1, 0)


def test_a_population_past_the_limit_is_refused(window, steps, settle):
    window.session.load("classroom", {"population.size": 10_001, "problem.length": 64})
    settle(window)
    assert steps.stepper.playback is None and "too many to follow" in steps.event_view.text


def test_a_thousand_genotypes_of_a_thousand_bits_can_be_stepped(window, steps, do, settle):
    window.session.load("classroom", {"population.size": 1000, "problem.length": 1000})
    settle(window)
    for _ in range(6):
        do("Next stage")
        do("Previous event")
        assert not steps.grab().isNull()
        do("Next event")
    assert steps.stepper.playback.at_end and len(steps.tables[1].entries) == 1000


@pytest.mark.parametrize(
    "document",
    [
        small({"name": "onemax", "length": 1}),
        small({"name": "n-queens", "size": 9}),
        small({"name": "sphere", "dimensions": 3}),
        small({"name": "knapsack"}, extinction={"name": "periodic", "period": 1, "reseed": True}),
    ],
    ids=lambda document: document["problem"]["name"],
)
@pytest.mark.parametrize("inside", [False, True])
def test_every_kind_of_event_is_drawn_at_any_size(qtbot, document, inside):
    view = StepView() if inside else EventView()
    qtbot.addWidget(view)
    playback = Playback(engine.Simulation(engine.load(document)).trace())
    for size in ((1300, 180), (700, 300), (120, 60)):
        view.resize(*size)
        view.show_event(None)
        blank = view.grab().toImage()
        for event in {(event.stage, event.kind): event for event in playback.events}.values():
            view.show_event(event)
            assert view.grab().toImage() != blank
            for step in playback.steps(event)[-1:] * inside:
                view.show_text(step.text, step.figure)
                assert view.grab().toImage() != blank


def test_an_event_is_opened_even_while_the_tab_catches_up_with_the_run(window, steps, settle):
    window.open_workspace("simulate")
    window.session.step(5)
    settle(window)
    window.open_workspace("step_through", (3, 17))
    worker_is_done = threading.Event()
    window.session.submit(lambda _: worker_is_done.set())
    assert worker_is_done.wait(60)  # so that all its answers come at once
    settle(window)
    assert where(steps) == (3, 17)


def test_a_users_fitness_is_paid_for_once_however_the_run_is_stepped(window, steps, do, settle):
    calls = []

    @engine.problem(engine.Bits(30))
    def costly(genes):
        calls.append(genes)
        return genes.sum()

    window.session.load(small({"name": "costly"}))
    settle(window)
    for name in ("Next event", "Next event", "Previous event", "Next event"):
        steps.stepper.jump(10**6 if name == "Next event" else 0)
        do(name)
    assert where(steps) == (3, 0)
    assert len(calls) == steps.stepper.playback.recording.after.counters["evaluations"]


def listed(steps):
    model = steps.event_list.model
    return [model.data(model.index(line, 0)).strip() for line in range(model.rowCount())]


def test_the_list_does_not_give_away_what_is_to_come(steps, do):
    do("Next event", 2)
    assert "wins" in listed(steps)[2] and listed(steps)[3] == "Tournament"
    assert not any("wins" in title or "beats" in title for title in listed(steps)[3:])
    do("Step into")
    assert listed(steps)[2:6] == ["Tournament", f"1.  {steps.stepper.step.title}", "2.  …", "3.  …"]


def test_pages_go_through_the_inner_steps_until_one_steps_out(window, steps, do):
    do("Next event", 2)
    do("Step into")
    playback, seen = steps.stepper.playback, []
    for _ in range(4):
        assert steps.step_view.isVisible()
        seen.append(steps.step_view.text)
        do("Next")
    assert seen == [step.text for at in (2, 3) for step in playback.steps(playback.events[at])][:4]
    do("Previous", 2)
    assert (where(steps), steps.step_view.text) == ((1, 2), seen[2])
    do("Step out")
    do("Next")
    assert where(steps) == (1, 3) and steps.event_view.isVisible()
    do("Next stage", 8)
    do("Start again")
    assert where(steps) == (1, 0) and window.session.frame.generation == 0


def test_steps_that_the_recording_lacks_are_fetched(window, steps, do, settle, monkeypatch):
    monkeypatch.setattr("engine.core.trace.MAX_DETAILS", 20)
    window.session.load("classroom", {"seed": 5})
    settle(window)
    duel = next(event for event in steps.stepper.playback.events if event.kind == "duel")
    steps.stepper.jump(duel.index)
    do("Step into")
    assert steps.step_view.text.startswith("The parents that have not survived")


def test_presenting_keeps_the_pseudocode(steps):
    steps.present(True)
    assert steps.code.isVisible() and not steps.event_list.isVisible()
