"""The Plug-ins menu, and what the window does when a plug-in fails or is needed."""

from functools import cached_property, partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Slot

from engine.plugins.errors import PluginError
from engine.plugins.placeholders import absence_in
from engine.plugins.requirements import PluginNeeded
from engine.setups.setup import Setup
from engine.simulation.rechecking import change_notice
from engine.timeline.timeline import EVALUATED_AGAIN
from muga_gui.session.frame import Frame
from muga_gui.shell.window import Feature, Window
from muga_gui.widgets.notices import Offer

if TYPE_CHECKING:
    from muga_gui.plugins.panel import PluginPanel

_WATCHING = "plugins/reload_on_save"


class PluginCommands(Feature):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._run_number = 0
        self._edits: set[tuple[int, str]] = set()
        window.error_handlers.append(self._handle)
        window.openers[".py"] = lambda path: self.panel.offer_to_run(path)
        window.session.frame_changed.connect(self._tell_of_changed_code)
        self._add_commands()

    @cached_property
    def panel(self) -> "PluginPanel":
        """The panel is built at its first use, so the commands reach it through lambdas."""
        from muga_gui.plugins.panel import PluginPanel

        return PluginPanel(self._window)

    def _add_commands(self) -> None:
        # fmt: off
        for text, keys, slot, icon, group, tip in (
            ("&New plug-in…", "Ctrl+Alt+N", lambda: self.panel.create_file(),
             "add", 1, "Write a problem or an operator that works, and open it in your editor"),
            ("&Load a plug-in…", "Ctrl+Alt+L", lambda: self.panel.choose_file(),
             "open", 1, "Run a Python file, and offer its problems and operators"),
            ("Show &plug-ins", "Ctrl+Alt+P", lambda: self.panel.reveal(),
             "", 1, "The plug-in files, what they define, and their errors"),
            ("&Edit the plug-in", "Ctrl+Alt+J", lambda: self.panel.edit(),
             "edit", 2, "Open the selected file in your editor"),
            ("&Reload the plug-in", "Ctrl+Alt+R", lambda: self.panel.reload(),
             "reset", 2, "Run the selected file again. The run goes on with the new code"),
            ("Replay with &old and new code", "Ctrl+Alt+D", lambda: self.panel.compare(),
             "compare", 2, "Make the next generation with both, from the same random numbers"),
            ("Step through the code line b&y line", "Ctrl+Shift+L", self._open_lines,
             "search", 2, "Follow the plug-in call behind the event or the failure in view"),
            ("&Interrupt the plug-in", "Ctrl+.", lambda: self.panel.interrupt(),
             "stop", 2, "Stop plug-in code that takes too long, and show the line it had reached"),
            ("Re&move the plug-in", "Ctrl+Alt+M", lambda: self.panel.remove(),
             "remove", 2, "Take the selected file off the list. The file itself stays"),
            ("&Choose the editor…", "Ctrl+Alt+Shift+J", lambda: self.panel.choose_editor(),
             "", 3, "The program in which plug-ins open"),
        ):
            self._window.commands.add("Plug-ins", text, keys, slot, icon=icon, group=group, tip=tip)
        # fmt: on
        settings = self._window.settings
        watching = self._window.commands.add(
            "Plug-ins", "Reload on &save", "Ctrl+Alt+W",
            partial(settings.setValue, _WATCHING),
            checkable=True, group=3, tip="Run a loaded plug-in again whenever its file changes",
        )  # fmt: skip
        watching.setChecked(bool(settings.value(_WATCHING, True, bool)))

    def _open_lines(self) -> None:
        from muga_gui.plugins.lines_button import LinesButton

        offered = [each for each in self._window.findChildren(LinesButton) if each.isVisible()]
        if offered:
            min(offered, key=lambda button: not button.isActiveWindow()).click()
        else:
            self._window.notices.show_info(
                "First choose an event that a plug-in made: in Step through, in a birth in Debug, "
                "or in One application on the Operator bench."
            )

    def _handle(self, error: BaseException) -> bool:
        if isinstance(error, PluginError):
            self.panel.show_error(error)
        elif isinstance(error, PluginNeeded):
            self.panel.satisfy(error)
        return isinstance(error, PluginError | PluginNeeded)

    @Slot(object)
    def _tell_of_changed_code(self, frame: Frame) -> None:
        is_new, self._run_number = frame.run_number != self._run_number, frame.run_number
        earlier, self._edits = self._edits, {e for branch in frame.branches for e in branch.edits}
        if is_new:
            self._introduce(frame.setup)
            return
        for generation, edit in self._edits - earlier:
            if edit.startswith(EVALUATED_AGAIN):
                self._tell(change_notice(frame.setup, generation))

    def _introduce(self, setup: Setup) -> None:
        absence = absence_in(setup.components.values())
        if absence and absence.cause:
            self._tell(f"{absence.place.name}: {absence.cause}")
        elif absence:
            needed = PluginNeeded.of(absence.needs, absence.place)
            names = " and ".join(need.names for need in absence.needs)
            self._tell(
                f"These are the stored results of {absence.place.name}. To go on or to replay, it "
                f"needs {names} from a plug-in.",
                ("Load the plug-in…", partial(self._handle, needed)),
            )
        elif setup.notices:
            self._tell(" ".join(setup.notices.values()))

    def _tell(self, text: str, offer: Offer | None = None) -> None:
        # The notice waits for this frame's other slots, which clear the old run's notice.
        QTimer.singleShot(0, self, lambda: self._window.notices.show_info(text, offer))
