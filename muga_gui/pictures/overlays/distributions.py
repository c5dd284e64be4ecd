"""The distributions from which evolution strategies and UMDA draw their children."""

import numpy as np

from engine.compiler.structs import FloatMatrix, Floats
from engine.core.ellipse import Ellipse
from engine.encodings.reals import Reals
from engine.operators.distributions import free_genes
from engine.operators.triangles import row_of
from muga_gui.pictures.overlays.base import Overlay, overlay

_INK, _PATH_INK = "text", 3
_MOST_ELLIPSES = 30


def _bounds(canvas: Overlay) -> tuple[Floats, Floats]:
    bounds = canvas.snapshot.problem.encoding.variable_bounds
    assert bounds
    return bounds


def _draw_distribution(canvas: Overlay, deviations: Floats, correlation: float = 0.0) -> None:
    centre = canvas.project(canvas.state("breeding", "mean"))
    Ellipse(centre.tolist(), deviations.tolist(), correlation).draw(canvas, _INK)
    canvas.key("○", _INK, "drawn from (1σ, 2σ)")


@overlay("breeding", "cma-es")
def draw_cma_es(canvas: Overlay) -> None:
    if not canvas.state("breeding", "age")[0]:
        return
    free = free_genes(*_bounds(canvas))
    # A fixed gene has no row in C. Any row will do for it, since its span is 0.
    i, j = np.searchsorted(free, canvas.shown).clip(max=len(free) - 1).tolist()
    c, units = canvas.state("breeding", "covariance"), canvas.spans
    units = units * canvas.state("breeding", "step_size")[0]
    roots = np.sqrt([row_of(c, i)[i], row_of(c, j)[j]])
    _draw_distribution(canvas, units * roots, row_of(c, max(i, j))[min(i, j)] / roots.prod())
    mean = canvas.project(canvas.state("breeding", "mean"))
    tip = mean + units * canvas.state("breeding", "path")[[i, j]]
    x, y = np.column_stack((mean, tip))
    canvas.line(x, y, _PATH_INK, width=2, arrow=True)
    canvas.key("→", _PATH_INK, "path")


@overlay("breeding", "umda")
def _umda(canvas: Overlay) -> None:
    is_fitted = isinstance(canvas.snapshot.problem.encoding, Reals)
    if is_fitted and canvas.state("breeding", "deviation").any():
        _draw_distribution(canvas, canvas.project(canvas.state("breeding", "deviation")))


def _draw_steps(canvas: Overlay, shares: FloatMatrix) -> None:
    """An ellipse round each of the best rows, from its step sizes across and up."""
    places, deviations = canvas.places, shares * canvas.spans
    for row in canvas.snapshot.order[:_MOST_ELLIPSES]:
        canvas.line(*Ellipse(places[row], deviations[row]).outline(points=37), _INK, width=1)
    canvas.key("○", _INK, "step size")


@overlay("breeding", "self-adaptation")
def _own_steps(canvas: Overlay) -> None:
    _draw_steps(canvas, canvas.project(canvas.column("step_sizes")))


@overlay("breeding", "one-fifth-rule")
def _shared_step(canvas: Overlay) -> None:
    if canvas.state("breeding", "age")[0]:
        step = canvas.state("breeding", "step_size")[0]
        _draw_steps(canvas, np.full((len(canvas.snapshot.genes), 2), step))
