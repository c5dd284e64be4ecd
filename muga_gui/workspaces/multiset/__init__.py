"""A sandbox for the multiset's search, insert, remove and rescale."""

from muga_gui.workspaces.multiset.workspace import Multiset

WORKSPACE = Multiset
