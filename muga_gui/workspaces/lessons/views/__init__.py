"""The views that a page can show. Each is a thin frame round a view of another workspace."""
