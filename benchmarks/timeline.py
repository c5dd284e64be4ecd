"""The debugger: a million generations in the window, saved runs, and the cost of breakpoints.

It needs a display, such as `xvfb-run -s "-screen 0 1366x768x24"`.
"""

import math
import os
import resource
import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEventLoop, QSettings

import engine
from benchmarks.window import pump, settle
from engine.timeline.breakpoints.breakpoint import Breakpoint
from engine.timeline.timeline import Timeline
from muga_gui import app

GENERATIONS = 1_000_000
JUMPS = 100
ARMED = {
    "the best improves": Breakpoint("improves"),
    "the best is lost": Breakpoint("best-lost"),
    "an optimum is found": Breakpoint("optimum"),
    "a statistic crosses": Breakpoint("above", "genetic_diversity", 2),
    "a position fixes": Breakpoint("fixes"),
    "a schema enters": Breakpoint("enters", schema="01" * 12 + "*"),
}


def waited(submit):
    """Milliseconds until `submit(done)` calls `done`."""
    loop, began = QEventLoop(), time.perf_counter()
    submit(lambda *_: loop.quit())
    loop.exec()
    return 1000 * (time.perf_counter() - began)


def jumps(window):
    """From asking for a random generation until the window has painted it."""
    times, work = [], []
    for generation in np.random.default_rng(1).integers(GENERATIONS, size=JUMPS).tolist():

        def jump(done, generation=generation):
            window.session.submit(
                lambda run: run.seek(generation), lambda _: done(window.repaint())
            )

        began = time.process_time()
        times.append(waited(jump))
        work.append(1000 * (time.process_time() - began))
        assert window.session.frame.generation == generation
    return f"{np.median(times):.0f} ms, {max(times):.0f} ms (worst CPU time {max(work):.0f} ms)"


def long_run(folder):
    window = app.open_window(QSettings(str(folder / "ini"), QSettings.Format.IniFormat), None)
    session, path, shown = window.session, folder / "run.muga", []
    session.guards.clear()
    session.load("mga-knapsack", {"stop.generations": GENERATIONS})
    settle(window)
    session.frame_changed.connect(lambda frame: shown.append((time.perf_counter(), frame.end)))
    session.set_speed(math.inf)
    session.run()
    pump(0.1)
    settle(window)
    gaps = 1000 * np.diff([when for when, end in shown if end > 0.9 * GENERATIONS])
    yield (
        "Between frames, last tenth of the run: median, worst",
        (f"{np.median(gaps):.0f} ms, {gaps.max():.0f} ms"),
    )
    yield "Jump and repaint: median, worst", jumps(window)
    saving = waited(lambda done: session.submit(lambda run: run.save(path), done))
    yield "Peak memory of the process", f"{resource.getrusage(0).ru_maxrss >> 10} MB"
    opening = waited(lambda done: session.load(path, done=done))
    yield (
        "Saved run: size, save, open",
        (f"{path.stat().st_size / 2**20:.0f} MB, {saving / 1000:.1f} s, {opening / 1000:.1f} s"),
    )
    yield "Jump in the reopened run, whose replays are checked", jumps(window)
    window.close()
    pump(0.1)


def cost(preset, breakpoint, every):
    """The share of the speed that it takes. One run takes turns with it and without it, since two
    runs differ by more than this, depending on where their arrays lie in memory.
    """
    timeline = Timeline(engine.load(preset, {"record.every": every}))
    timeline.reach(3000)
    seconds = np.zeros((2, 24))
    for turn in range(-1, seconds.shape[1]):
        for armed in (0, 1):
            timeline.breakpoints = [breakpoint] * armed
            began = time.thread_time()
            timeline.reach(timeline.generation + 1000)
            seconds[armed, turn] = time.thread_time() - began
    return 1 - np.median(seconds[0] / seconds[1])


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MUGA_STATE"] = folder
        print(f"| mga-knapsack, {GENERATIONS:,} generations, in the window | |\n|---|--:|")
        for name, value in long_run(Path(folder)):
            print(f"| {name} | {value} |", flush=True)
    cases = [
        ("mga-knapsack", 1),
        ("sga-royal-road", 1),
        ("mga-knapsack", 100),
        ("sga-royal-road", 100),
    ]
    names = " | ".join(f"{preset}, record.every = {every}" for preset, every in cases)
    print(f"\n| Speed lost to a breakpoint | {names} |\n|---|{'--:|' * len(cases)}")
    for name, breakpoint in ARMED.items():
        costs = " | ".join(f"{cost(preset, breakpoint, every):.0%}" for preset, every in cases)
        print(f"| {name} | {costs} |", flush=True)


if __name__ == "__main__":
    main()
