"""Lessons, exercises and the multiset sandbox."""
