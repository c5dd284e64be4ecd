"""The Help menu."""

from functools import partial

from PySide6.QtWidgets import QMessageBox

import engine
import resources
from muga_gui.shell.tabs import TABS
from muga_gui.shell.window import Feature, Window
from muga_gui.widgets.manual import CONTENTS, Manual

_ABOUT = f"""<h3>MuGA {engine.__version__}</h3>
<p>A simulator for genetic algorithms whose populations are multisets.</p>
<p>It implements two papers:</p>
<p>António Manso and Luís Correia,
<i>Genetic Algorithms using Populations based on Multisets</i>.</p>
<p>Nadika Bandara and Liew Jia Hui,
<i>Performance Analysis of Using Mass Extinction Events in Genetic Algorithms</i>.</p>
<p>It takes its name from Manso and Correia's Java simulator, and shares no code with it.
It is built on Qt for Python (LGPL), pyqtgraph, NumPy, SciPy and Numba.</p>"""


class Help(Feature):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        # A dialog takes the style of its parent, and the window itself has none.
        about = partial(QMessageBox.about, window.menuBar(), "About MuGA", _ABOUT)
        add = partial(window.commands.add, "Help")
        add("&Help for this workspace", "F1", self._show_page, icon="help")
        add("&Contents of the manual", "Ctrl+Shift+H", partial(self._show_page, CONTENTS))
        add("&User guide", "Shift+F1", partial(self._show_page, "user-guide.md"))
        add("&Glossary", "Alt+Shift+F1", partial(self._show_page, "glossary.md"))
        add("Start &lesson 1", "Ctrl+F1", self._start_lessons)
        add("&About MuGA", "Ctrl+Shift+F1", about, group=9)

    def _show_page(self, page: str = "") -> None:
        manual = self._window.findChild(Manual) or Manual(self._window)
        manual.show_page(page or TABS[self._window.workspace_name].help_page)

    def _start_lessons(self) -> None:
        self._window.open_workspace("lessons", next(iter(resources.catalogue("lessons"))))
