"""Live plots of a run's statistics, with its compared run and its other branches."""

import html
import math
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal, Slot
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QGridLayout, QMenu, QSizePolicy, QToolButton, QToolTip, QWidget

from engine.compiler.structs import FloatMatrix, Floats
from muga_gui.plots.choices import PlotChoices
from muga_gui.plots.curves import line, round_up, row_near, visible
from muga_gui.plots.definitions import CHARTS, PlotDefinition, Source, definitions_for, sources_of
from muga_gui.plots.plot import Entry, Legend
from muga_gui.plots.statistic_plot import Drawing, StatisticPlot
from muga_gui.session.frame import Frame
from muga_gui.style import theme
from muga_gui.widgets.filling import set_shown
from muga_gui.widgets.images import leave_out_of_exports
from muga_gui.widgets.layout import column, fill, row
from muga_gui.widgets.pane import PaneButtons
from muga_gui.widgets.text import number, statistic_name

__all__ = ["CHARTS", "StatisticPlots"]

_BUCKETS = 250
_FEW_EXTINCTIONS = 12
_ASPECT = 2.6  # The plots are arranged so that each is as large as it can be at this shape.
_HINT = "Click to go there, scroll to zoom, double-click to see the whole run."


class StatisticPlots(QWidget):
    """These plots share their horizontal axis. It follows the run until the user zooms.

    Without `names`, the user chooses the plots from a bar above them.
    """

    generation_clicked = Signal(object)
    can_animate = True

    def __init__(self, names: Iterable[str] | None = None) -> None:
        super().__init__()
        self.plots: dict[str, StatisticPlot] = {}
        """The plots on show."""
        self.frame: Frame | None = None
        self.across = "generation"
        self.least_span = 20
        """The generations that the axis shows even before they have been run."""
        self.choices = PlotChoices(self) if names is None else None
        self._names = tuple(names or ())
        self._built: object = None
        self._arranged: object = None
        self._zoom: tuple[float, float] | None = None
        self._span, self._until, self._axis_width = (0.0, 0.0), math.inf, 0
        self.key, self._area = Legend(), QWidget()
        self._area.installEventFilter(self)
        self._grid = QGridLayout(self._area)
        self._grid.setContentsMargins(0, 0, 0, 0)
        self._grid.setSpacing(2)
        self.bar = row((self.key, 1), spacing=2)
        self._controls: list[QWidget] = []
        if self.choices:
            self._add_controls()
        fill(self, column(self.bar, (self._area, 1), spacing=2))
        usual = {name: CHARTS[name] for name in self._names if name in CHARTS}
        self._offer(self.choices.shown(None) if self.choices else usual)

    def _add_controls(self) -> None:
        self._chooser = chooser = QToolButton()
        chooser.setText("Choose plots")
        chooser.setToolTip("Choose the plots and their horizontal axis")
        chooser.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        chooser.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        chooser.setIcon(theme.icon("chart"))
        chooser.setMenu(menu := QMenu(self))
        menu.aboutToShow.connect(partial(self._list_choices, menu))
        self.buttons = PaneButtons(self, "All the plots")
        for control in (self.buttons, chooser):
            self.add_tool(control)

    def _list_choices(self, menu: QMenu) -> None:
        self._adopt_choices()
        assert self.choices
        self.choices.fill_menu(menu, self.frame)

    def _adopt_choices(self) -> None:
        """The window's choices can be found only once the plots are in the window."""
        if self.frame is None and self.choices:
            self.choices = self.window().findChild(PlotChoices) or self.choices
            self.choices.changed.connect(self._redraw, Qt.ConnectionType.UniqueConnection)

    def add_tool(self, control: QWidget) -> None:
        """Put a control in the bar, to the left of the others."""
        leave_out_of_exports(control)
        self._controls.append(control)
        self.bar.layout().insertWidget(1, control)  # type: ignore[union-attr]

    @property
    def export_lines(self) -> tuple[int, int]:
        return 48, max(28, 14 * len(self.plots))

    def twin(self, name: str | None = None) -> "StatisticPlots":
        """Copy all the plots, or one of them, for an animation."""
        twin = StatisticPlots(())
        twin._offer({n: plot.definition for n, plot in self.plots.items() if name in (None, n)})
        twin.frame, twin.across, twin._zoom = self.frame, self.across, self._zoom
        for key, plot in twin.plots.items():
            plot.theory, plot.theory_column = self.plots[key].theory, self.plots[key].theory_column
        return twin

    def show_until(self, generation: int) -> None:
        """Show the curves only up to a generation, on the axes of the whole run."""
        self._until = generation
        self._redraw()

    def show_frame(self, frame: Frame) -> None:
        self._adopt_choices()
        if self.frame and self.frame.run_number != frame.run_number:
            self._zoom, self._axis_width = None, 0
        self.frame, sources = frame, sources_of(frame)
        if self.choices:
            self._zoom = self._zoom if self.choices.across == self.across else None
            self.across = self.choices.across
            self._offer(self.choices.shown(frame))
        elif self._names:
            offered = {key.removeprefix("own "): it for key, it in definitions_for(frame).items()}
            # Several objectives have a hypervolume in place of the plots of one fitness.
            names = (name if name in offered else "hypervolume" for name in self._names)
            self._offer({name: offered[name] for name in names if name in offered})
        span = self._zoom or (0.0, self._end_of_axis(frame, sources.values()))
        tables = {s: visible(rows, *span, _BUCKETS, self.across) for s, rows in sources.items()}
        counts = [
            line(table, "extinctions") for s, table in tables.items() if s.full and table.size
        ]
        most = max((each[-1] - each[0] for each in counts), default=0)
        self._build(frame, tuple(sources), most > 0, most > _FEW_EXTINCTIONS)
        self._arrange()
        if span != self._span:
            self._span = span
            for plot in self.plots.values():
                plot.view.setXRange(*span, padding=0)
        is_past = frame.generation < frame.end and self._until == math.inf
        cursor = frame.snapshot.statistics[self.across] if is_past else None
        struck = {s: self._extinctions(table) for s, table in tables.items() if s.full}
        drawing = Drawing(tables, self.across, struck, most > _FEW_EXTINCTIONS, cursor, self._until)
        for plot in self.plots.values():
            plot.draw(drawing)
        self._align()

    def _end_of_axis(self, frame: Frame, histories: Iterable[tuple[FloatMatrix, ...]]) -> float:
        ends = [line(table, self.across)[-1] for each in histories for table in each if table.size]
        if self.across == "generation":
            return round_up(max(self.least_span, frame.end, *ends))
        return round_up(max(self.least_span * frame.setup.offspring, 1, *ends))

    def _extinctions(self, table: FloatMatrix) -> Floats:
        struck = (np.diff(line(table, "extinctions")) > 0) & (table[0, 1:] <= self._until)
        return np.asarray(line(table, self.across)[1:][struck])

    def _offer(self, definitions: Mapping[str, PlotDefinition]) -> None:
        if list(definitions) == list(self.plots):
            return
        dropped = [plot for name, plot in self.plots.items() if name not in definitions]
        self.plots = {
            name: self.plots.get(name) or self._new_plot(name, definition)
            for name, definition in definitions.items()
        }
        self._built, self._span, self._axis_width = None, (0.0, 0.0), 0
        self._arrange()
        for plot in dropped:  # This comes last, since hiding one that fills the workspace redraws.
            plot.hide()
            plot.deleteLater()

    def _new_plot(self, name: str, definition: PlotDefinition) -> StatisticPlot:
        plot = StatisticPlot(definition, partial(self.twin, name))
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHorizontalStretch(1)
        policy.setVerticalStretch(3 if name in ("fitness", "hypervolume") else 2)
        plot.setSizePolicy(policy)
        plot.state_changed.connect(self._redraw)
        plot.view.sigRangeChangedManually.connect(self._zoomed)
        plot.canvas.scene().sigMouseClicked.connect(self._clicked)
        plot.canvas.scene().sigMouseMoved.connect(self._hovered)
        return plot

    def _build(
        self, frame: Frame, sources: tuple[Source, ...], has_extinctions: bool, many: bool
    ) -> None:
        """Choose the curves and write the legends, if anything that decides them has changed."""
        states = [(plot.is_alone, plot.is_narrow) for plot in self.plots.values()]
        run = frame.setup.problem, frame.snapshot.optimum, frame.run_number
        outline = sources, run, has_extinctions, many, states, theme.colours, theme.line_scale
        if outline == self._built:
            return
        self._built = outline
        key: list[Entry] = [
            (source.label or frame.branch, source.colour, False)
            for source in sources
            if len(sources) > 1
        ]
        if has_extinctions:
            colours = theme.colours
            key.append(("extinction", colours.muted if frame.compared else colours.extinction, "|"))
        # Runs such as "mutation rate 0.1" and "mutation rate 0.2" share their first words.
        starts = {view.label.rpartition(" ")[0] for view in frame.views}
        shared = starts.pop() if frame.compared and len(starts) == 1 else ""
        self.key.show_entries(
            shared, [(name.removeprefix(shared).strip(), ink, style) for name, ink, style in key]
        )
        if self.choices:
            is_crowded = bool(key) and any(is_narrow for _, is_narrow in states)
            self._chooser.setText("Plots" if is_crowded else "Choose plots")
        set_shown(self.bar, bool(key or self.choices))
        for plot in self.plots.values():
            plot.build(sources, frame, many)
            plot.set_legend(key * plot.is_alone + plot.legend)

    def _arrange(self) -> None:
        """Stack the plots, or put them side by side. Only the lowest ones label their axis."""
        plots, room = list(self.plots.values()), self._area.size()
        columns = max(
            range(1, len(plots) + 1),
            key=lambda n: min(room.width() / n / _ASPECT, room.height() / -(-len(plots) // n)),
            default=1,
        )
        alone = [plot.is_alone for plot in plots]
        arrangement = plots, columns, alone, self.across
        if arrangement == self._arranged:
            return
        self._arranged = arrangement
        for place, plot in enumerate(plots):
            if not any(alone):  # Moving a plot would undo the size that its export gave it.
                self._grid.addWidget(plot, *divmod(place, columns))
            is_lowest = plot.is_alone or place + columns >= len(plots)
            plot.label_across(self.across * is_lowest)

    def _align(self) -> None:
        """Give every vertical axis the same width, which only grows, so that they hold still."""
        axes = [plot.axes["left"] for plot in self.plots.values()]
        self._axis_width = max([self._axis_width, *(axis.needed_width for axis in axes)])
        for axis in axes:
            if axis.fixedWidth != self._axis_width:
                axis.setWidth(self._axis_width)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._arrange()
        return False

    def show_fewer(self, fewer: bool) -> None:
        """Leave out the bar's controls, as in a presentation."""
        for control in self._controls:
            control.setHidden(fewer)

    def reset_zoom(self) -> None:
        self._zoom = None
        self._redraw()

    def restyle(self) -> None:
        if self.choices:
            self._chooser.setIcon(theme.icon("chart"))
        for plot in self.plots.values():  # Their new font decides the width of the axes.
            plot.restyle()
        self._built, self._arranged, self._axis_width = None, None, 0
        self._redraw()

    @Slot()
    def _redraw(self) -> None:
        if self.frame:
            self.show_frame(self.frame)

    def _rows_near(self, place: float) -> dict[Source, Floats]:
        assert self.frame
        rows = {s: row_near(h, place, self.across) for s, h in sources_of(self.frame).items()}
        return {source: found for source, found in rows.items() if found is not None}

    def read_out(self, plot: StatisticPlot, place: float) -> str:
        """The values of a plot's curves near a place on the horizontal axis, as rich text."""
        rows = self._rows_near(place)
        lines = [
            f"<b>generation {number(own[0])}</b>, {number(own[1])} evaluations"
            for own in list(rows.values())[:1]
        ]
        for source, name in plot.curves:
            if source in rows:
                is_usual = plot.definition.kind not in ("gap", "own", "front")
                measure = statistic_name(name) if is_usual else plot.title.lower()
                label = html.escape(f"{source.label} {measure}")
                value = number(plot.values(source, name, rows[source][:, np.newaxis])[0])
                lines.append(f"<b style='color:{source.colour}'>━</b> {label}: {value}")
        whole = "<br>".join(f"<nobr>{each}</nobr>" for each in lines)
        return (
            f"{whole}<p style='color:{theme.colours.muted}'>{_HINT}</p>" if self.choices else whole
        )

    def _under_mouse(self, position: QPointF) -> tuple[StatisticPlot, float] | None:
        for plot in self.plots.values():
            inside = plot.view.sceneBoundingRect().contains(position)
            if inside and plot.canvas.scene() is self.sender() and self.frame:
                return plot, plot.view.mapSceneToView(position).x()
        return None

    @Slot(object)
    def _zoomed(self, _axes: object) -> None:
        view: Any = self.sender()
        low, high = view.viewRange()[0]
        self._zoom = low, high
        self._redraw()

    @Slot(object)
    def _clicked(self, event: Any) -> None:
        found = self._under_mouse(event.scenePos())
        if event.double():
            self.reset_zoom()
        elif found and event.button() == Qt.MouseButton.LeftButton:
            place = found[1]
            if self.across != "generation":
                place = next((own[0] for own in self._rows_near(place).values()), 0)
            self.generation_clicked.emit(round(place))

    @Slot(object)
    def _hovered(self, position: QPointF) -> None:
        if found := self._under_mouse(position):
            QToolTip.showText(QCursor.pos(), self.read_out(*found), found[0].canvas)
        else:
            QToolTip.hideText()
