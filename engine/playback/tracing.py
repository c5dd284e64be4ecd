"""Records the generation that follows a timeline's cursor, and leaves the run as it was."""

from engine.playback.player import Playback
from engine.setups.setup import Setup
from engine.simulation.simulation import Simulation
from engine.support.errors import InputError
from engine.timeline.timeline import Timeline

MAX_TRACED_ROWS = 200_000
"""The most parents and children together that can be traced."""
MAX_INTERACTIVE_ROWS = 20_000
"""The limit is lower in the window, where someone waits for each generation."""
MAX_TRACED_BYTES = 128 << 20
"""The limit on their genes. A recording holds each genotype several times."""


def check_traceable(setup: Setup, max_rows: int = MAX_TRACED_ROWS) -> None:
    rows = setup["population.size"] + setup.offspring
    limit = min(max_rows, MAX_TRACED_BYTES // (8 * setup.problem.encoding.words))
    if rows > limit:
        raise InputError(
            f"population.size: {rows:,} parents and children are too many to follow event by "
            f"event. The limit for this genome is {limit:,}.",
            "population.size",
        )


def next_generation(timeline: Timeline, island: int = 1) -> Playback:
    check_traceable(timeline.setup)
    timeline.require_code()
    timeline.refresh()
    now = timeline.generation
    if now == timeline.branch.end:
        # A copy runs ahead: otherwise the present would become the past, where an edit branches.
        ahead = Simulation(timeline.setup, timeline.simulation.checkpoint())
        return Playback(ahead.trace(island=island))
    recording = timeline.trace(island)
    timeline.seek(now)
    return Playback(recording)
