"""Pick a problem and operators, run, and watch."""

from muga_gui.workspaces.simulate.workspace import Simulate

WORKSPACE = Simulate
