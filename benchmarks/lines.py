"""Stepping through a plug-in line by line, and shrinking a failed check.

python -m benchmarks.lines

A cell holds two times in milliseconds: the longest that the window could not respond, and how long
the answer took.
"""

import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSettings

import engine
from benchmarks.stepping import Stopwatch
from engine.bench import Subject, check_operator
from engine.debugging.lines.events import Calls
from engine.plugins.code import Code
from engine.plugins.invocation import Invocation
from muga_gui.app import application, open_window
from muga_gui.plugins.lines_button import open_lines

LENGTHS = (8, 100, 10_000)


def shuffle_by_swaps(genes, rng):
    for place in range(len(genes)):
        other = rng.integers(place + 1)
        genes[place], genes[other] = genes[other], genes[place]
    return genes


def loses_a_gene(genes, rng):
    genes[rng.integers(len(genes))] = genes[0]
    return genes


def step(watch, length):
    code = Code.of("mutation", shuffle_by_swaps, None)
    call = Invocation(code, {}, engine.Permutation(length), {"genes": np.arange(length)})
    opened = []
    watch.time(
        "Open a call",
        lambda: opened.append(open_lines(watch.window, Calls((call,)))),
        lambda: opened[0].recording,
    )
    lines = opened[0]
    for _ in range(10):
        watch.time("Next line", lines.commands["Next line"].trigger)
    watch.time("The end of the call", lines.commands["Last"].trigger)
    watch.time("The line that set a gene", lambda: lines.variables.picked.emit("genes", (0,)))


def main():
    application()
    with tempfile.TemporaryDirectory() as folder:
        settings = QSettings(str(Path(folder, "settings.ini")), QSettings.Format.IniFormat)
        window = open_window(settings, "classroom")
        window.resize(1366, 740)
        watch = Stopwatch(window)
        watch.wait()
        for length in LENGTHS:
            watch.case = f"{length:,} genes"
            step(watch, length)
        watch.print()
        window.close()
    engine.mutation(engine.Permutation)(loses_a_gene)
    for _ in range(2):  # the first check loads its kernels
        began = time.perf_counter()
        check_operator(Subject.named("mutation", "loses-a-gene"))
    print(f"\nA failing check, with its shrinking: {1000 * (time.perf_counter() - began):,.0f} ms")


if __name__ == "__main__":
    main()
