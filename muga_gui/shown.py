"""The process that `engine.show` starts. Its standard input holds the run."""

import os
import pickle
import sys
from functools import partial

from engine.scripting.showing import READY, Parcel
from muga_gui import app
from muga_gui.shell.window import Window


def main() -> None:
    app.application()
    os.write(sys.stdout.fileno(), READY)
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())  # nobody reads the pipe any more
    app.main(partial(open_parcel, parcel=pickle.load(sys.stdin.buffer)))


def open_parcel(window: Window, parcel: Parcel) -> None:
    """Unpack the run on the worker's thread, since its code may import much."""
    session = window.session

    def without_code(error: BaseException) -> None:
        notice = f"The run can be shown, but cannot go on, since its code did not load: {error}"
        session.submit(
            lambda _: parcel.without_code().run().setup,
            partial(session.load, done=lambda _: window.notices.show_info(notice)),
        )

    window.open_workspace("simulate")
    load = partial(session.load, failed=without_code)
    session.submit(lambda _: parcel.run().setup, load, without_code, "Opening the run…")
