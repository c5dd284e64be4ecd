"""The run on show, the thread that owns it, and other work in the background."""
