"""The user's choice of plots and of their horizontal axis, which is kept between launches."""

from functools import partial

from PySide6.QtCore import QObject, QSettings, Signal
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu

from muga_gui.plots.definitions import PlotDefinition, definitions_for
from muga_gui.session.frame import Frame

_FIRST_PLOTS = ("fitness", "hypervolume", "igd", "diversity", "size.mean")
_AXES = {
    "generation": ("Against generations", "The horizontal axis counts generations"),
    "evaluations": (
        "Against evaluations",
        "The horizontal axis counts evaluations, which is fairer when generations differ in cost",
    ),
}


class PlotChoices(QObject):
    changed = Signal()

    def __init__(self, parent: QObject, settings: QSettings | None = None) -> None:
        """Without `settings` nothing is remembered."""
        super().__init__(parent)
        self._settings = settings
        stored = settings.value("plots") if settings else None
        self._chosen: dict[str, object] = stored if isinstance(stored, dict) else {}

    @property
    def across(self) -> str:
        """The statistic on the horizontal axis."""
        return "evaluations" if self._chosen.get("across") == "evaluations" else "generation"

    def choose(self, name: str, value: bool | str) -> None:
        """Show or hide the plot of that name, or set "across"."""
        self._chosen[name] = value
        if self._settings:
            self._settings.setValue("plots", self._chosen)
        self.changed.emit()

    def shown(self, frame: Frame | None) -> dict[str, PlotDefinition]:
        """Return the chosen plots that this run can have. There is always at least one."""
        offered = definitions_for(frame)
        return {
            name: definition
            for name, definition in offered.items()
            if self._chosen.get(name, name in _FIRST_PLOTS or definition.kind == "own")
            and not self._obstacle(name, frame)
        } or dict([*offered.items()][:1])

    def _obstacle(self, name: str, frame: Frame | None) -> str:
        if name == "gap" and frame and frame.snapshot.optimum is None:
            return "the optimum is not known"
        return "already the horizontal axis" if name == self.across else ""

    def fill_menu(self, menu: QMenu, frame: Frame | None) -> None:
        menu.clear()
        menu.setToolTipsVisible(True)
        shown = self.shown(frame)
        for name, definition in definitions_for(frame).items():
            obstacle = self._obstacle(name, frame)
            entry = menu.addAction(definition.title + f" ({obstacle})" * bool(obstacle))
            entry.setToolTip(definition.tip)
            entry.setCheckable(True)
            entry.setChecked(name in shown)
            entry.setEnabled(not obstacle and list(shown) != [name])
            entry.toggled.connect(partial(self.choose, name))
        menu.addSeparator()
        axes = menu.findChild(QActionGroup) or QActionGroup(menu)
        for name, (text, tip) in _AXES.items():
            entry = axes.addAction(menu.addAction(text, partial(self.choose, "across", name)))
            entry.setToolTip(tip)
            entry.setCheckable(True)
            entry.setChecked(name == self.across)
