"""The window itself: its commands, tabs, and what it does when things go wrong."""
