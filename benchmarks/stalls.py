"""The longest time for which the window stands still, in every command, picture and opening.

It needs a display, such as `xvfb-run -s "-screen 0 1366x768x24"`. The paper's size is 128 rows of
50 genes, and the large size has ten times the rows and ten times the genes.
"""

import argparse
import os
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from operator import itemgetter
from pathlib import Path
from unittest.mock import patch

import numpy as np
from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QApplication, QDialog, QFileDialog, QMessageBox
from shiboken6 import delete

import resources
from benchmarks.components import problem_table
from engine.plugins.templates import template
from muga_gui import app
from muga_gui.shell.tabs import TABS
from muga_gui.views.population_model import TableColumn
from muga_gui.widgets.manual import Manual
from muga_gui.workspaces.studies.launcher import HOME_SETTING
from scripts.screenshots import pump, settle

SIZES = {"Paper": (128, 50), "Large": (1280, 500)}
PICTURED = ("knapsack", "royal-road", "trap", "rastrigin", "equal-maxima", "tsp", "n-queens")
LEFT_OUT = ("Quit", "Choose the editor")
"""One ends the script, and the other would start a program."""
SHOWN = 5

clock = time.perf_counter


def longest_stall(window, act, calm_seconds=0.5):
    """Seconds for which the event loop stands still, during an action and what follows from it."""
    beats, heartbeat = [clock()], QTimer(interval=1)
    heartbeat.timeout.connect(lambda: beats.append(clock()))
    heartbeat.start()
    act()
    pump(0.01)
    if window.session.running:
        pump(0.3)
        window.session.pause()
    settle(window, calm_seconds)
    heartbeat.stop()
    return np.diff(beats).max()


def stall(window, act):
    return longest_stall(window, act, 0.02)


def close_dialogs(shown):
    """Each is left open for one beat, so that it has been drawn."""
    for dialog in QApplication.topLevelWidgets():
        if isinstance(dialog, QDialog) and dialog.isVisible():
            if dialog not in shown:
                shown.add(dialog)
            elif not getattr(dialog, "busy", False):
                shown.remove(dialog)
                dialog.reject() if isinstance(dialog, QMessageBox) else dialog.close()


@contextmanager
def answering_dialogs(files):
    def choose(dialog):
        dialog.deleteLater()
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            return files["setup"].with_name(f"saved.{dialog.defaultSuffix()}".rstrip("."))
        title = dialog.windowTitle().lower()
        return next((files[kind] for kind in ("plug-in", "study", "setup") if kind in title), None)

    janitor = QTimer(interval=40)
    janitor.timeout.connect(partial(close_dialogs, set()))
    janitor.start()
    with patch("muga_gui.widgets.dialogs._ask", choose), patch.object(QDesktopServices, "openUrl"):
        yield
    janitor.stop()


def write_files(folder, rows, genes):
    random = np.random.default_rng(1)
    pairs = [f"{a},{b}" for a, b in random.integers(1, 100, (genes, 2))]
    problem = f'{{ name = "knapsack", file = "items.csv", capacity = {25 * genes} }}'
    texts = {
        "items": ("items.csv", "\n".join(["value,weight", *pairs])),
        "cities": ("cities.csv", "\n".join(["x,y", *pairs])),
        "setup": ("setup.toml", f"seed = 1\nproblem = {problem}\npopulation.size = {rows}"),
        "plug-in": ("mine.py", template("mutation", "bits", "mine")),
        "study": (
            "study.toml",
            'runs = 8\nsetup.stop.generations = 50\nalgorithms.mga.base = "setup.toml"\n'
            'algorithms.sga = { base = "setup.toml", population.kind = "simple" }',
        ),
    }
    for name, text in texts.values():
        (folder / name).write_text(text)
    return {kind: folder / name for kind, (name, _) in texts.items()}


def prepare(window, name, setup):
    """A run of 50 generations with a row selected, since the last command may have undone that."""
    session = window.session
    if session.frame.source != str(setup) or session.frame.generation < 40:
        session.load(setup)
        session.step(50)
        settle(window)
    if menu := window.open_workspace(name).row_menu:
        menu.table.selectRow(0)


def time_commands(window, files):
    """Each once, in the first workspace that offers it. A switch is turned on and off again."""
    tabs, tried = [tab.title for tab in TABS.values()], set()

    def untried():
        offered = (action for menu in window.commands.menus.values() for action in menu.actions())
        usable = (each for each in offered if each.isVisible() and each.isEnabled())
        named = (each for each in usable if each.objectName() not in ("", *tabs, *LEFT_OUT))
        return [each for each in named if each not in tried]

    for name, title in zip(TABS, tabs, strict=True):
        yield f"Show {title}", longest_stall(window, window.commands[title].trigger, 0.2)
        if name == "studies":
            yield "Open a study", stall(window, partial(window.open_path, files["study"]))
        prepare(window, name, files["setup"])
        while waiting := untried():
            tried.add(action := waiting[0])
            for _ in range(1 + action.isCheckable()):
                yield f"{title}: {action.objectName()}", stall(window, action.trigger)
            prepare(window, name, files["setup"])


def time_looks(window):
    """With every workspace built, and each in front in turn."""
    for name, tab in TABS.items():
        yield f"Show {tab.title} again", stall(window, partial(window.open_workspace, name))
        for command in ("Dark theme", "Larger text", "Smaller text", *["Presentation mode"] * 2):
            yield f"{tab.title}: {command}", stall(window, window.commands[command].trigger)


def time_pictures(window, rows, genes):
    session, panel = window.session, window.open_workspace("simulate").panel
    pictures, table = panel.pictures, panel.table
    for problem in PICTURED:
        setup = {"seed": 1, "problem": problem_table(problem, genes), "population": {"size": rows}}
        yield f"Load {problem}", stall(window, partial(session.load, setup))
        for place in filter(pictures.isTabVisible, range(pictures.count())):

            def show(place=place):
                pictures.setCurrentIndex(place)
                session.step(5)

            yield f"{problem}: {pictures.tabText(place)}", stall(window, show)
        table.selectAll()
        yield f"{problem}: copy every row", stall(window, table.copy)
        sort = partial(table.sortByColumn, TableColumn.GENOTYPE, Qt.SortOrder.AscendingOrder)
        yield f"{problem}: sort by genotype", stall(window, sort)


def time_openings(window, files):
    window.commands["User guide"].trigger()
    manual = window.findChild(Manual)
    for page in sorted(resources.MANUAL.glob("*.md")):
        yield f"The manual's {page.name}", stall(window, partial(manual.show_page, page.name))
    saved = files["setup"].with_name("saved.muga")
    for path in (files["items"], files["cities"], files["setup"], saved):
        yield f"Open {path.name}", longest_stall(window, partial(window.open_path, path), 0.2)


def measure(folder, rows, genes):
    """By kind of action, its stalls by name. The window is new, so each use is a first one."""
    files = write_files(folder, rows, genes)
    settings = QSettings(str(folder / "settings.ini"), QSettings.Format.IniFormat)
    settings.setValue(HOME_SETTING, str(folder))
    window = app.open_window(settings, str(files["setup"]))
    window.session.guards.clear()
    settle(window)
    resting = [("Resting after the launch", longest_stall(window, lambda: None, 2.5))]
    with answering_dialogs(files):
        groups = {
            "Commands": [*resting, *time_commands(window, files)],
            "Theme and text size": list(time_looks(window)),
            "Tables and pictures": list(time_pictures(window, rows, genes)),
            "Opening files": list(time_openings(window, files)),
        }
    window.close()
    delete(window)
    # Of a name that was timed twice, the longer stall stays.
    return {kind: dict(sorted(found, key=itemgetter(1))) for kind, found in groups.items()}


def main():
    global clock
    parser = argparse.ArgumentParser("python -m benchmarks.stalls", description=__doc__)
    parser.add_argument("--size", choices=SIZES, help="only this one")
    parser.add_argument("--most", type=int, default=SHOWN, help="how many of each kind to name")
    parser.add_argument("--cpu", action="store_true", help="count only the GUI thread's CPU time")
    options = parser.parse_args()
    clock = time.thread_time if options.cpu else time.perf_counter
    app.application()
    print("| Size | Kind | Timed | Median, ms | The longest stalls, ms |\n|---|---|--:|--:|---|")
    for size in [options.size] if options.size else SIZES:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["MUGA_STATE"] = folder
            for kind, stalls in measure(Path(folder), *SIZES[size]).items():
                longest = sorted(stalls.items(), key=itemgetter(1), reverse=True)[: options.most]
                named = "; ".join(f"{name} {1000 * seconds:.0f}" for name, seconds in longest)
                median = 1000 * np.median(list(stalls.values()))
                print(f"| {size} | {kind} | {len(stalls)} | {median:.0f} | {named} |", flush=True)


if __name__ == "__main__":
    main()
