"""Switching Compare on and off."""

import threading

from engine.timeline.compared_run import ComparedRun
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
