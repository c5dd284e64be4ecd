"""Try one operator on chosen parents, see what it does, and check its contract."""

from muga_gui.workspaces.bench.workspace import Bench

WORKSPACE = Bench
