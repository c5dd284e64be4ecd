"""The commands that copy and export the best formula of a regression."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QApplication

from engine.compiler.structs import Ints
from engine.problems.regression import Regression
from engine.problems.solutions import write_solution
from engine.support.files import replacing
from muga_gui.session.frame import Frame
from muga_gui.session.runner import Runner
from muga_gui.shell.saving import save_on_worker
from muga_gui.shell.window import Feature, Window

_KINDS = "Python, LaTeX and tables (*.py *.tex *.csv)"


class FormulaExports(Feature):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._copier, add = Runner(self), window.commands.add
        self._best: tuple[Regression, Ints] | None = None
        self._commands = [
            add(
                "Edit", "Copy the formula as P&ython", "Ctrl+Alt+Y", partial(self._copy, ".py"),
                icon="copy", tip="Copy the best formula as a Python function",
            ),
            add(
                "Edit", "Copy the f&ormula as LaTeX", "Ctrl+Alt+Z", partial(self._copy, ".tex"),
                icon="copy", tip="Copy the best formula as an equation",
            ),
            add(
                "File", "Export the for&mula…", "Ctrl+Alt+Q", self._export, icon="export", group=4,
                tip="Save the best formula as .py or .tex, or its predictions as .csv",
            ),
        ]  # fmt: skip
        self._enable(None)
        window.session.frame_changed.connect(self._enable)

    @Slot(object)
    def _enable(self, frame: Frame | None) -> None:
        self._best = None
        if frame and isinstance(problem := frame.setup.problem, Regression):
            best = frame.snapshot.answer
            self._best = None if best is None else (problem, best)
        for command in self._commands:
            command.setEnabled(self._best is not None)

    def _copy(self, suffix: str) -> None:
        if best := self._best:
            self._copier.compute(lambda _: _text(*best, suffix), QApplication.clipboard().setText)

    def _export(self) -> None:
        if self._best:
            write = partial(_write, *self._best)
            save_on_worker(self._window, "the formula", "formula.py", _KINDS, write)


def _text(problem: Regression, words: Ints, suffix: str) -> str:
    return f"${problem.latex(words)}$\n" if suffix == ".tex" else problem.python_module(words)


def _write(problem: Regression, words: Ints, path: Path) -> None:
    if path.suffix.lower() == ".csv":
        write_solution(path, problem, words)
        return
    with replacing(path) as draft:
        draft.write_text(_text(problem, words, path.suffix.lower()), "utf-8")
