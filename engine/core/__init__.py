"""Encodings, the population, random numbers, the trace and the component registry."""
