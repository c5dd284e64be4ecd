"""Turns kernels into machine code. No other package knows numba."""
