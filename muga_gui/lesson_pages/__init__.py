"""Writes a page of a lesson from what the window shows."""
