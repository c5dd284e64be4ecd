"""The state and the columns that a run's components have declared, with their values."""

from typing import NamedTuple

from engine.compiler.structs import Floats
from engine.simulation.assembly import columns_declared_by, state_declared_by
from engine.simulation.island_layout import COLUMNS, key_on
from engine.simulation.snapshot import Snapshot


class Declared(NamedTuple):
    component: str
    name: str
    values: Floats
    help: str


def state_of(snapshot: Snapshot) -> list[Declared]:
    """What each component remembers from one generation to the next."""
    setup, found = snapshot.setup, []
    islands = range(1, setup.islands + 1) if setup.islands > 1 else ()
    for key, state in state_declared_by(setup).items():
        role, name = key.partition(".")[0], key.rpartition(".")[2]
        component = f"{role} {setup[role]['name']}" if role in setup.components else role
        places = {f"{name} on island {each}": key_on(each, key) for each in islands}
        if not places or role not in setup.roles_in_use:
            places = {name: key}
        memory = snapshot.state.memory
        found += [Declared(component, name, memory[at], state.help) for name, at in places.items()]
    return found


def columns_of(snapshot: Snapshot, row: int) -> list[Declared]:
    """The values that a row carries beside its genes. Several components may share a column."""
    setup, found = snapshot.setup, []
    declarers = {role: setup.components[role].columns for role in setup.roles_in_use}
    declarers["problem"] = setup.problem.columns
    for name, column in columns_declared_by(setup).items():
        users = [f"{role} {setup[role]['name']}" for role in declarers if name in declarers[role]]
        users += ["islands"] * (name in COLUMNS)
        values = snapshot.state.population.columns[name][row]
        found.append(Declared(", ".join(users), name, values, column.help))
    return found
