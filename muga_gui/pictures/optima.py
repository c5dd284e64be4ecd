"""The distinct optima that a run has met, beside the problem's own picture of the chosen one."""

from dataclasses import replace

import numpy as np
from PySide6.QtCore import Slot

from engine.compiler.structs import Ints
from engine.core.problem import Problem
from engine.simulation.optima import Optima
from engine.simulation.snapshot import Snapshot
from muga_gui.pictures.base import Picture, kinds_for
from muga_gui.session.runner import Runner
from muga_gui.shell.crashes import report
from muga_gui.views.population_model import TableRows
from muga_gui.views.population_table import PopulationTable
from muga_gui.widgets.layout import column, fill, row
from muga_gui.widgets.live_label import LiveLabel
from muga_gui.widgets.prose import Prose

_RANKS_OF_ONE_SOLUTION = range(-1, 2)  # pictures of other ranks show the whole population


class OptimaView(Picture):
    """The list is made on a thread, since its kernels may not have been compiled yet."""

    title = "Optima"
    rank = 10
    can_animate = False

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.heading = Prose("The optima met", lines=2, muted=True)
        self.reading = LiveLabel("The chosen optimum", muted=True)
        self.table = PopulationTable("Optima")
        self.table.favours_genes = True
        self.table.setToolTip("An optimum's copies are the times that it was found.")
        self.table.selectionModel().selectionChanged.connect(self._choose)
        self.picture: Picture | None = None
        self._listed: Snapshot | None = None
        self._chosen: Ints | None = None
        self._runner = Runner(self)
        self._runner.busy_changed.connect(self._list_again)
        self._runner.failed.connect(lambda error: report(error, self))
        self._asked: Snapshot | None = None
        self._body = row((column((self.table, 1), self.reading, spacing=1), 1))
        export = self.command_button("Export…", "Export the optima", "export")
        fill(self, column(row((self.heading, 1), export), (self._body, 1), spacing=2), margin=4)

    @classmethod
    def suits(cls, problem: Problem) -> bool:
        return problem.objectives is None and not problem.noisy

    @property
    def is_ready(self) -> bool:
        return not self._runner.busy and (self.picture is None or self.picture.is_ready)

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        if self.is_copy:
            self._show(snapshot, snapshot.optima)
        else:
            self._list_again()

    @Slot()
    def _list_again(self) -> None:
        if (snapshot := self.snapshot) and snapshot is not self._asked and not self._runner.busy:
            self._asked = snapshot
            self._runner.compute(lambda _: snapshot.optima, lambda got: self._show(snapshot, got))

    def _show(self, snapshot: Snapshot, optima: Optima) -> None:
        self._listed = snapshot
        self.heading.set_text(optima.text)
        self.table.show_rows(TableRows.of_solutions(snapshot, optima.rows))
        self._show_chosen()

    @Slot()
    def _choose(self) -> None:
        if (rows := self.table.population.rows) and (selected := self.table.selected_rows()):
            self._chosen = rows.genes[selected[0]]
            self._show_chosen()

    def _show_chosen(self) -> None:
        """The choice follows its genotype as the list grows. Without one, the best is shown."""
        if not self._listed or not len(rows := self._listed.optima.rows):
            self.reading.set_text("")
            return
        place = 0
        if self._chosen is not None:
            place = int(self.problem.encoding.distances(rows.genes, self._chosen).argmin())
            line = int(np.flatnonzero(self.table.population.order == place)[0])
            if self.table.selected_rows()[:1] != [place]:
                self.table.selectRow(line)
        words, encoding = rows.genes[place], self.problem.encoding
        meaning = self.problem.phenotype(words) or " ".join(encoding.gene_texts(words, 7)[:100])
        self.reading.set_text(f"{'The best' if self._chosen is None else 'Chosen'}: {meaning}")
        if picture := self._own_picture():
            picture.show_snapshot(_holding_only(self._listed, place))

    def _own_picture(self) -> Picture | None:
        if self.picture is None:
            kinds = [k for k in kinds_for(self.problem) if k.rank in _RANKS_OF_ONE_SOLUTION]
            if kinds:
                self.picture = kinds[0](self.problem)
                self._body.layout().addWidget(self.picture, 1)  # type: ignore[union-attr,call-arg]
        return self.picture


def _holding_only(snapshot: Snapshot, place: int) -> Snapshot:
    """The same moment with one optimum as its whole population, which any picture can draw."""
    found, ones = snapshot.optima.rows.take(slice(place, place + 1)), snapshot.ones
    population = replace(
        snapshot.state.population.take(snapshot.order[:1]),
        genes=found.genes, copies=np.ones(1, np.int64), score=found.score,
    )  # fmt: skip
    if ones is not None:
        ones = snapshot.problem.encoding.unpack(found.genes[0]).astype(ones.dtype)
    return replace(
        snapshot,
        state=replace(snapshot.state, population=population),
        statistics={**snapshot.statistics, "individuals": 1, "support": 1},
        feasible=np.ones(1, bool),
        optimal=TableRows.of_solutions(snapshot, found).optimal,
        ones=ones,
    )
