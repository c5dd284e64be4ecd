"""The difference vectors of differential evolution, and the particles of a swarm."""

import numpy as np

from engine.compiler.structs import FloatMatrix
from engine.core.canvas import Colour
from engine.operators.differential_evolution import EXAMPLE_VECTORS
from engine.operators.particle_swarm import TRAIL_LENGTH
from muga_gui.pictures.overlays.base import Overlay, overlay

_INK = "text"
_ARROW_INKS: tuple[Colour, ...] = 3, 6, _INK
_BASE, _TURN, _HEAD, _TAIL, _MUTANT = range(EXAMPLE_VECTORS)
_DIFFERENCE, _STEP, _ROWS = [_TAIL, _HEAD], [_BASE, _TURN, _MUTANT], [_BASE, _HEAD, _TAIL]
_MOST_PARTICLES = 100


@overlay("breeding", "differential-evolution", "shade")
def draw_differences(canvas: Overlay) -> None:
    """How the first few mutants of this generation were made, each in its own colour."""
    genes = canvas.snapshot.problem.encoding.length
    examples = canvas.state("breeding", "examples").reshape(-1, EXAMPLE_VECTORS, genes)
    for example, ink in zip(canvas.project(examples), _ARROW_INKS, strict=True):
        if np.isfinite(example).all():
            x, y = example.T
            canvas.line(x[_DIFFERENCE], y[_DIFFERENCE], ink, width=1.3, dashed=True, arrow=True)
            canvas.line(x[_STEP], y[_STEP], ink, width=2.4, arrow=True)
            canvas.points(x[_ROWS], y[_ROWS], ink, size=0.62)
    if canvas.shapes:
        canvas.key("⇢", _ARROW_INKS[0], "difference")
        canvas.key("→", _ARROW_INKS[0], "× F, to a mutant")


@overlay("breeding", "particle-swarm")
def _particles(canvas: Overlay) -> None:
    """The population's own markers are the best places that the particles have found."""
    places, velocities = (
        canvas.project(canvas.column(name)[:_MOST_PARTICLES]) for name in ("position", "velocity")
    )
    has_flown = np.isfinite(places).all(axis=1)
    if not has_flown.any():
        return
    # With islands, the state is that of only one of them.
    if canvas.snapshot.setup.islands == 1:
        _draw_trails(canvas, places)
    for x, y in np.stack((places, places + velocities), axis=2)[has_flown]:
        canvas.line(x, y, _ARROW_INKS[0], arrow=True)
    canvas.points(places[has_flown, 0], places[has_flown, 1], _INK, size=0.42)
    canvas.rows_are = "best places"
    canvas.key("•", _INK, "particles")
    canvas.key("→", _ARROW_INKS[0], "velocity")


def _draw_trails(canvas: Overlay, places: FloatMatrix) -> None:
    age, genes = int(canvas.state("breeding", "age")[0]), canvas.snapshot.problem.encoding.length
    steps = canvas.project(canvas.state("breeding", "trails").reshape(TRAIL_LENGTH, -1, genes))
    rows = min(steps.shape[1], len(places))
    end = places[:rows]
    for back in range(min(age, TRAIL_LENGTH)):
        start = steps[(age - 1 - back) % TRAIL_LENGTH, :rows]
        canvas.segments(start, end, "faint" if back else "muted", width=1 - 0.15 * back)
        end = start
