"""The `.muga` file: a run with its whole past. docs/saved-runs.md specifies it."""
