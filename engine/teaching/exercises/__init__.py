"""Exercises: questions made from real runs, with other numbers for each student."""
