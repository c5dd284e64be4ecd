"""What Qt punishes with a crash, now and then, when it happens on the wrong thread."""

import sys
import threading

import pytest

from muga_gui import app
from tests.muga_gui.conftest import run_python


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


SMALL_STACKS = """
import ctypes, sys
from concurrent.futures import ThreadPoolExecutor

if sys.platform == "linux":  # give new threads the 512 KB that they get on macOS
    libc, attributes = ctypes.CDLL(None), ctypes.create_string_buffer(256)
    libc.pthread_attr_init(attributes)
    libc.pthread_attr_setstacksize(attributes, ctypes.c_size_t(512 << 10))
    assert libc.pthread_setattr_default_np(attributes) == 0

import numpy as np
from PySide6.QtCore import QCoreApplication
from muga_gui.session.runner import Runner
from muga_gui.session.session import Session

def descend(depth):
    return depth and max([depth - 1], key=descend) + 1  # each level passes through C

def plugin(_):
    return descend(400), round(np.linalg.inv(2 * np.eye(200)).trace())

def end(result):
    print(result)
    application.quit()

def on_runner(result):
    print(result)
    print(ThreadPoolExecutor(1).submit(plugin, None).result())
    Runner(session).compute(plugin, end)

application = QCoreApplication()
session = Session()
session.submit(plugin, on_runner, end)
application.exec()
"""


def test_a_plugin_has_a_large_stack_on_every_thread():
    ended = run_python(SMALL_STACKS)
    assert (ended.returncode, ended.stdout) == (0, "(400, 100)\n" * 3), ended.stderr
