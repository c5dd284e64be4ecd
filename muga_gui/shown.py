"""The process that `engine.show` starts. Its standard input holds the run."""

import os
import pickle
import sys

from PySide6.QtCore import QTimer

from engine.scripting.showing import READY, Parcel
from muga_gui import app
from muga_gui.session.experiment import Experiment
from muga_gui.session.session import PREPARING
from muga_gui.shell.window import Window


def main() -> None:
    running = app.application()
    os.write(sys.stdout.fileno(), READY)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # nobody reads the pipe any more
    parcel = pickle.load(sys.stdin.buffer)

    def begin() -> None:
        for window in running.topLevelWidgets():
            if isinstance(window, Window):
                open_parcel(window, parcel)

    QTimer.singleShot(0, begin)
    app.main()


def open_parcel(window: Window, parcel: Parcel) -> None:
    """Load the run on the worker's thread, since its code may import much."""

    def load(experiment: Experiment) -> None:
        experiment.load(parcel.run().setup)

    def without_code(error: BaseException) -> None:
        notice = f"The run can be shown, but cannot go on, since its code did not load: {error}"
        window.session.submit(
            lambda experiment: experiment.load(parcel.without_code().run().setup),
            lambda _: window.notices.show_info(notice),
        )

    window.open_workspace("simulate")
    window.session.submit(load, failed=without_code, notice=PREPARING)
