"""The commands that write a study's results to files."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QDesktopServices
from PySide6.QtWidgets import QWidget

from engine.studies.exporting import spreadsheets
from engine.studies.exporting.iohprofiler import write_iohprofiler
from engine.studies.exporting.kinds import OtherWorkError
from engine.studies.exporting.latex import write_latex
from engine.studies.storage.results import Results
from engine.support.outputs import write_or_rescue
from muga_gui.session.runner import Runner
from muga_gui.shell.saving import TABLES, write_on_worker
from muga_gui.shell.window import Window
from muga_gui.widgets.dialogs import ask_save_path
from muga_gui.widgets.images import capture
from muga_gui.workspaces.studies.results_panel import ResultsPanel

Write = Callable[[Results, Path, bool], None]


def _write_report(results: Results, path: Path, force: bool) -> None:
    from engine.studies.exporting.report import write_report

    write_report(results, path, force)


def _write_figures(results: Results, path: Path, force: bool) -> None:
    from engine.studies.exporting.figures import write_figures

    write_figures(results, path, force)


_FILES: dict[str, tuple[str, str, str, Write]] = {
    "the report": ("Alt+Shift+H", "report.html", "Web pages (*.html)", _write_report),
    "the runs as CSV": ("Alt+Shift+R", "runs.csv", TABLES, spreadsheets.write_runs_csv),
    "the curves as CSV": ("Alt+Shift+C", "curves.csv", TABLES, spreadsheets.write_curves_csv),
    "the ranks as CSV": ("Alt+Shift+K", "ranks.csv", TABLES, spreadsheets.write_ranks_csv),
    "all figures as SVG": ("Alt+Shift+G", "figures", "A folder (*)", _write_figures),
    "the tables as LaTeX": ("Alt+Shift+L", "tables.tex", "LaTeX (*.tex)", write_latex),
    "for IOHprofiler": ("Alt+Shift+I", "iohprofiler", "A folder (*)", write_iohprofiler),
}
"""Each export has a shortcut, a suggested file name, a kind of file and a writer."""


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
        results = self._panel().results
        if (
            results
            and self._is_free()
            and (path := ask_save_path(self._window, f"Export {what}", name, kinds))
        ):
            self._write(path, partial(write, results))

    def _export_figure(self) -> None:
        view = self._panel().figure_view
        kinds = "Pictures, or the figure's numbers (*.png *.svg *.csv)"
        if self._is_free() and (
            path := ask_save_path(self._window, "Save the figure", "figure.png", kinds)
        ):
            if path.suffix.lower() == ".csv":
                self._write(path, partial(spreadsheets.write_figure_csv, view.figure))
            else:
                write_on_worker(
                    self._window,
                    "the figure",
                    path,
                    capture(view, path, self._panel().figure_caption()),
                )

    def _is_free(self) -> bool:
        if self.runner.busy:
            self._window.notices.show_info("An export is still being written.")
        return not self.runner.busy

    def _write(self, path: Path, write: Callable[[Path, bool], None], force: bool = False) -> None:
        notices = self._window.notices

        def work(_progress: object) -> Callable[[], None]:
            try:
                place, message = write_or_rescue(path, lambda place: write(place, force))
            except OtherWorkError:
                text = f"{path} holds something other than an earlier export, so it was left alone."
                offer = "Write there anyway", partial(self._write, path, write, True)
                return partial(notices.show_error, text, offer)
            opening = ("Open", partial(show_in_system, place)) if place else None
            show = notices.show_error if message else notices.show_info
            return partial(show, message or f"Saved {path}.", opening)

        notices.show_info(f"Writing {path}…")
        self.runner.compute(work, lambda tell: tell())

    def _show_folder(self) -> None:
        results = self._panel().results
        if results and (folder := results.store.folder):
            show_in_system(folder)
