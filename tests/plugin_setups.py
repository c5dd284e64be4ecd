"""A small plain setup that tests of plug-ins vary."""

import engine

PROBLEMS = {
    "bits": {"name": "onemax", "length": 70},
    "integers": {"name": "mastermind"},
    "reals": {"name": "sphere", "dimensions": 4},
    "permutation": {"name": "n-queens", "size": 9},
    "variables": {"name": "mixed-bowl"},
    "trees": {"name": "multiplexer", "max_size": 30},
}


def setup_with(encoding="bits", kind="multiset", **tables):
    """A table may be given as just its component's name."""
    named = {
        "problem": PROBLEMS[encoding],
        "population": {"kind": kind, "size": 12, "offspring": 11, "radius": 0},
        "breeding": "mating",
        "selection": "tournament",
        "replacement": "tournament",
        "stop": {"generations": 12},
    }
    if encoding == "bits":
        named |= {"crossover": "n-point", "mutation": "bit-flip"}
    if encoding == "reals":
        named |= {"extinction": "lost-patience"}
    document = {k: {"name": v} if isinstance(v, str) else v for k, v in (named | tables).items()}
    return engine.load({"seed": 1, **document})
