"""A population beside its multipopulation, with ribbons that join individuals to their rows."""
