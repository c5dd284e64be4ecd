"""What Qt punishes with a crash, now and then, when it happens on the wrong thread."""

import sys
import threading

import pytest

from muga_gui import app


def test_a_job_works_on_the_worker_and_answers_on_the_gui_thread_with_its_value_intact(
    window, settle
):
    value, seen = {1: 5_000_002_142}, []

    def note(what):
        seen.append((what, threading.current_thread() is threading.main_thread()))
        return what

    window.session.submit(lambda _: note(value), note)
    window.session.submit(lambda _: 1 / 0, note, lambda error: note(type(error)))
    settle(window)
    assert seen == [(value, False), (value, True), (ZeroDivisionError, True)]


def test_cycles_are_collected_on_the_gui_thread_alone(qtbot, window, settle, launch):
    freed_on = []

    class Cycle:
        def __init__(self):
            self.itself = self

        def __del__(self):
            freed_on.append(threading.current_thread())

    def litter(_experiment):
        Cycle()
        return len([[] for _ in range(100_000)])  # enough to start an automatic collection

    launch(None).session.submit(litter)
    settle(window)
    qtbot.waitUntil(lambda: bool(freed_on))
    assert freed_on == [threading.main_thread()]


def test_a_bundles_worker_process_never_reaches_the_window(monkeypatch):
    monkeypatch.setattr("multiprocessing.freeze_support", lambda: sys.exit("a worker's end"))
    monkeypatch.setattr(app, "application", lambda: pytest.fail("it opened the window"))
    with pytest.raises(SystemExit, match="a worker's end"):
        app.main()


def test_running_out_of_memory_is_a_message_and_the_run_stays(window, settle):
    window.session.step(3)
    window.session.submit(lambda _: bytearray(1 << 60))
    assert settle(window).generation == 3
    assert "not enough memory" in window.notices.text
