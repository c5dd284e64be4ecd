"""The contour map, zoomed to the population and to what its algorithm draws."""

import numpy as np

from engine.compiler.structs import Floats
from engine.setups.setup import Setup
from muga_gui.pictures.landscape import ContourMap
from muga_gui.pictures.overlays.base import Overlay, drawings_for

_FINEST = 1e-11  # as a share of the numbers on the axes, which cannot be told apart much further


class CloseUp(ContourMap):
    """On the whole map, a population that converges soon shrinks to one dot."""

    title = "Close-up"

    @staticmethod
    def applies(setup: Setup | None) -> bool:
        return bool(setup and drawings_for(setup))

    def whole_view(self, overlay: Overlay) -> tuple[Floats, Floats]:
        lowest, highest = super().whole_view(overlay)
        points = np.vstack([overlay.places, *(shape.points for shape in overlay.shapes)])
        points = points[np.isfinite(points).all(axis=1)].clip(lowest, highest)
        low, high, spans = points.min(axis=0), points.max(axis=0), highest - lowest
        needed = np.maximum(1.3 * (high - low), _FINEST * np.abs(high)) / spans
        # Both axes shrink alike, so that shapes stay true, and by halves, so that they hold still.
        size = spans * min(1.0, 2 ** np.ceil(np.log2(max(needed.max(), 1e-30))))
        corner = np.round((low + high - size) / 2 / size * 8) * size / 8
        corner = corner.clip(lowest, highest - size)
        return corner, corner + size
