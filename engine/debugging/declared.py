"""The state and the columns that a run's components have declared, with their values."""

from typing import NamedTuple

from engine.compiler.structs import Floats
from engine.simulation.assembly import columns_declared_by, state_declared_by
from engine.simulation.snapshot import Snapshot


class Declared(NamedTuple):
    component: str
    name: str
    values: Floats
    help: str


def state_of(snapshot: Snapshot) -> list[Declared]:
    """What each component remembers from one generation to the next."""
    setup, found = snapshot.setup, []
    for key, state in state_declared_by(setup).items():
        role, name = key.partition(".")[0], key.rpartition(".")[2]
        component = f"{role} {setup[role]['name']}" if role in setup.components else role
        found.append(Declared(component, name, snapshot.state.memory[key], state.help))
    return found


def columns_of(snapshot: Snapshot, row: int) -> list[Declared]:
    """The values that a row carries beside its genes. Several components may share a column."""
    setup, found = snapshot.setup, []
    declarers = {role: setup.components[role].columns for role in setup.roles_in_use}
    declarers["problem"] = setup.problem.columns
    for name, column in columns_declared_by(setup).items():
        users = [f"{role} {setup[role]['name']}" for role in declarers if name in declarers[role]]
        values = snapshot.state.population.columns[name][row]
        found.append(Declared(", ".join(users), name, values, column.help))
    return found
