"""The commands that strike one island with an extinction."""

from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from muga_gui.session.frame import Frame
from muga_gui.session.session import STRIKE_ISLAND
from muga_gui.shell.window import Feature, Window


class IslandCommands(Feature):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        # The picture of the islands triggers this, with an island's number as its data.
        strike = QAction(window)
        strike.setObjectName(STRIKE_ISLAND)
        strike.triggered.connect(lambda: window.session.extinguish(strike.data()))
        self.menu = QMenu(STRIKE_ISLAND, window)
        self._count = 0
        window.commands.place("Run", self.menu.menuAction(), 5)
        self.menu.menuAction().setVisible(False)
        window.session.frame_changed.connect(self._list_islands)

    def _list_islands(self, frame: Frame) -> None:
        if frame.setup.islands != self._count:
            self._count = count = frame.setup.islands
            self.menu.menuAction().setVisible(count > 1)
            self.menu.clear()
            for island in range(1, count + 1) if count > 1 else ():
                self.menu.addAction(f"Island {island}", partial(self._session.extinguish, island))
