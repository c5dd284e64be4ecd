"""The command that writes what the window shows as a page of a lesson."""

from engine.support.errors import InputError
from muga_gui.shell.window import Feature, Window

_NOTHING = "This tab has nothing that a lesson's page could show. Try it in Simulate."


class LessonPages(Feature):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        window.commands.add(
            "File", "Add this view as a lesson page…", "Ctrl+Alt+A", self._ask, group=2,
            tip="Write this run and this view as the next page of a lesson of your own",
        )  # fmt: skip

    def _ask(self) -> None:
        # This is imported late, since it brings in the lessons and the studies.
        from muga_gui.lesson_pages.dialog import LessonPageDialog

        window, frame = self._window, self._session.frame
        try:
            keys = window.workspace(window.workspace_name).page_keys()
        except InputError as error:
            window.show_error(error)
            return
        if frame and keys:
            LessonPageDialog(window, frame, keys).open()
        else:
            window.notices.show_info(_NOTHING)
