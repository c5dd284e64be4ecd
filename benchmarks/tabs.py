"""The longest stall of the window in the Operator bench and in Studies, on large work.

It needs a display, such as `xvfb-run -s "-screen 0 1366x768x24"`.
"""

import os
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

from PySide6.QtCore import QSettings

from benchmarks.stalls import longest_stall
from benchmarks.studies import LARGE
from engine.stages.roles import PLUGIN_ROLES
from engine.studies.design.drafts import Draft
from muga_gui import app
from muga_gui.shell import saving
from muga_gui.workspaces.studies import exporting
from muga_gui.workspaces.studies.launcher import HOME_SETTING
from scripts.screenshots import settle

WIDE = f"""
runs = 1
setup = {{ base = "mga-knapsack", population.size = 8, stop.generations = 1 }}
sweep.mutation.probability = {[step / 100 for step in range(50)]}
sweep.crossover.probability = {[step / 100 for step in range(50)]}
"""
LONG_GENOMES = {
    "100,000 bits": {"name": "onemax", "length": 100_000},
    "10,000 reals": {"name": "sphere", "dimensions": 10_000},
    "2,000 cities": {"name": "tsp", "cities": 2000},
}


def bench_actions(window):
    """Yields a label and the actions whose longest stall it stands for."""

    def commands(*names):
        return [window.commands[name].trigger for name in names]

    def choices(form, *names):
        return [partial(form.choice.textActivated.emit, name) for name in names]

    yield "first opening", commands("Operator bench")
    controls = window.workspace("bench").controls
    yield "two operators", commands("Two operators side by side")
    yield "apply once, and many times", commands("Apply once", "Apply 100,000 times")
    yield "each role", choices(controls.role_form, *PLUGIN_ROLES, "crossover")
    yield "reals, tours", choices(controls.problem_form, "himmelblau", "tsp", "rastrigin")
    yield "export", commands("Export the results")
    window.commands["Two operators side by side"].trigger()
    window.session.load("mga-knapsack", {"population.size": 10_000})
    settle(window, 0.3)
    for role in ("replacement", "mutation"):
        taking = choices(controls.role_form, role) + commands("Take from the run")
        yield f"{role} on 10,000 rows", taking
    for label, problem in LONG_GENOMES.items():
        setup = {"problem": problem, "population": {"size": 4}}
        with patch("muga_gui.workspaces.bench.jobs.TRIALS", 2000):
            loading = [partial(window.session.load, setup), *commands("Random parents")]
            yield label, choices(controls.role_form, "crossover") + loading


def study_actions(window):
    window.session.load("mga-knapsack")
    settle(window)
    yield "first opening", [window.commands["Studies"].trigger]
    studies = window.workspace("studies")
    yield "a new study", [window.commands["New study from the current setup"].trigger]
    for label, text in (("10,000 runs", LARGE), ("2,500 setups", WIDE)):
        yield f"{label}: the design", [partial(studies.designer.take, Draft(text), label)]
        yield f"{label}: running", [studies.toggle]
        panel = studies.panel
        yield f"{label}: opening", [partial(studies.receive, panel.results.store.folder)]
        figures = [window.commands["Next figure"].trigger] * panel.bar.figure.count()
        yield f"{label}: each figure", figures
        tabs = [partial(panel.tabs.setCurrentIndex, index) for index in (1, 3)]
        yield f"{label}: each table", tabs
        if text is LARGE:
            yield f"{label}: each export", [each.trigger for each in studies.exporter.actions[:-1]]


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MUGA_STATE"] = folder
        settings = QSettings(f"{folder}/settings.ini", QSettings.Format.IniFormat)
        settings.setValue(HOME_SETTING, folder)
        saving.ask_save_path = exporting.ask_save_path = lambda *asked: Path(folder, asked[2])
        window = app.open_window(settings, None)
        window.session.guards.clear()
        settle(window, 3)
        print("| Action | Longest stall, ms |\n|---|--:|")
        for tab, steps in (("Bench", bench_actions), ("Studies", study_actions)):
            for label, actions in steps(window):
                stall = max(longest_stall(window, act, 0.1) for act in actions)
                print(f"| {tab}, {label} | {1000 * stall:.0f} |", flush=True)
        window.close()


if __name__ == "__main__":
    main()
