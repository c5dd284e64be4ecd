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
    """A canvas whose x and y are the two variables on show, in the problem's own units.

    On the curve of a single variable, y is the fitness.
    """

    def __init__(self, snapshot: Snapshot, shown: tuple[int, ...]) -> None:
        super().__init__()
        self.snapshot, self.shown = snapshot, list(shown)
        self.is_curve = len(shown) == 1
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
        places = self.project(variables)
        return np.column_stack((places, self.snapshot.fitness)) if self.is_curve else places

    @property
    def spans(self) -> Floats:
        """The range of each variable on show."""
        bounds = self.snapshot.problem.encoding.variable_bounds
        assert bounds
        return self.project(bounds[1] - bounds[0])

    def column(self, name: str) -> FloatMatrix:
        return self.snapshot.state.population.columns[name]

    def state(self, role: str, name: str) -> Floats:
        """State that the operator in that role has declared."""
        return self.snapshot.state.memory[self.snapshot.setup.components[role].state_key(name)]


Drawing = Callable[[Overlay], None]
_DRAWINGS: dict[tuple[str, str], Drawing] = {}
_ON_CURVES: set[Drawing] = set()


def overlay(role: str, *names: str, on_curves: bool = False) -> Callable[[Drawing], Drawing]:
    """Have a function draw over the landscape whenever one of these operators is in use."""

    def register(drawing: Drawing) -> Drawing:
        _DRAWINGS.update({(role, name): drawing for name in names})
        if on_curves:
            _ON_CURVES.add(drawing)
        return drawing

    return register


def drawings_for(setup: Setup) -> list[Drawing]:
    import_modules_of("muga_gui.pictures.overlays")
    used = ((role, setup.components[role].name) for role in setup.roles_in_use)
    return [_DRAWINGS[operator] for operator in used if operator in _DRAWINGS]


def overlay_of(snapshot: Snapshot, shown: tuple[int, ...]) -> Overlay:
    drawn = Overlay(snapshot, shown)
    for drawing in drawings_for(snapshot.setup):
        if drawing in _ON_CURVES or not drawn.is_curve:
            drawing(drawn)
    return drawn
