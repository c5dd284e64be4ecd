"""The public name of `Breakpoint`. It is defined beneath the timeline, which tests it."""

from engine.simulation.breakpoints.breakpoint import Breakpoint as Breakpoint
