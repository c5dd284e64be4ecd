"""The menu that chooses the plots of Simulate."""

from PySide6.QtWidgets import QMenu

from muga_gui.plots.choices import PlotChoices
from muga_gui.shell.window import Feature, Window


class PlotMenu(Feature):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.choices = PlotChoices(window, window.settings)
        self.menu = menu = QMenu("Plots", window)
        menu.aboutToShow.connect(lambda: self.choices.fill_menu(menu, self._session.frame))
        window.commands.place("View", menu.menuAction())
