"""A run with its past: branches, breakpoints and saved runs."""
