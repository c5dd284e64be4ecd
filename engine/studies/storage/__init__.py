"""A study's output folder, and the results that it holds."""
