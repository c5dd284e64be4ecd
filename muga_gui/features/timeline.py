"""Moving along the timeline, and telling of what the run meets there."""

from PySide6.QtCore import QObject, Slot

from engine.support.limits import MAX_COUNT
from muga_gui.session.frame import Frame
from muga_gui.shell.window import Window


def install(window: Window) -> None:
    Announcer(window)
    bar, session = window.timeline, window.session
    for text, keys, slot in (
        ("Previous &mark", "Alt+Left", lambda: bar.jump(-1)),
        ("Next mar&k", "Alt+Right", lambda: bar.jump(1)),
        ("Go to gener&ation…", "Ctrl+G", bar.ask_generation),
        ("Go to the &latest", "Alt+End", lambda: session.seek(MAX_COUNT)),
    ):
        window.commands.add("Run", text, keys, slot, group=6)


class Announcer(QObject):
    """Says why the run paused, skipped generations or branched."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._said = window, ""
        self._shown: Frame | None = None
        window.session.frame_changed.connect(self._show)

    @Slot(object)
    def _show(self, frame: Frame) -> None:
        shown, self._shown, notices = self._shown, frame, self._window.notices
        if shown is None or shown.run_number != frame.run_number:
            return
        moved = (shown.generation, shown.branch) != (frame.generation, frame.branch)
        if frame.hits and (moved or not shown.hits):
            causes = " and ".join(map(str, frame.hits))
            notices.show_info(
                f"Paused at generation {frame.generation:,}: {causes}.",
                ("Step through it", lambda: self._step_through(frame.generation)),
            )
        elif frame.notice:
            notices.show_info(frame.notice)
        elif len(frame.branches) > len(shown.branches):
            notices.show_info(
                f"{frame.branch} begins at generation {frame.generation:,}. The old future stays "
                f"as {shown.branch}, on the plots and in the list beside the timeline."
            )
        else:
            if moved and self._said and notices.text == self._said:
                notices.dismiss()
            return
        self._said = notices.text

    def _step_through(self, generation: int) -> None:
        self._window.open_workspace("step_through", (generation, 0))
