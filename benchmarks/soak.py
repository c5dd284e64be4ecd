"""The window's memory over ten minutes of an unthrottled run. It needs a display."""

import math
import os
import tempfile

import psutil
from PySide6.QtCore import QSettings

from muga_gui import app
from scripts.screenshots import pump, settle

MINUTES = 10


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MUGA_STATE"] = scratch
        window = app.open_window(QSettings(f"{scratch}/own.ini", QSettings.Format.IniFormat), None)
        session, process = window.session, psutil.Process()
        session.guards.clear()
        session.load("mga-knapsack", {"stop": {}})
        settle(window)
        session.set_speed(math.inf)
        session.run()
        print("| Minute | Generation | Median MB | Highest MB |\n|--:|--:|--:|--:|")
        for minute in range(1, MINUTES + 1):
            samples = []
            for _ in range(120):
                pump(0.5)
                samples.append(process.memory_info().rss >> 20)
            median, generation = sorted(samples)[len(samples) // 2], session.frame.generation
            print(f"| {minute} | {generation:,} | {median} | {max(samples)} |", flush=True)
        window.close()


if __name__ == "__main__":
    main()
