"""A plug-in that works the window from within, since only a plug-in can run code in a bundle.

try_bundle.py gives it to `muga-gui --plugin`. It writes report.json, and closes the window.
"""

import json
import math
import os
import sys
import time
import traceback
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QTextBrowser

import engine
import resources
from engine.compiler.kernels import COMPILED
from muga_gui.shell.window import Window
from muga_gui.views.animation_dialog import AnimationDialog
from muga_gui.widgets import dialogs

report = {"evolving": {}, "compiled": {}, "errors": []}


@engine.problem(engine.Bits(4))
def unused(genes):
    """A plug-in must declare something."""
    return genes.sum()


def tour(window):
    """Each `yield` gives a condition to wait for."""
    session = window.session
    session.failed.connect(lambda error: report["errors"].append(repr(error)))
    sys.excepthook = lambda *error: report["errors"].extend(traceback.format_exception(*error))
    session.guards.clear()
    yield lambda: session.idle and session.frame
    only = os.environ.get("TOUR_PRESET")
    for name in [only] if only else resources.catalogue("presets"):
        yield from noting_kernels(name, run_preset(window, name, and_step=not only))
    if not only:
        for name in resources.catalogue("lessons"):
            yield from noting_kernels(name, play_lesson(window, name))
        yield from export(window)
        window.commands["User guide"].trigger()
        report["manual"] = max(
            len(each.toPlainText()) for each in window.findChildren(QTextBrowser)
        )


def noting_kernels(name, steps):
    before = len(COMPILED)
    yield from steps
    if len(COMPILED) > before:
        report["compiled"][name] = len(COMPILED) - before


def run_preset(window, name, and_step):
    session, card = window.session, window.open_workspace("start").cards[name]
    card.click()
    yield lambda: session.idle
    if card.preset.opens_in != "step_through":
        yield lambda: session.frame.generation or not session.running
    report["evolving"][name] = time.time(), time.process_time()
    session.pause()
    if and_step:
        window.open_workspace("step_through")
    yield lambda: session.idle


def play_lesson(window, name):
    session, lessons = window.session, window.open_workspace("lessons", name)
    yield lambda: session.idle
    for number, page in enumerate(lessons.lesson.pages):
        if number:
            lessons.onward.click()
            yield lambda: session.idle
        if page.acts:
            lessons.turn_page(1)
            session.set_speed(math.inf)
            yield lambda: lessons.outcome and session.idle


def export(window):
    session = window.session
    session.compare(False)
    session.load("salesman")
    session.step(3)
    window.open_workspace("simulate")
    yield lambda: session.idle
    for name, command in (
        ("plots.svg", "Export plots as SVG"),
        ("plots.png", "Export plots as PNG"),
        ("run.gif", "Save an animated GIF"),
    ):
        path = Path(name).absolute()
        dialogs._ask = lambda _dialog, path=path: path
        window.commands[command].trigger()
        if dialog := window.findChild(AnimationDialog):
            dialog.save.click()
        yield path.exists


def go_on(steps, is_ready=lambda: True):
    try:
        if is_ready():
            is_ready = next(steps)
        QTimer.singleShot(10, lambda: go_on(steps, is_ready))
    except Exception as error:
        if not isinstance(error, StopIteration):
            report["errors"].append(traceback.format_exc())
        Path("report.json").write_text(json.dumps(report), "utf-8")
        QApplication.closeAllWindows()


def begin():
    (window,) = (each for each in QApplication.topLevelWidgets() if isinstance(each, Window))
    go_on(tour(window))


if application := QApplication.instance():  # A worker process loads plug-ins too.
    QTimer.singleShot(0, application, begin)
