"""Linkage learning: finding which bits belong together, and moving them as groups."""

from engine.operators.linkage import breeding  # noqa: F401 (importing it registers the operator)
