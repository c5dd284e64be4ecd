"""The dialogs that bring in a user's own problem: a file's preview, and the item editor."""
