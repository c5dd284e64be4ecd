"""The commands that write a study's results to files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QDesktopServices
from PySide6.QtWidgets import QWidget

from engine.studies.exporting import spreadsheets
from engine.studies.exporting.iohprofiler import write_iohprofiler
from engine.studies.exporting.latex import write_latex
from engine.studies.storage.results import Results
from muga_gui.runner import Runner
from muga_gui.saving import TABLES, write_on_worker
from muga_gui.widgets.dialogs import ask_save_path
from muga_gui.widgets.images import capture
from muga_gui.window import Window
from muga_gui.workspaces.studies.results_panel import ResultsPanel

Write = Callable[[Results, Path], None]


def _write_report(results: Results, path: Path) -> None:
    from engine.studies.exporting.report import write_report

    write_report(results, path)


_FILES: dict[str, tuple[str, str, str, Write]] = {
    "the report": ("Alt+Shift+H", "report.html", "Web pages (*.html)", _write_report),
    "the runs as CSV": ("Alt+Shift+R", "runs.csv", TABLES, spreadsheets.write_runs_csv),
    "the curves as CSV": ("Alt+Shift+C", "curves.csv", TABLES, spreadsheets.write_curves_csv),
    "the tables as LaTeX": ("Alt+Shift+L", "tables.tex", "LaTeX (*.tex)", write_latex),
    "for IOHprofiler": ("Alt+Shift+I", "iohprofiler", "A new folder (*)", write_iohprofiler),
}
"""Each one's shortcut, first name, kind of file and writer."""


def show_in_system(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(str(path.absolute())))


class Exporter:
    def __init__(self, window: Window, owner: QWidget, panel: Callable[[], ResultsPanel]) -> None:
        """`panel` is not called before there are results."""
        self._window, self._panel = window, panel
        self.runner = Runner(owner)
        self.runner.failed.connect(window.show_error)
        add = partial(window.commands.add, "File", group=7, owner=owner)
        self.actions: list[QAction] = [
            add(f"Export {what}…", keys, partial(self._export, what, name, kinds, write))
            for what, (keys, name, kinds, write) in _FILES.items()
        ]
        self.actions += [
            add("Export the figure…", "Alt+Shift+F", self._export_figure),
            add("Show the study's folder", "Alt+Shift+D", self._show_folder, icon="open"),
        ]

    def _export(self, what: str, name: str, kinds: str, write: Write) -> None:
        notices, results = self._window.notices, self._panel().results
        if self.runner.busy:
            notices.show_info("An export is still being written.")
        elif results and (path := ask_save_path(self._window, f"Export {what}", name, kinds)):
            notices.show_info(f"Writing {path}…")
            offer = "Open", partial(show_in_system, path)
            self.runner.compute(
                lambda _: write(results, path), lambda _: notices.show_info(f"Saved {path}.", offer)
            )

    def _export_figure(self) -> None:
        view = self._panel().figure_view
        kinds = "Pictures, or the figure's numbers (*.png *.svg *.csv)"
        if path := ask_save_path(self._window, "Save the figure", "figure.png", kinds):
            numbers = partial(spreadsheets.write_figure_csv, view.figure, path)
            write = numbers if path.suffix.lower() == ".csv" else capture(view, path)
            write_on_worker(self._window, "the figure", path, write)

    def _show_folder(self) -> None:
        results = self._panel().results
        if results and (folder := results.store.folder):
            show_in_system(folder)
