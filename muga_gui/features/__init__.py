"""Commands that belong to the whole window. Every `Feature` in a module here is installed."""
