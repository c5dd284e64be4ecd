"""The Start workspace."""

from collections.abc import Callable
from functools import partial
from html import escape
from itertools import groupby
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QApplication, QCheckBox, QLabel, QWidget

import resources
from engine.setups.presets import Preset, described_presets
from muga_gui.shell.recent import recent_files
from muga_gui.shell.window import Window, Workspace
from muga_gui.style import theme
from muga_gui.widgets.layout import Button, card, column, fill, label, row, scrolled
from muga_gui.widgets.prose import Prose
from muga_gui.widgets.text import tooltip
from muga_gui.workspaces.start.cards import Card, CardGrid

SHOWN_AT_LAUNCH = "start-page"
_WHAT_IT_IS = (
    "A genetic algorithm solves a problem by breeding a population of candidate solutions. "
    "MuGA lets you watch that happen."
)
_RECENT_FILES = 4


class Links(QLabel):
    """A list of texts, each of which opens something with one click."""

    def __init__(self, name: str, follow: Callable[[str], object]) -> None:
        super().__init__(wordWrap=True, textFormat=Qt.TextFormat.RichText)
        flags = Qt.TextInteractionFlag
        self.setTextInteractionFlags(flags.LinksAccessibleByMouse | flags.LinksAccessibleByKeyboard)
        self.setAccessibleName(name)
        self.setMinimumWidth(1)
        self.entries: list[tuple[str, str]] = []
        self.linkActivated.connect(lambda place: follow(self.entries[int(place)][0]))
        self.linkHovered.connect(self._show_path)

    def offer(self, entries: dict[str, str]) -> None:
        """The keys are what is opened, and the values what is shown."""
        self.entries = list(entries.items())
        self.restyle()

    def restyle(self) -> None:
        style = f"color: {theme.colours.accent}; text-decoration: none"
        self.setText("".join(
            f'<p style="margin: 5px 2px"><a href="{place}" style="{style}">{escape(text)}</a></p>'
            for place, (_, text) in enumerate(self.entries)
        ))  # fmt: skip

    def _show_path(self, place: str) -> None:
        target = self.entries[int(place)][0] if place else ""
        self.setToolTip(tooltip(target) if Path(target).is_absolute() else "")


class Start(Workspace):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self.cards = {name: Card(preset) for name, preset in described_presets().items()}
        parts: list[QWidget] = []
        for topic, cards in groupby(self.cards.values(), lambda each: each.preset.topic):
            parts.append(column(label(topic, "lead"), CardGrid(list(cards))))
        for each in self.cards.values():
            each.clicked.connect(partial(self._run, each.preset))
        self._gallery = scrolled(column(*parts, None, margin=2, spacing=14))
        self._side = self._side_panel()
        fill(self, row(self._side, (self._gallery, 1), spacing=12))
        self.restyle()

    def _side_panel(self) -> QWidget:
        window = self.main_window
        about = Prose("About MuGA", muted=True)
        about.set_text(_WHAT_IT_IS)
        self.lessons = Links("Lessons", partial(window.open_workspace, "lessons"))
        self.lessons.offer(resources.catalogue("lessons"))
        self.recent = Links("Recent files", lambda path: window.open_path(Path(path)))
        self._recent_part = column(label("RECENT FILES", "section"), self.recent, spacing=2)
        self.at_launch = QCheckBox("Show this page when MuGA starts")
        self.at_launch.setToolTip("Without it, MuGA opens in Simulate")
        self.at_launch.setChecked(bool(window.settings.value(SHOWN_AT_LAUNCH, True, bool)))
        self.at_launch.toggled.connect(partial(window.settings.setValue, SHOWN_AT_LAUNCH))
        own = (
            Button(
                "Open a file…",
                window.commands["Open"].trigger,
                "Open items, cities, a graph, a setup or a saved run, or drop a file here",
                "open",
            ),
            Button(
                "Type a formula",
                self._type_formula,
                "Minimise or maximise a formula of your own",
                "formula",
            ),
            Button(
                "Write it in Python…",
                window.commands["New plug-in"].trigger,
                "Start from a working example of a problem or an operator",
                "code",
            ),
        )
        for button in own:
            button.setProperty("left", True)
        sheet = column(
            label("MuGA", "title"),
            about,
            column(label("OPEN YOUR OWN PROBLEM", "section"), *own, spacing=4),
            self._recent_part,
            column(label("LESSONS", "section"), self.lessons, spacing=2),
            None,
            margin=8,
        )
        return card((scrolled(sheet), 1), column(self.at_launch, margin=8), margin=3, spacing=0)

    def restyle(self) -> None:
        self._side.setFixedWidth(39 * self.fontMetrics().horizontalAdvance("0"))

    def present(self, on: bool) -> None:
        self._side.setHidden(on)

    def turn_page(self, step: int) -> None:
        """Move from card to card. Enter then runs the one that is lit."""
        cards = list(self.cards.values())
        focused = QApplication.focusWidget()
        place = cards.index(focused) + step if isinstance(focused, Card) else 0
        card = cards[min(max(place, 0), len(cards) - 1)]
        card.setFocus()
        self._gallery.ensureWidgetVisible(card)

    def showEvent(self, event: QShowEvent) -> None:
        paths = recent_files(self.main_window.settings)[:_RECENT_FILES]
        self.recent.offer({path: Path(path).name for path in paths})
        self._recent_part.setVisible(bool(paths))

    def _run(self, preset: Preset) -> None:
        """A preset that is meant to be followed by hand waits at its first event."""
        is_simulated = preset.opens_in == "simulate"

        def begin(_: object) -> None:
            self.session.set_speed(preset.speed)
            if not is_simulated:
                self.main_window.open_workspace(preset.opens_in, preset.schema or None)
            if preset.opens_in != "step_through":
                self.session.run()

        if self.session.load(preset.name, done=begin) and is_simulated:
            self.main_window.open_workspace("simulate")

    def _type_formula(self) -> None:
        def show(_: object) -> None:
            self.main_window.open_workspace("simulate", "problem")

        self.session.load({"problem": {"name": "formula"}}, done=show)
