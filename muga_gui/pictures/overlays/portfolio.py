"""The portfolio for real genes draws as the method that is at work does."""

from engine.operators.eras import Era
from muga_gui.pictures.overlays.base import Overlay, overlay
from muga_gui.pictures.overlays.distributions import draw_cma_es
from muga_gui.pictures.overlays.swarms import draw_differences


@overlay("breeding", "portfolio")
def _portfolio(canvas: Overlay) -> None:
    kind, bred, age = (canvas.state("breeding", name)[0] for name in ("kind", "bred", "age"))
    if age:
        draw_cma_es(canvas)
    elif bred and kind == Era.SHADE:
        draw_differences(canvas)
