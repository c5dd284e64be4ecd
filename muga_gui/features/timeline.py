"""The commands that move along the timeline, and the notices about what happens there."""

from functools import partial

from PySide6.QtCore import Slot

from engine.support.limits import MAX_COUNT
from muga_gui.session.frame import Frame
from muga_gui.shell.window import Feature, Window


class TimelineCommands(Feature):
    """Adds the commands that move the cursor, and says why the run paused, skipped or branched."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._said = ""
        self._shown: Frame | None = None
        window.session.frame_changed.connect(self._show)
        for text, keys, slot in (
            ("Previous &mark", "Alt+Left", lambda: window.timeline.jump(-1)),
            ("Next mar&k", "Alt+Right", lambda: window.timeline.jump(1)),
            ("Go to gener&ation…", "Ctrl+G", window.timeline.ask_generation),
            ("Go to the &latest", "Alt+End", lambda: window.session.seek(MAX_COUNT)),
        ):
            window.commands.add("Run", text, keys, slot, group=6, on_the_run=True)

    @Slot(object)
    def _show(self, frame: Frame) -> None:
        shown, self._shown, notices = self._shown, frame, self._window.notices
        if shown is None or shown.run_number != frame.run_number:
            return
        moved = (shown.generation, shown.branch) != (frame.generation, frame.branch)
        if frame.hits and (moved or not shown.hits):
            causes = " and ".join(map(str, frame.hits))
            show = partial(self._window.open_workspace, "step_through", (frame.generation, 0))
            notices.show_info(
                f"Paused at generation {frame.generation:,}: {causes}.", ("Step through it", show)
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
