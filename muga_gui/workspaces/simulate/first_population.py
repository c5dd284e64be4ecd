"""The dialog in which the first population is typed or pasted."""

import re
from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QPlainTextEdit, QWidget
from shiboken6 import isValid

from engine.core.encoding import Encoding
from engine.setups.setup import Setup
from engine.support.errors import InputError
from engine.support.limits import MAX_ROWS
from muga_gui.session.runner import Runner
from muga_gui.style import theme
from muga_gui.widgets.dialogs import Dialog
from muga_gui.widgets.layout import column, fill, label

_COPIES = re.compile(r"(\d{1,12})\s*[x×*]\s*(?=\S)", re.IGNORECASE)
_MOST_CHARACTERS_SHOWN = 200_000  # Laying out more text would hold up the window.

Submit = Callable[[dict[str, Any], Callable[[Any], object], Callable[[Any], object]], object]


def read_genotypes(text: str, encoding: Encoding) -> list[str]:
    """Read one genotype from each line. A line such as "3 x 0110" gives that many copies."""
    found: list[str] = []
    for number, whole in enumerate(text.splitlines(), 1):
        if not (line := whole.strip().rstrip(",;").strip("\"' ")):
            continue
        repeated = _COPIES.match(line)
        copies, genotype = (int(repeated[1]), line[repeated.end() :]) if repeated else (1, line)
        try:
            written = encoding.text(encoding.parse(genotype))
        except InputError as error:
            raise InputError(f"Line {number:,}: {error}") from None
        if len(found) + copies > MAX_ROWS:
            raise InputError(f"Line {number:,}: there can be at most {MAX_ROWS:,} individuals.")
        found += [written] * copies
    return found


def first_population(text: str, setup: Setup, is_whole: bool) -> dict[str, Any]:
    """The changes that make a setup start from the typed genotypes."""
    genotypes = read_genotypes(text, setup.problem.encoding)
    rows = len(set(genotypes)) if setup["population.kind"] == "multiset" else len(genotypes)
    changes: dict[str, Any] = {"population.first": genotypes or None}
    if rows > setup["population.size"] or (is_whole and rows):
        changes["population.size"] = rows
    return changes


class FirstPopulationDialog(Dialog):
    def __init__(self, parent: QWidget, setup: Setup, example: str, submit: Submit) -> None:
        super().__init__(parent, "The first population")
        self._setup, self._submit, self._reader = setup, submit, Runner(self)
        self.text = QPlainTextEdit(tabChangesFocus=True)
        self.text.setLineWrapMode(QPlainTextEdit.LineWrapMode.NoWrap)
        self.text.setFont(theme.monospace())
        self.text.setAccessibleName("Genotypes")
        self.text.setPlaceholderText(f"{example[:200]}\n3 x {example[:200]}")
        self.whole = QCheckBox("Use only these, and set the population's size to match")
        self.whole.setToolTip("Otherwise random individuals fill the rest of the population")
        self.error = label(role="error", wrap=True)
        given = "\n".join(setup["population.first"] or ())
        if len(given) <= _MOST_CHARACTERS_SHOWN:
            self.text.setPlainText(given)
        else:
            self.error.setText(
                "The present first population is too large to show. Yours replaces it."
            )
        self.whole.setChecked(not given or len(set(given.split("\n"))) >= setup["population.size"])
        choice = QDialogButtonBox.StandardButton
        buttons = QDialogButtonBox(choice.Ok | choice.Cancel)
        self.start = buttons.button(choice.Ok)
        self.start.setText("Start from these")
        buttons.accepted.connect(self._read)
        buttons.rejected.connect(self.reject)
        self._reader.failed.connect(self._refuse)
        self.finished.connect(self._reader.close)
        self.finished.connect(self.deleteLater)
        advice = (
            f"Type or paste one genotype of {setup.problem.encoding.length:,} genes on each line. "
            "Begin a line with “3 x” for three copies. Leave the box empty for a random start."
        )
        parts = label(advice, wrap=True), (self.text, 1), self.whole, self.error, buttons
        fill(self, column(*parts, spacing=8), margin=12)
        self.resize(
            70 * self.fontMetrics().horizontalAdvance("0"), 26 * self.fontMetrics().height()
        )

    def _read(self) -> None:
        text, setup, is_whole = self.text.toPlainText(), self._setup, self.whole.isChecked()
        self._reader.compute(
            lambda _: first_population(text, setup, is_whole),
            lambda changes: self._submit(changes, self._close, self._refuse),
        )

    def _close(self, _result: object) -> None:
        if isValid(self):
            self.accept()

    def _refuse(self, error: BaseException) -> None:
        if isValid(self):  # The user may have closed it while the run was prepared.
            self.error.setText(str(error))
