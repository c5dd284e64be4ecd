"""Timings for a quiet machine: `python -m benchmarks`, or `python -m benchmarks.NAME` for one."""
