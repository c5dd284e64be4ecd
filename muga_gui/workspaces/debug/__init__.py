"""Breakpoints, branches, a row's ancestry, and measures over time."""

from muga_gui.workspaces.debug.workspace import Debug

WORKSPACE = Debug
