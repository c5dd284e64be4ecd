"""Practice, homework for credit, and setting and marking it."""

from muga_gui.workspaces.homework.workspace import HomeworkWorkspace

WORKSPACE = HomeworkWorkspace
