"""Questions about a run: where to pause, where a row came from, what changed over time."""
