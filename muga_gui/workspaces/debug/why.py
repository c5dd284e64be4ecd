"""Why is this here? The selected row's ancestors, and the birth of any of them."""

from collections import Counter

from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Slot
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QListWidget, QWidget

from engine.debugging.ancestry import Ancestry, ancestry
from engine.debugging.births import Birth, Births
from engine.debugging.breeding import Cause
from engine.playback.event import Event
from engine.playback.events.breeding import Sampled
from engine.playback.events.crossover import Mating
from engine.playback.events.extinction import Newcomer
from engine.playback.events.mutation import Mutation
from engine.support.wording import listing
from muga_gui.plugins.lines_button import LinesButton
from muga_gui.session.frame import Frame
from muga_gui.shell.window import Window
from muga_gui.views.event_view import EventView
from muga_gui.views.population_table import PopulationTable
from muga_gui.views.replay_task import ReplayTask
from muga_gui.widgets.layout import Button, Split, fill, label
from muga_gui.widgets.live_label import LiveLabel
from muga_gui.widgets.text import counted
from muga_gui.widgets.titled import pane
from muga_gui.workspaces.debug.ancestry_view import AncestryView

FIRST_BIRTHS, MOST_BIRTHS = 30, 1920
_KEY = "A colour for each supplying ancestor. Yellow: made by an operator. Grey: not passed on."

_WITHOUT_EVENTS: dict[tuple[Cause, ...], str] = {
    (Cause.FOUNDER,): "It has been in the population since the run began, and has no parents.",
    (Cause.EDIT,): "It was put in the population by hand, and has no parents.",
    (Cause.EXTINCTION,): "It came in after an extinction made by hand, and has no parents.",
    (Cause.UNKNOWN,): "It was here by this generation. The steps before cannot be replayed.",
}


def shares_of(tree: Ancestry) -> str:
    """How many genes each cause supplied."""
    origins = tree.origin_of_gene[tree.ancestors[0].supplies]
    counts = Counter(tree.origins[place].cause for place in origins.tolist())
    named = {Cause.EARLIER: "further back", Cause.FOUNDER: "founders"}
    parts = (f"{genes:,} from {named.get(cause, cause)}" for cause, genes in counts.most_common())
    return f"{tree.encoding.trait_noun.capitalize()}s: {', '.join(parts)}"


def _changes_genes(event: Event) -> bool:
    is_crossed = isinstance(event, Mating) and event.crossed
    return is_crossed or isinstance(event, Mutation | Newcomer | Sampled)


def _listed(event: Event) -> str:
    """An event's title, preceded by its kind unless the title already shows that."""
    stem = event.kind.removesuffix("ion")
    if stem in event.title.lower() or event.title.startswith(event.phase.name):
        return event.title
    return f"{event.kind.capitalize()}: {event.title}"


class WhyPanel(QWidget):
    def __init__(self, window: Window, table: PopulationTable) -> None:
        super().__init__()
        self._window, self._session = window, window.session
        self.birth: Birth | None = None
        self._subject, self._births = (0, 0), FIRST_BIRTHS
        self._run: object = None
        """What identifies the run and the branch that the ancestry belongs to."""
        self._paused_at: object = None
        self._visiting: int | None = None
        """The generation reached by the Go there button. The panel keeps its ancestry there."""
        self._wanted: tuple[int, int] | None = None
        self._settled = QTimer(self, interval=150, singleShot=True)
        self._settled.timeout.connect(self._ask_about_selection)
        self.replay = ReplayTask(window.session)
        self.table = table
        self.table.selectionModel().selectionChanged.connect(self._settled.start)
        self.table.clicked.connect(self._settled.start)
        self.ancestors = AncestryView()
        self.ancestors.currentRowChanged.connect(self._choose_ancestor)
        self.ancestors.itemDoubleClicked.connect(self.visit)
        self.events = QListWidget()
        self.events.setAccessibleName("Events of the birth")
        self.events.setToolTip("What made this genotype, in order")
        self.events.setWordWrap(True)
        self.events.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.events.currentRowChanged.connect(self._show_event)
        self.event_view, self.lines = EventView(), LinesButton(window)
        self.summary, self.story = LiveLabel("Ancestry"), LiveLabel("Birth")
        self.replay.stopped.connect(self._show_stop)
        self._lay_out()

    def _lay_out(self) -> None:
        self._further = Button("Further back", self.go_further, "Follow twice as many births")
        self._visit = Button("Go there", self.visit, "Show the generation of this birth")
        self._step = Button("Step through", self.step_through, "Open this event in its generation")
        graph = pane(
            "Ancestry",
            self.ancestors,
            ((self.summary, 1), self.replay, self._further),
            (self.ancestors, 1),
            label(_KEY, "muted", wrap=True),
        )
        birth = pane(
            "Birth",
            self.event_view,
            ((self.story, 1), self.lines, self._visit, self._step),
            (Split("debug-birth", (self.events, 31), (self.event_view, 69)), 1),
        )
        fill(self, Split("debug-ancestry", (graph, 50), (birth, 50), vertical=True))
        self._show_birth(None)

    def show_frame(self, frame: Frame) -> None:
        run = frame.run_number, frame.branch, frame.edits
        if run != self._run or (frame.running and self._paused_at):
            self._run, self._paused_at, self._visiting = run, None, None
            self._clear(frame)
        paused_at = None if frame.running else (run, frame.generation)
        if paused_at != self._paused_at:
            self._paused_at = paused_at
            if frame.generation != self._visiting:
                self._settled.start()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.replay.busy and not event.spontaneous():
            self.replay.cancel()
            self._paused_at = self._visiting = None

    def explain(self, generation: int, row: int) -> None:
        """Select a row, as soon as its generation is shown."""
        self._wanted = generation, row
        self._settled.start()

    def go_further(self) -> None:
        if self._further.isEnabled():
            self._ask(min(2 * self._births, MOST_BIRTHS))

    @Slot()
    def visit(self) -> None:
        if self.birth:
            self._visiting = self.birth.moment.generation
            self._session.seek(self._visiting)

    def step_through(self) -> None:
        if self.birth and self.birth.events:
            index = self.birth.events[max(0, self.events.currentRow())].index
            place = self.birth.moment.generation, index, self.birth.island
            self._window.open_workspace("step_through", place)

    def _clear(self, frame: Frame) -> None:
        self.replay.cancel()
        self.ancestors.show_ancestry(None)
        self.summary.set_text("Pause the run, then select a row." if frame.running else "")
        self._further.setEnabled(False)
        self._show_birth(None)

    @Slot()
    def _ask_about_selection(self) -> None:
        frame = self._session.frame
        if frame is None or frame.running or not self.isVisible():
            return
        if self._wanted and not self._session.idle:
            self._settled.start()
            return
        if self._wanted and self._wanted[0] == frame.generation:
            self.table.selectRow(self.table.population.order.tolist().index(self._wanted[1]))
        elif not self.table.selected_rows():
            self.table.selectRow(0)
        self._settled.stop()
        self._wanted = self._visiting = None
        self._subject = frame.generation, self.table.selected_rows()[0]
        self._clear(frame)
        self._ask(FIRST_BIRTHS)

    def _ask(self, births: int) -> None:
        subject = self._subject
        self.summary.set_text("Replaying…")

        def show(tree: Ancestry) -> None:
            self._births = births
            self.ancestors.show_ancestry(tree)
            self.ancestors.setCurrentRow(0)
            self._further.setEnabled(not tree.is_complete and births < MOST_BIRTHS)

        self.replay.ask(lambda past, progress: ancestry(past, *subject, births, progress), show)

    @Slot(str)
    def _show_stop(self, reason: str) -> None:
        self.summary.set_text("")
        self.event_view.show_text(reason)

    @Slot(int)
    def _choose_ancestor(self, line: int) -> None:
        tree = self.ancestors.ancestry
        if tree is None or line < 0:
            return
        self.replay.cancel()
        self.summary.set_text(shares_of(tree))
        ancestor = tree.ancestors[line]
        self._show_birth(tree.birth if line == 0 else Birth(ancestor.born, ancestor.causes))
        if line > 0:
            self.replay.ask(
                lambda past, _: Births(past).explain(ancestor.genes, ancestor.born),
                self._show_birth,
            )

    def _show_birth(self, birth: Birth | None) -> None:
        self.birth, events = birth, birth.events if birth else ()
        with QSignalBlocker(self.events):
            self.lines.show_event(None)
            self.events.clear()
            self.events.addItems([_listed(event) for event in events])
        self.event_view.show_text(_WITHOUT_EVENTS.get(birth.causes[:1], "") if birth else "")
        changing = [n for n, event in enumerate(events) if _changes_genes(event)]
        self.events.setCurrentRow(changing[0] if changing else 0)
        self._visit.setEnabled(birth is not None)
        self._step.setEnabled(bool(events))
        self.story.set_text(self._birth_text(birth) if birth else "")

    def _birth_text(self, birth: Birth) -> str:
        generation, age = birth.moment.generation, self._subject[0] - birth.moment.generation
        text = f"In generation {generation:,}"
        if birth.island:
            text += f", on island {birth.island}"
        if birth.causes:
            text += f", from {listing(birth.causes)}"
        if birth.causes == (Cause.EDIT,) and birth.edit:
            text += f" ({birth.edit})"
        return f"{text}, {counted(age, 'generation')} ago" if age > 0 else text

    @Slot(int)
    def _show_event(self, line: int) -> None:
        if self.birth and 0 <= line < len(self.birth.events):
            self.event_view.show_event(self.birth.events[line])
            self.lines.show_event(self.birth.events[line])
