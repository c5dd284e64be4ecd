"""Lessons and the multiset sandbox."""
