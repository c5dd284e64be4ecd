"""The processor time of one frame of each plot and picture, of turning in 3-D, and of a GIF.

It needs a display, such as `xvfb-run -s "-screen 0 1920x1080x24"`. Thirty frames a second leave
33 ms for each.
"""

import os
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QSettings

from muga_gui import app
from muga_gui.pictures.base import pictures_for
from muga_gui.plots.statistic_plots import StatisticPlots
from muga_gui.style import theme
from muga_gui.views.recording import Recording, Stretch
from scripts.screenshots import pump, settle

SIZES = ((560, 260), 1), ((1900, 900), 1), ((1900, 900), 2)
"""The sizes, each with its scale of lines."""
CASES = (
    ("mga-knapsack", 300, "Plots"),
    ("extinction-knapsack", 3000, "Plots"),
    ("mga-knapsack", 20, "Knapsack"),
    ("salesman", 0, "Tour"),
    ("salesman", 100, "Tour"),
    ("queens", 5, "Board"),
    ("niching-himmelblau", 5, "Landscape"),
    ("niching-himmelblau", 5, "3-D"),
)
FRAMES = 15


def view_of(frame, title):
    """Return a widget, and the function that gives it the next frame."""
    if title == "Plots":
        plots = StatisticPlots()
        return plots, partial(plots.show_frame, frame)
    picture = next(each for each in pictures_for(frame.setup.problem) if each.title == title)
    picture.show_view(frame.run)
    return picture, partial(picture.pan, np.array([0.01, 0])) if title == "3-D" else picture.update


def milliseconds(frame, title, size, line_scale):
    theme.line_scale = line_scale
    widget, change = view_of(frame, title)
    widget.resize(*size)
    widget.show()
    change()
    pump(0.6)
    began = time.thread_time()
    for _ in range(FRAMES):
        change()
        for _ in range(3):  # A plot asks for its painting only in the next turn of events.
            app.application().processEvents()
    spent = time.thread_time() - began
    widget.close()
    theme.line_scale = 1
    return 1000 * spent / FRAMES


def gif_of_a_tour(window, path):
    window.session.load("salesman")
    window.session.step(300)
    settle(window)
    tour = view_of(window.session.frame, "Tour")[0]
    recording, began = Recording(window, window.session, "Tour", tour), time.perf_counter()
    recording.start(Stretch(0, 300, 8, True), path)
    settle(window)
    seconds, size = time.perf_counter() - began, path.stat().st_size / 1e6
    print(f"\nA GIF of a tour, with 80 pictures, takes {seconds:.1f} s and {size:.1f} MB.")


def main():
    with tempfile.TemporaryDirectory() as name:
        os.environ["MUGA_STATE"] = name
        settings = QSettings(f"{name}/own.ini", QSettings.Format.IniFormat)
        window = app.open_window(settings, "salesman")
        window.session.guards.clear()
        print(
            "| One frame, ms | In its pane | Whole screen | With thick lines |\n|---|--:|--:|--:|"
        )
        for preset, generations, title in CASES:
            window.session.load(preset)
            window.session.step(generations)
            settle(window)
            times = (f"{milliseconds(window.session.frame, title, *each):.0f}" for each in SIZES)
            print(f"| {title}, {preset}, generation {generations:,} | {' | '.join(times)} |")
        gif_of_a_tour(window, Path(name, "tour.gif"))
        window.close()


if __name__ == "__main__":
    main()
