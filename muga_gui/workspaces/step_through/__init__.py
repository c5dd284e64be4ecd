"""Step through a generation, event by event."""

from muga_gui.workspaces.step_through.workspace import StepThrough

WORKSPACE = StepThrough
