"""Every action of Step through, Multiset, Debug and Lessons, and `muga trace`.

python -m benchmarks.stepping

A cell holds two times in milliseconds: the longest that the window could not respond, and how long
the answer took. Each is the worst of an action's few tries. A dash is an action with nothing to do.
"""

import contextlib
import io
import math
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QSettings

from engine.cli.app import main as muga
from engine.teaching.lessons.lesson import lesson_titles
from muga_gui.app import application, open_window
from muga_gui.views.replay_task import ReplayTask

PROBLEMS = {
    "bits": ("mga-royal-road", {"problem.name": "onemax"}, "problem.length"),
    "reals": ("multiset-rastrigin", {}, "problem.dimensions"),
    "tours": ("salesman", {}, "problem.cities"),
}
SIZES = ((128, 64), (1280, 640))
"""Rows and genes: the paper's, and ten times both."""
LONG_RUN = 100_000


def cases():
    """Each one's heading, preset, changes and generation."""
    for rows, genes in SIZES:
        for name, (preset, changes, length) in PROBLEMS.items():
            sizes = {"population.size": rows, "population.offspring": rows, length: genes}
            yield f"{rows:,} × {genes} {name}", preset, changes | sizes, 10
    yield f"{LONG_RUN:,} generations", "mga-knapsack", {}, LONG_RUN


class Stopwatch:
    def __init__(self, window):
        self.window, self.case = window, ""
        self.times = defaultdict(lambda: defaultdict(lambda: (0.0, 0.0)))
        """By action, then by case."""

    def busy(self):
        session, inquiries = self.window.session, self.window.findChildren(ReplayTask)
        return not session.idle or session.running or any(each.busy for each in inquiries)

    def wait(self, until=lambda: True):
        """Returns the longest turn of the event loop."""
        longest, done = 0.0, False
        while not done:
            time.sleep(0.001)
            done = until() and not self.busy()
            longest = max(longest, blocked_by(application().processEvents))
        return longest

    def time(self, name, action, until=lambda: True):
        began = time.perf_counter()
        stall = max(blocked_by(action), self.wait(until))
        taken = stall, time.perf_counter() - began
        self.times[name][self.case] = tuple(map(max, taken, self.times[name][self.case]))

    def command(self, name, text):
        self.time(name, self.window.commands[text].trigger)

    def open(self, name, workspace, until=lambda: True):
        self.time(name, lambda: self.window.open_workspace(workspace), until)

    def print(self):
        headings = list(next(iter(self.times.values())))
        print(f"\n| Action | {' | '.join(headings)} |\n|---|{'--:|' * len(headings)}")
        for name, line in self.times.items():
            cells = (
                " / ".join(f"{1000 * t:,.0f}" for t in line[case]) if case in line else "–"
                for case in headings
            )
            print(f"| {name} | {' | '.join(cells)} |")
        self.times.clear()


def blocked_by(action):
    began = time.perf_counter()
    action()
    return time.perf_counter() - began


def step_through(watch, folder):
    watch.open("Step through: open", "step_through")
    tab = watch.window.workspace("step_through")
    while not tab.stepper.playback.at_end:
        watch.command("Next stage", "Next stage")
        watch.command("Next or previous event", "Previous event")
        watch.command("Next or previous event", "Next event")
    watch.command("Into the next generation, or back", "Next event")
    watch.command("Into the next generation, or back", "Previous event")
    scene, field = tab.stepper.playback.scene, tab.event_list.genotype
    genotype = scene.encoding.text(scene.parents[0].genes)
    watch.time("Filter the events", lambda: field.setText(genotype))
    watch.time("Filter the events", field.clear)
    with patch("muga_gui.shell.saving.ask_save_path", return_value=folder / "hand-out.html"):
        watch.command("Export a hand-out", "Export a hand-out")


def multiset(watch):
    watch.open("Multiset: open", "multiset")
    tab = watch.window.workspace("multiset")
    watch.command("Take the run's population", "Take the run's population")
    for text in ("Insert the genotype", "Search the index", "Remove the index", "Rescale"):
        watch.command("Insert, search, remove or rescale", text)
        while tab.commands["step"].isEnabled():
            watch.command("Next step, or undo", "Next step")
    watch.command("Next step, or undo", "Undo")


def debug(watch):
    tab = watch.window.workspace("debug")
    why, over_time, show = tab.why, tab.over_time, tab.views.setCurrentIndex
    watch.open("Debug: open, with an ancestry", "debug", lambda: why.birth)
    if not why.ancestors.ancestry.is_complete:
        watch.command("Further back", "Ancestry further back")
    watch.time("An ancestor's birth", lambda: why.ancestors.setCurrentRow(1))
    watch.time("Over time", lambda: show(1), lambda: over_time.outcomes)
    schema = over_time.schema.text()
    watch.time("Type a schema", lambda: over_time.schema.setText(f"{schema} "))
    watch.time("Futures compared", lambda: show(2))
    watch.command("Add or remove a breakpoint", "Add the breakpoint")
    watch.command("Add or remove a breakpoint", "Remove the breakpoint")
    watch.time("Edit the run, or go on without that", watch.window.session.extinguish)
    watch.command("Edit the run, or go on without that", "Go on without the edit")
    watch.window.open_workspace("simulate")
    show(0)


def trace(watch, preset, changes, generation):
    """In this process, so without the time to launch. No window is involved."""
    line = ["trace", preset, f"--generation={generation}"]
    line += [f"--set={key}={value}" for key, value in changes.items()]
    began = time.perf_counter()
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            muga(line)
    except SystemExit as ended:
        if ended.code:
            raise
    watch.times["`muga trace`"][watch.case] = 0.0, time.perf_counter() - began


def lessons(watch):
    window = watch.window
    tab = window.open_workspace("lessons")
    watch.wait()

    def answer():
        if tab.page.question:
            next(iter(tab.guide.quiz.buttons.values())).click()
        window.session.set_speed(math.inf)

    for number, name in enumerate(lesson_titles(), 1):
        watch.case = f"Lesson {number}"
        watch.time("Turn to a page", lambda name=name: tab.receive(name))
        watch.time("Answer, at full speed", answer)
        for _ in tab.lesson.pages[1:]:
            watch.command("Turn to a page", "Next page")
            watch.time("Answer, at full speed", answer)


def main():
    application()
    with tempfile.TemporaryDirectory() as folder:
        settings = QSettings(str(Path(folder, "settings.ini")), QSettings.Format.IniFormat)
        window = open_window(settings, "classroom")
        window.resize(1366, 740)
        window.session.guards.clear()
        window.error_handlers.insert(0, lambda error: sys.exit(f"The window reports: {error}"))
        watch = Stopwatch(window)
        for watch.case, preset, changes, generation in cases():
            window.session.load(preset, changes)
            window.session.step(generation)
            watch.wait()
            step_through(watch, Path(folder))
            multiset(watch)
            debug(watch)
            trace(watch, preset, changes, generation)
        watch.print()
        lessons(watch)
        watch.print()
        window.close()


if __name__ == "__main__":
    main()
