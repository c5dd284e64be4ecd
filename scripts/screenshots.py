"""Makes the manual's screenshots from the real window.

    xvfb-run -a -s "-screen 0 1366x768x24" python -m scripts.screenshots

With `--tour FOLDER` it writes every workspace there instead, at the screen's size, in both themes
and in presentation mode.
"""

import argparse
import math
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QEventLoop, QSettings, QTimer

from muga_gui import app
from muga_gui.session.runner import Runner
from muga_gui.shell.window import Window
from muga_gui.workspaces.studies.launcher import HOME_SETTING

IMAGES = Path(__file__).parents[1] / "docs/images"


def pump(seconds: float) -> None:
    loop = QEventLoop()
    QTimer.singleShot(int(1000 * seconds), loop.quit)
    loop.exec()


def settle(window: Window, calm_seconds: float = 0.0) -> None:
    """Wait until the worker and every background job have been idle for that long."""
    calm = -0.02
    while calm < calm_seconds:
        pump(0.02)
        busy = any(runner.busy for runner in window.findChildren(Runner))
        calm = -0.02 if busy or window.session.running or not window.session.idle else calm + 0.02


def scenes(window: Window) -> Iterator[str]:
    """Arranges the window for each picture in turn, and yields its name."""
    session = window.session

    def show(workspace: str, preset: str, generation: int, payload: object = None):
        session.load(preset)
        session.step(generation)
        settle(window)
        shown = window.open_workspace(workspace, payload)
        settle(window, 0.3)
        return shown

    show("start", "first-run", 0)
    yield "start"

    show("simulate", "first-run", 9).setup_panel.folds["mutation"].line.setChecked(True)
    yield "simulate"
    show("simulate", "salesman", 250).setup_panel.folds["mutation"].line.setChecked(False)
    session.change_compared({"selection.name": "roulette"}, afresh=True)
    yield "compare"
    session.compare(False)

    sandbox = show("multiset", "classroom", 0)
    sandbox.commands["insert"].trigger()
    settle(window)
    for _ in range(3):
        sandbox.player.forward()
    yield "multiset"

    stepper = show("step_through", "textbook", 0, (1, 2)).stepper
    stepper.set_inside(True)
    yield "step-through"

    show("debug", "mga-royal-road", 60, (60, 0))
    yield "debug"

    bench = show("bench", "mga-knapsack", 0)
    window.commands["Two operators side by side"].setChecked(True)
    settle(window, 0.3)
    bench.controls.operator_forms[1].choice.edited.emit("uniform")
    yield "bench"

    show("studies", "mga-royal-road", 0, "tie-rule").toggle()
    yield "studies"

    lessons = show("lessons", "classroom", 0, "3-why-copies")
    lessons.guide.quiz.buttons["A handful at most"].click()
    session.set_speed(math.inf)
    yield "lessons"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tour", type=Path, metavar="FOLDER")
    tour = parser.parse_args().tour
    (tour or IMAGES).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MUGA_STATE"] = scratch
        settings = QSettings(f"{scratch}/settings.ini", QSettings.Format.IniFormat)
        settings.setValue(HOME_SETTING, scratch)
        window = app.open_window(settings, None)
        window.session.guards.clear()
        window.setGeometry(window.screen().availableGeometry())
        for name in scenes(window):
            settle(window, 0.6)
            window.notices.dismiss()
            for look in ("-dark", "-presenting", "") if tour else ("",):
                window.commands["Dark theme"].setChecked(look == "-dark")
                window.commands["Presentation mode"].setChecked(look == "-presenting")
                settle(window, 0.3)
                window.setGeometry(window.screen().availableGeometry())
                settle(window, 0.3)
                window.grab().save(str((tour or IMAGES) / f"{name}{look}.png"))
        window.close()


if __name__ == "__main__":
    main()
