"""A page's views together: the one to watch, and the others in a narrow column beside it."""

from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from muga_gui.discovery import import_modules_of
from muga_gui.session.frame import Frame
from muga_gui.workspaces.lessons.views.base import REGISTRY, Context, PageView
from muga_gui.workspaces.lessons.views.of_the_run import Plots

_WATCHED_SHARE = 70


class PageViews(QWidget):
    def __init__(self, context: Context) -> None:
        super().__init__()
        import_modules_of("muga_gui.workspaces.lessons.views")
        self._context = context
        self.shown: dict[str, PageView] = {}
        """The views by name, with the one to watch first."""
        self._grid = QGridLayout(self)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(8)
        self._arrange(context.page.views(answered=False))

    def reveal(self) -> None:
        self._arrange(self._context.page.views(answered=True))
        for view in self.shown.values():
            view.reveal()

    def show_frame(self, frame: Frame) -> None:
        for view in self.shown.values():
            view.show_frame(frame)

    def _arrange(self, names: list[str]) -> None:
        if names == list(self.shown):
            return
        for name, view in self.shown.items():
            self._grid.removeWidget(view)
            if name not in names:
                view.stop()
                view.hide()
                view.deleteLater()
        # Any other name is that of a statistic which the problem or a component adds.
        self.shown = {
            name: self.shown.get(name) or REGISTRY.get(name, Plots)(name, self._context)
            for name in names
        }
        others = len(names) - 1
        for place, view in enumerate(self.shown.values()):
            view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            view.set_largest(place == 0)
            cell = (place - 1, 1, 1, 1) if place else (0, 0, max(1, others), 1)
            self._grid.addWidget(view, *cell)
            view.show()
        for line in range(self._grid.rowCount()):
            self._grid.setRowStretch(line, int(line < max(1, others)))
        self._grid.setColumnStretch(0, _WATCHED_SHARE)
        self._grid.setColumnStretch(1, (100 - _WATCHED_SHARE) * (others > 0))
