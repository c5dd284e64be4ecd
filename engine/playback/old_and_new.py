"""Runs one generation under two versions of a plug-in, from the same state and random numbers."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from engine.core.trace import Stage
from engine.playback.player import Playback
from engine.playback.stages import presentation_of
from engine.playback.tables import rows_of
from engine.playback.tracing import MAX_INTERACTIVE_ROWS
from engine.plugins.errors import Failure, PluginError
from engine.setups.setup import Setup
from engine.simulation.simulation import Simulation
from engine.simulation.state import Checkpoint, Rows
from engine.support.errors import InputError


@dataclass(frozen=True, eq=False)
class Version:
    setup: Setup
    tables: dict[Stage, Rows]
    """The rows that each stage made. There are none if the generation failed."""
    failure: Failure | None = None


@dataclass(frozen=True, eq=False)
class Comparison:
    generation: int
    """The generation that both versions made."""
    old: Version
    new: Version

    @cached_property
    def differing(self) -> dict[Stage, NDArray[np.bool_]]:
        """For each stage, whether each row differs in genes, copies or fitness, or is missing."""
        old, new = self.old.tables, self.new.tables
        stages = [stage for stage in Stage if stage in old or stage in new]
        return {stage: _differing(old.get(stage), new.get(stage)) for stage in stages}

    @property
    def is_complete(self) -> bool:
        return not (self.old.failure or self.new.failure)

    @property
    def first_difference(self) -> Stage | None:
        if not self.is_complete:
            return None
        return next((stage for stage, rows in self.differing.items() if rows.any()), None)

    @property
    def verdict(self) -> str:
        old, new, made = self.old.failure, self.new.failure, f"generation {self.generation:,}"
        if new:
            return f"The new code {'also ' * bool(old)}fails in {made}. {new.summary}"
        if old:
            return f"The new code completes {made}, where the old code failed. {old.summary}"
        if (stage := self.first_difference) is None:
            return f"The old and the new code make exactly the same {made}."
        rows = self.differing[stage]
        return (
            f"In {made} they first differ after {stage}, in {rows.sum():,} of {len(rows):,} rows."
        )


def compare(old: Setup, new: Setup, state: Checkpoint) -> Comparison:
    """Run the generation after `state` in both versions. The parents keep their stored fitness."""
    if old.problem.encoding != new.problem.encoding:
        raise InputError("The encoding has changed, so the two versions share no population.")
    if len(state.population) + new.offspring > MAX_INTERACTIVE_ROWS:
        raise InputError(
            f"Old and new code are compared on up to {MAX_INTERACTIVE_ROWS:,} parents and "
            "children. Use a smaller population."
        )
    if old.components["problem"] is not new.components["problem"]:
        state = replace(state, cache=None)
    return Comparison(state.generation + 1, _version(old, state), _version(new, state))


def _version(setup: Setup, state: Checkpoint) -> Version:
    try:
        playback = Playback(Simulation(setup, state).trace())
    except PluginError as error:
        return Version(setup, {}, error.failure)
    tables = {}
    for phase in playback.phases[1:]:
        made = phase.at_end[presentation_of(phase).panels[-1].place]
        tables[phase.stage] = rows_of(made, setup.problem.encoding.words)
    return Version(setup, tables)


def _differing(old: Rows | None, new: Rows | None) -> NDArray[np.bool_]:
    lengths = [len(rows) if rows else 0 for rows in (old, new)]
    differing, both = np.ones(max(lengths), bool), slice(min(lengths))
    if old and new:
        first, second = old.score[both], new.score[both]
        differing[both] = (
            (old.genes[both] != new.genes[both]).any(axis=1)
            | (old.copies[both] != new.copies[both])
            | ((first != second) & ~(np.isnan(first) & np.isnan(second)))
        )
    return differing
