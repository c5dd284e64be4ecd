"""The first page: presets, lessons and the user's own files."""

from muga_gui.workspaces.start.workspace import Start

WORKSPACE = Start
