"""Setups, the generation loop, statistics and the timeline of a run."""
