"""How an algorithm draws over the landscape, from a snapshot's state and columns."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from engine.compiler.structs import FloatMatrix, Floats
from engine.core.canvas import Canvas, Colour
from engine.setups.setup import Setup
from engine.simulation.snapshot import Snapshot
from muga_gui.discovery import import_modules_of


class Overlay(Canvas):
    """A canvas whose x and y are the two variables on show, in the problem's own units."""

    def __init__(self, snapshot: Snapshot, shown: tuple[int, int]) -> None:
        super().__init__()
        self.snapshot, self.shown = snapshot, list(shown)
        self.keys: list[tuple[str, Colour, str]] = []
        self.rows_are = "individuals"
        """What the legend calls the population's markers."""

    def key(self, symbol: str, colour: Colour, meaning: str) -> None:
        """Add an entry to the legend."""
        self.keys.append((symbol, colour, meaning))

    def project(self, vectors: ArrayLike) -> FloatMatrix:
        """The x and y of a vector that has a number for each variable, or of each of several."""
        return np.asarray(vectors)[..., self.shown]

    @property
    def places(self) -> FloatMatrix:
        """The x and y of each row of the population."""
        variables = self.snapshot.problem.encoding.variables(self.snapshot.genes)
        assert variables is not None
        return self.project(variables)

    def column(self, name: str) -> FloatMatrix:
        return self.snapshot.state.population.columns[name]

    def state(self, role: str, name: str) -> Floats:
        """State that the operator in that role has declared."""
        return self.snapshot.state.memory[self.snapshot.setup.components[role].state_key(name)]


Drawing = Callable[[Overlay], None]
_DRAWINGS: dict[tuple[str, str], Drawing] = {}


def overlay(role: str, *names: str) -> Callable[[Drawing], Drawing]:
    """Have a function draw over the landscape whenever one of these operators is in use."""

    def register(drawing: Drawing) -> Drawing:
        _DRAWINGS.update({(role, name): drawing for name in names})
        return drawing

    return register


def drawings_for(setup: Setup) -> list[Drawing]:
    import_modules_of("muga_gui.pictures.overlays")
    used = ((role, setup.components[role].name) for role in setup.roles_in_use)
    return [_DRAWINGS[operator] for operator in used if operator in _DRAWINGS]


def overlay_of(snapshot: Snapshot, shown: tuple[int, int]) -> Overlay:
    drawn = Overlay(snapshot, shown)
    for drawing in drawings_for(snapshot.setup):
        drawing(drawn)
    return drawn
