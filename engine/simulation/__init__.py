"""The genetic algorithm itself: a generation, the loop round it, its state and statistics."""
