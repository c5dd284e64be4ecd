"""Guided pages that ask for a prediction and check it against the live run."""

from muga_gui.workspaces.lessons.workspace import Lessons

WORKSPACE = Lessons
