"""Commands of the whole window. Each module has `install(window)`, called at start-up."""

import pkgutil
from importlib import import_module

from muga_gui.shell.window import Window


def install_all(window: Window) -> None:
    for module in pkgutil.iter_modules(__path__, f"{__name__}."):
        import_module(module.name).install(window)
