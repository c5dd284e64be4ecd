"""How long the Step through workspace takes to answer, from the command to the repainted window.

python -m benchmarks.stepping
"""

import statistics
import tempfile
import time
from pathlib import Path

from PySide6.QtCore import QSettings

from muga_gui.app import application, open_window

CASES = {
    "8 × 8 bits": ("classroom", {}),
    "128 × 50 bits": ("mga-knapsack", {}),
    "1,000 × 1,000 bits": (
        "classroom",
        {"population.size": 1000, "problem.length": 1000, "mutation.probability": 0.001},
    ),
}
SAMPLES = 60


def main():
    qt = application()
    with tempfile.TemporaryDirectory() as folder:
        settings = QSettings(str(Path(folder, "settings.ini")), QSettings.Format.IniFormat)
        window = open_window(settings, "classroom")
        window.resize(1366, 740)
        window.session.guards.clear()
        stepper = window.open_workspace("step_through").stepper

        def settle():
            while not window.session.idle:
                qt.processEvents()
                time.sleep(0.0002)
            qt.processEvents()

        def timed(command, start):
            stepper.jump(start)
            settle()
            began = time.perf_counter()
            window.commands[command].trigger()
            settle()
            return 1000 * (time.perf_counter() - began)

        print("Milliseconds, as median / slowest.\n")
        print("| Population | Events | Event | Stage | Into the next generation |")
        print("|---|--:|--:|--:|--:|")
        for name, source in CASES.items():
            window.session.load(*source)
            window.session.step(10)
            settle()
            count = len(stepper.playback.events)
            starts = range(0, count - 1, max(1, count // SAMPLES))
            columns = [
                [timed("Next event", start) for start in starts],
                [timed("Next stage", start) for start in starts[::4]],
                [timed("Next event", 10**9) for _ in range(10)],
            ]
            cells = [f"{statistics.median(times):.0f} / {max(times):.0f}" for times in columns]
            print(f"| {name} | {count:,} | {' | '.join(cells)} |")
        window.close()


if __name__ == "__main__":
    main()
