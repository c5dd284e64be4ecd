"""The commands that explain, insert, edit and remove rows of the population."""

from collections.abc import Callable

from PySide6.QtCore import Slot

from engine.timeline.breakpoints.breakpoint import Breakpoint
from engine.timeline.timeline import Timeline
from muga_gui.session.experiment import Experiment
from muga_gui.session.frame import Frame
from muga_gui.session.session import Done
from muga_gui.shell.window import Feature, Window
from muga_gui.views.population_table import PopulationTable


class RowCommands(Feature):
    """The commands act on the table whose `row_menu` belongs to the workspace in front."""

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._table: PopulationTable | None = None
        self._actions = [
            window.commands.add("Edit", text, keys, slot, icon=icon, tip=tip, group=3)
            for text, keys, slot, icon, tip in (
                ("&Why is this here?", "F4", self._explain, "help",
                 "Show the birth and the ancestors of the selected row"),
                ("&Insert an individual…", "Ctrl+I", self._insert, "add",
                 "Add a genotype of your own at this generation"),
                ("&Edit this row…", "F2", self._edit, "edit",
                 "Change the genes or the copies of the selected row"),
                ("Re&move these rows", "Ctrl+Del", self._remove, "trash",
                 "Take the selected rows out of the population"),
                ("Pause when it &leaves", "Ctrl+Shift+B", self._watch, "flag",
                 "Add a breakpoint on the loss of the selected genotype"),
            )
        ]  # fmt: skip
        window.workspace_changed.connect(self._follow)

    @Slot(str)
    def _follow(self, name: str) -> None:
        menu = self._window.workspace(name).row_menu
        self._table = menu.table if menu else None
        for action in self._actions:
            action.setVisible(self._table is not None)
        if menu and self._actions[0] not in menu.actions():
            menu.addSeparator()
            menu.addActions(self._actions)

    def _selection(self, needed: bool = True) -> tuple[Frame, list[int]] | None:
        frame, rows = self._session.frame, self._table.selected_rows() if self._table else []
        if frame is None or (needed and not rows):
            whose = "left " if frame and frame.compared else ""
            self._window.notices.show_info(f"Select a row of the {whose}population first.")
            return None
        self._session.pause()
        return frame, rows

    def _apply(self, frame: Frame, edit: Callable[[Timeline], object], ended: Done = None) -> None:
        """Edit the generation of `frame`, since the run may have moved on since the rows were
        chosen.
        """

        def work(run: Experiment) -> None:
            run.seek(frame.generation)
            edit(run.timeline)

        self._session.submit(work, ended, ended)

    def _explain(self) -> None:
        if chosen := self._selection():
            frame, rows = chosen
            self._session.seek(frame.generation)
            self._window.open_workspace("debug", (frame.generation, rows[0]))

    def _insert(self) -> None:
        if chosen := self._selection(needed=False):
            self._ask(*chosen, inserting=True)

    def _edit(self) -> None:
        if chosen := self._selection():
            self._ask(*chosen, inserting=False)

    def _ask(self, frame: Frame, rows: list[int], inserting: bool) -> None:
        from engine.debugging import edits
        from muga_gui.views.individual_dialog import IndividualDialog

        row = rows[0] if rows else frame.snapshot.best_row
        dialog = IndividualDialog(self._window, frame, row, inserting)

        def submit(genotype: str, copies: int) -> None:
            def edit(timeline: Timeline) -> None:
                if inserting:
                    edits.insert(timeline, genotype, copies)
                else:
                    edits.rewrite(timeline, row, genotype, copies)

            self._apply(frame, edit, dialog.finish)

        dialog.submit = submit
        dialog.open()

    def _remove(self) -> None:
        from engine.debugging import edits

        if chosen := self._selection():
            frame, rows = chosen
            self._apply(frame, lambda timeline: edits.remove(timeline, rows))

    def _watch(self) -> None:
        if chosen := self._selection():
            frame, rows = chosen
            schema = frame.setup.problem.encoding.text(frame.snapshot.genes[rows[0]])
            added = Breakpoint("leaves", schema=schema)
            self._session.submit(
                lambda run: run.add_breakpoint(added),
                lambda _: self._window.notices.show_info(f"The run will pause when {added}."),
            )
