"""How a checkpoint holds islands: a column says where each row lives, and state has a prefix."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from engine.compiler.structs import Ints
from engine.core.declarations import Column, State
from engine.simulation.state import Checkpoint, Rows

ISLAND, ORIGIN = "island", "origin"
COLUMNS = {
    ISLAND: Column("The island on which the row lives, from 1.", start=1),
    ORIGIN: Column("The island on which its line of first parents began."),
}

COUNTERS, MIGRATION = "counters", "migration"
# The places in an island's counters. A float cannot hold the generator's state, so it takes two.
RANDOM_HIGH, RANDOM_LOW, BEST_SCORE, IMPROVED_AT, EXTINCTIONS, EXTINCT_AT = range(6)
# The places in the record of its last migration.
MIGRATED_AT, DESTINATION, SENT, BEST_SENT, SETTLED = range(5)
ALL_OTHERS = 0
"""The destination of migrants that go to every other island."""

_STATE = {
    COUNTERS: State("The island's generator, best score and extinctions.", math.nan, 6),
    MIGRATION: State("When its migrants last left, where to, and how many settled here.", size=5),
}


def key_on(island: int, name: str) -> str:
    return f"island {island}.{name}"


def islands_state(own: Mapping[str, State], count: int) -> dict[str, State]:
    """The declarations for every island, given those of one population."""
    each = {**own, **_STATE}
    return {key_on(island, name): each[name] for island in range(1, count + 1) for name in each}


def islands_of(rows: Rows, count: int, column: str = ISLAND) -> Ints:
    """Each row's island. When there are fewer islands than before, the rest are dealt out."""
    if column not in rows.columns:
        return np.ones(len(rows), np.int64)
    numbers = np.nan_to_num(rows.columns[column][:, 0]).clip(1, 2**31).astype(np.int64)
    return (numbers - 1) % count + 1


def most_on_an_island(rows: Rows, count: int) -> int:
    return int(np.bincount(islands_of(rows, count)).max(initial=0))


def placed(rows: Rows, islands: Ints) -> Rows:
    """The same rows, living on these islands."""
    return replace(rows, columns={**rows.columns, ISLAND: islands[:, np.newaxis].astype(float)})


def part_of(state: Checkpoint, island: int, count: int) -> Checkpoint:
    """One island's rows and state, as if it were a run's only population."""
    prefix = key_on(island, "")
    own = {k.removeprefix(prefix): v for k, v in state.memory.items() if k.startswith(prefix)}
    population, archive = (
        rows.take(islands_of(rows, count) == island) for rows in (state.population, state.archive)
    )
    return replace(state, memory={**state.memory, **own}, population=population, archive=archive)
