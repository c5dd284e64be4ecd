"""Pareto fronts, crowding distances and hypervolumes of plain points. It knows of no run."""
