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
from contextlib import chdir, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QEventLoop, QSettings, QTimer

import engine
from muga_gui import app
from muga_gui.plugins.lines.window import LinesWindow
from muga_gui.plugins.lines_button import CAPTION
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


@contextmanager
def new_window() -> Iterator[Window]:
    """Open a window that fills the screen, and works in a folder that is deleted afterwards."""
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ["MUGA_STATE"] = scratch
        settings = QSettings(f"{scratch}/settings.ini", QSettings.Format.IniFormat)
        settings.setValue(HOME_SETTING, scratch)
        window = app.open_window(settings, None)
        window.session.guards.clear()
        window.setGeometry(window.screen().availableGeometry())
        yield window
        window.close()


def show_run(window: Window, workspace: str, source: Any, generation: int, payload: object = None):
    """Run a setup to that generation, and return the workspace that shows it."""
    window.session.load(source)
    window.session.step(generation)
    settle(window)
    shown = window.open_workspace(workspace, payload)
    settle(window, 0.3)
    return shown


def listing(page: str, name: str) -> Path:
    """Save a page's first listing in the language of that file name, as its reader would."""
    path = Path(name).absolute()
    language = "python" if path.suffix == ".py" else path.suffix[1:]
    text = (IMAGES.parent / page).read_text("utf-8")
    path.write_text(text.partition(f"```{language}\n")[2].partition("```")[0], "utf-8")
    return path


def scenes(window: Window) -> Iterator[str]:
    """Arranges the window for each picture in turn, and yields its name."""
    session, show = window.session, partial(show_run, window)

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

    lessons = show("lessons", "classroom", 0, "06-why-copies")
    lessons.guide.quiz.buttons["Ten at most"].click()
    session.set_speed(math.inf)
    yield "lessons"

    session.compare(False)
    listing("setups.md", "items.csv")
    show("simulate", listing("setups.md", "setup.toml"), 50)
    yield "setup"

    engine.load_plugin(listing("own-problem.md", "can.py"))
    show("simulate", {"seed": 1, "problem": {"name": "can"}}, 60)
    yield "own-problem"

    engine.load_plugin(listing("tutorial.md", "block.py"))
    show("simulate", listing("tutorial.md", "setup.toml"), 1)
    next(button for button in window.notices.buttons if button.text() == CAPTION).click()
    settle(window, 0.3)
    window.findChild(LinesWindow).resize(1100, 500)
    yield "lines"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tour", type=Path, metavar="FOLDER")
    tour = parser.parse_args().tour
    folder = (tour or IMAGES).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    with new_window() as window:
        for name in scenes(window):
            settle(window, 0.6)
            window.notices.dismiss()
            for look in ("-dark", "-presenting", "") if tour else ("",):
                window.commands["Dark theme"].setChecked(look == "-dark")
                window.commands["Presentation mode"].setChecked(look == "-presenting")
                settle(window, 0.3)
                window.setGeometry(window.screen().availableGeometry())
                settle(window, 0.3)
                subject = window.findChild(LinesWindow) if name == "lines" else window
                subject.grab().save(str(folder / f"{name}{look}.png"))


if __name__ == "__main__":
    main()
