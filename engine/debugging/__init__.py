"""Questions about a run: where a row came from, what changed over time, what an edit does."""
