"""How one setup differs from another, in a form that outlasts changes to the other."""

from dataclasses import dataclass

from engine.setups.setup import Setup
from engine.setups.tables import PLAIN_TABLES


def counterpart(setup: Setup) -> Setup:
    """The same setup with the other kind of population. A multiset gets the paper's rescaling."""
    if setup["population.kind"] == "multiset":
        simple = {"population.kind": "simple", "population.radius": 0, "rescaling.name": "none"}
        return setup.changed(simple)
    rescaling = "fixed" if setup["rescaling.name"] == "none" else setup["rescaling.name"]
    return setup.changed({"population.kind": "multiset", "rescaling.name": rescaling})


def differing_keys(one: Setup, other: Setup) -> list[str]:
    """The dotted keys whose values differ, apart from the stop rules.

    Where two components differ, only their name is listed, since their keys do not correspond.
    """
    keys = [key for key in ("algorithm", "all_optima") if one[key] != other[key]]
    for name, table in one.tables.items():
        theirs = other.tables.get(name, {})
        if table.get("name") != theirs.get("name"):
            keys.append(f"{name}.name")
        elif name != "stop":
            # Operators of one name may have other keys for another encoding.
            keys += [f"{name}.{key}" for key in table if table[key] != theirs.get(key, table[key])]
    return keys + ["seed"] * (one.seed != other.seed)


@dataclass(frozen=True, eq=False)
class Variant:
    """The changes that turned one setup into `setup`. Calling it makes them in any other."""

    setup: Setup
    keys: tuple[str, ...]

    @classmethod
    def between(cls, original: Setup, setup: Setup) -> "Variant":
        return cls(setup, tuple(differing_keys(original, setup)))

    def __call__(self, original: Setup) -> Setup:
        document, own = original.document(), self.setup.document()
        for dotted in self.keys:
            table, _, key = dotted.partition(".")
            if table in PLAIN_TABLES:
                document[table].pop(key, None)
                document[table] |= {key: own[table][key]} if key in own[table] else {}
            elif table == "all_optima":  # A document states it only if it is true.
                document[table] = self.setup.all_optima
            else:  # A component's values make sense only with that component.
                document[table] = own[table]
        document.pop("plugins", None)
        document.pop("choices", None)
        varied = Setup.of(document, held=self.setup.plugins | original.plugins)
        # Draws that were chosen for one run are used in the other where they fit.
        return varied.with_choices(original.choices.made_optional())
