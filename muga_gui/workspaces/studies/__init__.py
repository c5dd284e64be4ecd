"""Design a study, run it, and go from any of its numbers to the run that made it."""

from muga_gui.workspaces.studies.workspace import Studies

WORKSPACE = Studies
