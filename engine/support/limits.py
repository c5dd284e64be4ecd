"""Stated limits, set well above real use. Past them the engine refuses before it allocates."""

MAX_LENGTH = 1_000_000
MAX_ISLANDS = 256
MAX_ROWS = 1_000_000
MAX_POPULATION_BYTES = 512 << 20
"""The genes of one generation's parents and children together."""
MAX_COMPARED_WORDS = 10**11
"""The words that one generation's distances may compare, which grow as the size squared."""
MAX_CUTS = 1000
"""The cuts of one crossover. Drawing different ones takes time in the square of their number."""
MAX_NOTES = 5_000_000
"""The small steps of a traced generation."""
MAX_INDIVIDUALS = 100_000_000
MAX_FILE_BYTES = 64 << 20
MAX_COUNT = 2**62
"""The largest count of generations or evaluations, and the largest seed."""
MAX_GROWN_BROOD = 8192
"""The most children to which a breeding operator may raise a generation, over all islands."""
MAX_LINKED_BITS = 1024
"""The longest genome for linkage learning, whose work grows with the square of the length."""
