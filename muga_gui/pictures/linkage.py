"""A picture of which bits belong together, as far as linkage learning has found out."""

import numpy as np

from engine.core.canvas import Canvas
from engine.core.problem import Problem
from engine.operators.linkage.drawing import clearest_groups, groups_in, linkage_canvas
from engine.operators.linkage.pyramid import NAME, Probing, parts_of
from engine.setups.setup import Setup
from engine.simulation.island_layout import key_on
from engine.simulation.snapshot import Snapshot
from muga_gui.pictures.base import Picture
from muga_gui.widgets.canvas_view import CanvasView
from muga_gui.widgets.layout import fill
from muga_gui.widgets.text import counted

_NOTHING_YET = "Nothing has been learnt yet. Learning begins when mating stalls."


class Linkage(Picture):
    title = "Linkage"
    rank = 9
    share = 55

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem)
        self.view = CanvasView()
        self._shown = b""
        fill(self, self.view)

    @staticmethod
    def applies(setup: Setup | None) -> bool:
        return setup is not None and setup["breeding.name"] == NAME

    def twin(self) -> "Linkage":
        twin = super().twin()
        twin.view.zoom_like(self.view)
        if self.snapshot:
            twin.show_snapshot(self.snapshot)
        return twin

    def show_snapshot(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        if not self.applies(snapshot.setup):
            return
        has_islands = snapshot.setup.islands > 1
        parts = parts_of(snapshot.state.memory, key_on(1, "") if has_islands else "")
        learnt = b"".join(parts[name].tobytes() for name in ("first_tree", "links", "probing"))
        if learnt == self._shown:
            return
        self._shown, encoding = learnt, self.problem.encoding
        tree = parts["first_tree"].reshape(-1, encoding.length)
        if not groups_in(tree):
            self.view.show_canvas(_saying(_NOTHING_YET))
            return
        links = encoding.unpack(parts["links"].view(np.int64).reshape(encoding.length, -1)) > 0
        np.fill_diagonal(links, False)
        links &= parts["probing"][0] != Probing.GIVEN_UP
        canvas = linkage_canvas(tree, links)
        probed = f", {counted(int(links.sum()) // 2, 'probed link')}" * bool(links.any())
        groups = counted(len(clearest_groups(tree)), "group")
        canvas.caption(f"{'Island 1: ' * has_islands}Linked bits are shaded: {groups}{probed}")
        self.view.show_canvas(canvas)


def _saying(text: str) -> Canvas:
    canvas = Canvas()
    canvas.caption(text)
    return canvas
