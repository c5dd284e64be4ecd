"""The parts of the window's shell, and the widgets that workspaces share."""
