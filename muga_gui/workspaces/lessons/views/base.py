"""The base class of a page's views, and the registry that finds one by its name."""

from dataclasses import dataclass
from typing import ClassVar

from PySide6.QtWidgets import QWidget

from engine.teaching.lessons.lesson import Page
from engine.teaching.lessons.measuring import Measured
from engine.teaching.lessons.playing import Opening
from muga_gui.session.frame import Frame
from muga_gui.session.session import Session

REGISTRY: dict[str, type["PageView"]] = {}


@dataclass(frozen=True)
class Context:
    page: Page
    opening: Opening
    session: Session


class PageView(QWidget):
    names: ClassVar[tuple[str, ...]] = ()
    """The names in a page's `show` that this class answers to."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        REGISTRY.update(dict.fromkeys(vars(cls).get("names", ()), cls))

    def __init__(self, name: str, context: Context) -> None:
        super().__init__()
        self.name, self.page, self.opening = name, context.page, context.opening
        self.session = context.session
        self.is_revealed = not self.page.question
        """Whether it may show what would answer the page's question."""

    def show_frame(self, frame: Frame) -> None:
        """Follow the run. A view of one event or of one study does not."""

    def reveal(self) -> None:
        """The page has been answered, or run without an answer."""
        self.is_revealed = True

    def set_largest(self, on: bool) -> None:
        """The view is now the one to watch, or one in the narrow column beside that."""

    def show_progress(self, share: float) -> None:
        """Show how far the page's bench or study has come."""

    def show_measured(self, measured: Measured) -> None:
        """Show what the page's bench or study has found."""

    def stop(self) -> None:
        """Cancel any work on other threads, because the view is about to be deleted."""

    def move_by(self, steps: int) -> None:
        """Go on or back, in a view that shows one step at a time."""
