"""Stated limits, set well above real use. Past them the engine refuses before it allocates."""

MAX_LENGTH = 1_000_000
MAX_ROWS = 1_000_000
MAX_POPULATION_BYTES = 512 << 20
"""The genes of one generation's parents and children together."""
MAX_INDIVIDUALS = 100_000_000
MAX_FILE_BYTES = 64 << 20
MAX_COUNT = 2**62
"""Generations, evaluations and seeds."""
