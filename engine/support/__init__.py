"""Errors, files, limits and wording. Nothing here knows of genetic algorithms."""
