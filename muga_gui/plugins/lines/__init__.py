"""The window in which a call of a plug-in is stepped through, line by line."""
