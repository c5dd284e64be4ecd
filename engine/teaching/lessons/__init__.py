"""Lessons: pages that set up a run, ask for a prediction and check it against that run."""
