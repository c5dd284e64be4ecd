"""`engine.show`, and the window's side of it."""

import math
import os
import pickle
import threading
import time
from functools import partial
from pathlib import Path

import pytest

import engine
from engine.scripting.showing import Parcel
from muga_gui import app
from muga_gui.shown import open_parcel

SPACE = engine.Reals(3, -5, 5)


@pytest.fixture
def log(tmp_path):
    return tmp_path / "calls.log"


@pytest.fixture
def shown(window, settle):
    def open_in_window(result):
        open_parcel(window, pickle.loads(pickle.dumps(Parcel.of(result.past))))
        return settle(window)

    return open_in_window


def logging(log):
    def logged(genes):
        with open(log, "a") as stream:
            stream.write(".")
        return genes @ genes

    return logged


def test_looking_back_calls_no_fitness_and_going_on_does(window, shown, settle, qtbot, log):
    f = logging(log)
    result = engine.minimize(lambda genes: f(genes), SPACE, evaluations=600, seed=1)
    frame = shown(result)
    assert frame.snapshot.summary["best_fitness"] == result.best_fitness
    window.open_workspace("simulate").table.selectRow(5)
    window.commands["Why is this here?"].trigger()
    qtbot.waitUntil(lambda: bool(window.open_workspace("debug").why.birth), timeout=60_000)
    window.session.seek(4)
    assert settle(window).snapshot.statistics["mean"] == result.history["mean"][4]
    steps = window.open_workspace("step_through")
    settle(window)
    window.commands["Next event"].trigger()
    settle(window)
    assert steps.stepper.playback.generation == 5 and len(log.read_text()) == 600
    window.open_workspace("simulate")
    window.session.set_speed(math.inf)
    window.session.run()
    assert settle(window).snapshot.stop_reason == "evaluations" and len(log.read_text()) == 600
    for command in ("Previous event", "Next event"):
        window.open_workspace("step_through")
        assert settle(window) and len(log.read_text()) == 600
        window.commands[command].trigger()
    window.session.step(2)
    assert settle(window).end > frame.end and len(log.read_text()) > 600


def test_no_other_problem_is_shown_first(window, launch, settle):
    parcel, names = Parcel.of(engine.minimize(sum, SPACE, evaluations=50).past), []
    window.session.setup_changed.connect(lambda setup: names.append(setup["problem.name"]))
    app.open_window(window.settings, None, begin=partial(open_parcel, parcel=parcel))
    settle(window)
    assert names[-1] == "fitness" and "onemax" not in names


def test_a_function_that_cannot_be_sent_still_rewinds(window, shown, settle):
    lock = threading.Lock()
    result = engine.minimize(lambda genes: lock.locked() + genes @ genes, SPACE, generations=6)
    with pytest.warns(UserWarning, match="can show this run, but not go on"):
        shown(result)
    window.session.seek(3)
    assert settle(window).snapshot.statistics["mean"] == result.history["mean"][3]


def test_the_window_opens_in_another_process_with_the_scripts_code(log, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    drawn = tmp_path / "drawn"
    result = engine.minimize(
        logging(log), SPACE, evaluations=100, draw=lambda *_: Path(drawn, str(os.getpid())).touch()
    )
    drawn.mkdir()
    process = engine.show(result)
    try:
        # On Windows `process` is only a launcher, so the window has another number.
        while not set(os.listdir(drawn)) - {str(os.getpid())}:
            assert process.poll() is None
            time.sleep(0.05)
    finally:
        process.kill()
    assert len(log.read_text()) == 100


def test_what_cannot_be_shown_is_explained():
    with pytest.raises(engine.InputError, match="Give the result"):
        engine.show("run")
    with pytest.raises(engine.InputError, match="nothing to show yet"):
        engine.show(engine.Search(SPACE, "min"))


@pytest.mark.skipif(os.name == "nt", reason="There Qt says it in a box, and waits for a click.")
def test_a_machine_without_a_screen_is_told_what_to_do(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "no-screen")
    with pytest.raises(engine.RunError, match=r"(?s)could not start.*no-screen"):
        engine.show(engine.minimize(sum, SPACE, evaluations=5))
