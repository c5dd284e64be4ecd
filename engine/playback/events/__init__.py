"""The kinds of event, grouped by the stage in which they usually occur."""
