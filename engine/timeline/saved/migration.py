"""Reads the parts of a saved run that format 1 kept in another way."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.compiler.structs import FloatMatrix, Floats
from engine.plugins.components import Plugin
from engine.plugins.placeholders import Placeholder
from engine.setups.setup import Setup
from engine.simulation.rechecking import agree, fitness_of
from engine.simulation.state import Checkpoint
from engine.stages.retesting import BEST_SAMPLES
from engine.timeline.saved.layout import ROW_TABLES

_TRIGGER_STATE = {"stagnation": ("last_best", "streak"), "lost-patience": ("record", "climb")}


def named_state(setup: Setup, memory: FloatMatrix) -> dict[str, FloatMatrix]:
    """Format 1 had eight unnamed numbers for each checkpoint, all the extinction trigger's."""
    trigger = setup.components["extinction"]
    names = _TRIGGER_STATE.get(trigger.name, ())
    state = {trigger.state_key(name): memory[:, [place]] for place, name in enumerate(names)}
    if "memory" in trigger.state or isinstance(trigger, Placeholder):
        state[trigger.state_key("memory")] = memory[:, :8]
    search = setup.components["local_search"]
    state |= {search.state_key(name): np.zeros((len(memory), 1)) for name in search.state}
    return state | ({BEST_SAMPLES: np.zeros((len(memory), 2))} if setup.problem.noisy else {})


def with_our_last_digits(setup: Setup, states: Sequence[Checkpoint]) -> list[Checkpoint]:
    """The checkpoints, with the scores of real variables on bits computed again.

    Only the last digits change. Without this, a genotype that is bred again would no longer tie
    with its stored twin, and a run on bits would replay differently.
    """
    encoding = setup.problem.encoding
    is_affected = encoding.variable_bounds is not None and not encoding.is_continuous
    if not is_affected or isinstance(setup.components["problem"], Plugin):
        return list(states)
    tables = [getattr(state, table) for state in states for table in ROW_TABLES]
    stored = np.concatenate([rows.score for rows in tables])
    found = setup.problem.sign * fitness_of(setup, np.concatenate([rows.genes for rows in tables]))
    if not agree(stored, found).all():
        return list(states)  # the problem itself has changed, which going on will notice
    scores: list[Floats] = np.split(found, np.cumsum([len(rows) for rows in tables])[:-1])
    rescored = iter(replace(rows, score=new) for rows, new in zip(tables, scores, strict=True))
    return [replace(state, **{table: next(rescored) for table in ROW_TABLES}) for state in states]
