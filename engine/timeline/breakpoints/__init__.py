"""Conditions on which a run pauses, which a timeline tests after each generation."""
