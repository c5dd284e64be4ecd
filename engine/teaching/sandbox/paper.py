"""The worked examples of Manso and Correia's paper."""

from dataclasses import replace

from engine.simulation.simulation import Simulation
from engine.teaching.sandbox.state import SandboxState
from engine.teaching.sandbox.steps import Operation, Step, insert, remove
from engine.timeline.loading import load

_TABLE_1 = ("11111110",) * 3 + ("11110000",) * 2 + ("00001110",) * 2 + ("00000010",)


def example_state() -> SandboxState:
    """The population of Tables 1 and 2."""
    tables = {
        "problem": {"name": "onemax", "length": 8},
        "population": {"size": len(set(_TABLE_1)), "first": _TABLE_1},
        "mutation.probability": "auto",
        "stop.generations": 100,
    }
    return SandboxState.of(Simulation(load("mga-royal-road", tables)).snapshot())


def tables_1_to_5() -> list[Operation]:
    state = example_state()
    simple = "A simple population stores all 8 individuals, equal or not."
    grouped = "A multipopulation stores each genotype once, with its number of copies."
    indexed = (
        "A row's range of indexes starts at the sum of the copies before it. "
        "These were Tables 1 to 3 of Manso and Correia's paper on the multiset GA."
    )
    steps = Step(state, simple, hidden="multiset"), Step(state, grouped, hidden="indexes")
    repeated = insert(state, "11111110")
    added = _ending_in("Table 4", insert(repeated.result, "00000000"))
    # Both indexes of Table 5's caption refer to Table 4, so the higher one goes first.
    removed = remove(added.result, 8)
    return [
        Operation("The worked example", (*steps, Step(state, indexed))),
        repeated,
        added,
        removed,
        _ending_in("Table 5", remove(removed.result, 7)),
    ]


def _ending_in(table: str, operation: Operation) -> Operation:
    last = Step(operation.result, f"This is {table} of Manso and Correia's paper.")
    return replace(operation, steps=(*operation.steps, last))
