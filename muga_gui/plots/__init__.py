"""Plots of curves and figures."""
