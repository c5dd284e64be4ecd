"""Colours, icons and text size."""
