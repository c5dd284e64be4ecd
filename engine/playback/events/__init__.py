"""The kinds of event, a module for each stage."""
