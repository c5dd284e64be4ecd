"""The presets as a menu."""

from collections.abc import Callable
from functools import partial
from itertools import groupby

from PySide6.QtWidgets import QMenu

from engine.setups.presets import described_presets
from muga_gui.widgets.text import tooltip


def add_presets(menu: QMenu, choose: Callable[[str], object]) -> None:
    """Give a menu a submenu for each topic. `choose` is called with a preset's name."""
    for topic, presets in groupby(described_presets().values(), lambda preset: preset.topic):
        submenu = menu.addMenu(topic)
        submenu.setToolTipsVisible(True)
        for preset in presets:
            action = submenu.addAction(preset.title, partial(choose, preset.name))
            action.setToolTip(tooltip(f"{preset.summary}\nIts name is {preset.name}."))
