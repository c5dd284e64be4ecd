"""The window under load: frames a second, the engine's share of its headless speed, launch.

It needs a display, such as `xvfb-run -s "-screen 0 1366x768x24"`.
"""

import math
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSettings, QTimer

import engine
from muga_gui import app
from scripts.screenshots import pump, settle

SECONDS = 4
LOADS = {
    "MGA, Royal Road": ("mga-royal-road", {}, False),
    "MGA, knapsack": ("mga-knapsack", {}, False),
    "MGA, MZ1": ("mga-mz1", {}, False),
    "Compare mode, knapsack": ("mga-knapsack", {}, True),
    "10,000 rows": ("mga-knapsack", {"population.size": 10_000}, False),
    "1,000 rows of 1,000 bits": (
        "mga-royal-road",
        {"problem": {"name": "onemax", "length": 1000}, "population.size": 1000},
        False,
    ),
}
_LAUNCH = """
import os, sys, time
from PySide6.QtCore import QSettings, QTimer
from muga_gui import app
window = app.open_window(QSettings(sys.argv[1], QSettings.Format.IniFormat), None)
QTimer.singleShot(0, lambda: (window.repaint(), print(time.time(), flush=True)))
window.session.run()
window.session.frame_changed.connect(
    lambda frame: frame.generation and (print(time.time(), flush=True), os._exit(0))
)
app.application().exec()
"""


def headless_rate(setups):
    """Generations a second, with the setups taking turns as they do in compare mode."""
    rates = []
    for setup in setups:
        summary = engine.run(setup.changed({"stop": {"seconds": SECONDS / len(setups)}})).summary
        rates.append(summary["generations"] / summary["seconds"])
    return 1 / sum(1 / rate for rate in rates)


def watch(window, preset, changes, comparing):
    session, shown, beats = window.session, [], []
    session.load(preset, {**changes, "stop": {}})
    session.compare(comparing)
    settle(window)
    alone = headless_rate([view.snapshot.setup for view in session.frame.views])

    def count(frame):
        shown.append((time.perf_counter(), frame.generation))

    heartbeat = QTimer(interval=1)
    heartbeat.timeout.connect(lambda: beats.append(time.perf_counter()))
    session.frame_changed.connect(count)
    session.run()
    heartbeat.start()
    pump(SECONDS)
    session.frame_changed.disconnect(count)
    heartbeat.stop()
    session.pause()
    settle(window)
    (began, first), (ended, last) = shown[0], shown[-1]
    rate = (last - first) / (ended - began)
    return (len(shown) - 1) / (ended - began), rate, rate / alone, np.diff(beats).max()


def launch(folder):
    environment = {**os.environ, "MUGA_CACHE": str(folder)}
    began = time.time()
    command = [sys.executable, "-c", _LAUNCH, str(folder / "settings.ini")]
    return [
        float(line) - began for line in subprocess.check_output(command, env=environment).split()
    ]


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["MUGA_STATE"] = name
        if "--no-launch" not in sys.argv:
            print("| Launch | Window shown, s | Evolving, s |\n|---|--:|--:|")
            for label in ("First", "Second"):
                shown, evolving = launch(folder)
                print(f"| {label} | {shown:.2f} | {evolving:.2f} |")
        window = app.open_window(QSettings(f"{name}/own.ini", QSettings.Format.IniFormat), None)
        window.session.guards.clear()
        window.session.set_speed(math.inf)
        print("\n| Unthrottled | Frames/s | Generations/s | Of headless | Longest stall, ms |")
        print("|---|--:|--:|--:|--:|")
        for label, load in LOADS.items():
            frames, rate, share, stall = watch(window, *load)
            print(f"| {label} | {frames:.0f} | {rate:,.0f} | {share:.0%} | {1000 * stall:.0f} |")
        window.close()


if __name__ == "__main__":
    main()
