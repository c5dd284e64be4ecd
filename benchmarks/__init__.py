"""Timings. Run a module with `python -m benchmarks.NAME` on a quiet machine."""
