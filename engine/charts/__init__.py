"""The shapes of a chart, which the window and the reports both draw."""
