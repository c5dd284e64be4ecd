"""Intervals, tests and tables of a study's results."""
