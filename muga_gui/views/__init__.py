"""Widgets that show parts of a run or of a setup, shared by the workspaces."""
