"""A climb is drawn as its CMA-ES is."""

from muga_gui.pictures.overlays.base import overlay
from muga_gui.pictures.overlays.distributions import draw_cma_es

overlay("breeding", "climbs")(draw_cma_es)
