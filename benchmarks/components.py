"""Every registered operator and problem at four sizes, the furthest from its due cost first.

Each takes its place in the plain GA of its encoding. Figures are CPU nanoseconds for each gene of
each child. "Cost" is the highest ratio to that plain GA at the same size. "Growth" is the most
that a figure rises when rows or length grow tenfold: 1 is linear, and 10 quadratic.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

import engine
from engine.core.registry import all_components, components
from engine.problems.ioh_suites import usable_problems
from engine.stages.roles import OPERATOR_ROLES

Tables = dict[str, Any]

SIZES = {"Small": (16, 16), "Paper": (128, 64), "Rows × 10": (1280, 64), "Length × 10": (128, 640)}
"""Rows and genes."""
SECONDS = 0.01
"""The least that a timed run takes."""

PLAIN = {
    "bits": ("onemax", "n-point", "bit-flip"),
    "reals": ("sphere", "arithmetic", "gaussian"),
    "permutation": ("n-queens", "order", "swap"),
    "integers": ("mastermind", "n-point", "random-reset"),
}
_LENGTHS: dict[str, Callable[[int], Tables]] = {
    "length": lambda genes: {"length": genes},
    "dimensions": lambda genes: {"dimensions": genes},
    "blocks": lambda genes: {"blocks": genes // 8, "block_size": 8},
    "levels": lambda genes: {"levels": genes.bit_length() - 1},
    "variables": lambda genes: {"variables": genes},
    "cities": lambda genes: {"cities": genes},
    "items": lambda genes: {"items": "uncorrelated", "size": genes},
    "size": lambda genes: {"size": genes},
    "expression": lambda genes: {"expression": "+".join(f"x{n + 1}^2" for n in range(genes // 8))},
}
"""By the parameter that sets a problem's length. A problem with none keeps its own."""


@dataclass(frozen=True)
class Line:
    label: str
    encoding: str
    figures: list[float]
    cost: float

    @property
    def growth(self) -> float:
        return max(self.figures[2:]) / self.figures[1]


def problem_table(name: str, genes: int) -> Tables:
    parameters = components("problem")[name].parameters
    sized = next((table(genes) for key, table in _LENGTHS.items() if key in parameters), {})
    for key in sized:
        if (highest := parameters[key].high) is not None:
            sized[key] = min(sized[key], highest)
    return {"name": name, **sized}


def document(encoding: str, role: str, name: str, rows: int, genes: int) -> Tables:
    problem, crossover, mutation = PLAIN[encoding]
    on_copies = role == "rescaling" or name.startswith("multiset") or name.endswith("wave")
    tables = {
        "seed": 1,
        "algorithm": "mga",
        "problem": problem_table(name if role == "problem" else problem, genes),
        "population": {"kind": "multiset" if on_copies else "simple", "size": rows},
        "selection": {"name": "tournament"},
        "crossover": {"name": crossover},
        "mutation": {"name": mutation},
        "replacement": {"name": "generational"},
        "record": {"every": 100},
        "stop": {},
    }
    if role == "defaults":
        return {key: tables[key] for key in ("seed", "problem", "stop")} | {
            "population": {"size": rows}
        }
    return tables | ({role: {"name": name}} if role in OPERATOR_ROLES else {})


def nanoseconds(setup: engine.Setup) -> float:
    """For each gene of each child, in the quicker of two stretches of a run."""
    simulation, generations, timings = engine.Simulation(setup), 1, []
    while len(timings) < 2:
        began = time.thread_time()
        simulation.step(generations, heed_stop=False)
        spent = time.thread_time() - began
        if spent < SECONDS:
            generations *= 4
        else:
            timings.append(spent / generations)
    return 1e9 * min(timings) / (setup.offspring * setup.problem.encoding.length)


@cache
def plain_nanoseconds(encoding: str, rows: int, genes: int) -> float:
    return nanoseconds(engine.load(document(encoding, "plain GA", "", rows, genes)))


def measured(encoding: str, role: str, name: str) -> Line:
    figures, costs = [], []
    for rows, genes in SIZES.values():
        setup = engine.load(document(encoding, role, name, rows, genes))
        figures.append(nanoseconds(setup))
        costs.append(figures[-1] / plain_nanoseconds(encoding, rows, setup.problem.encoding.length))
    return Line(f"{name} {role}".strip(), encoding, figures, max(costs))


def subjects() -> Iterator[tuple[str, str, str]]:
    """Each component, with an encoding that it works on."""
    encodings = {
        kind: engine.load({"problem": {"name": problem}}).problem.encoding
        for kind, (problem, _, _) in PLAIN.items()
    }
    for kind in encodings:
        yield from ((kind, "plain GA", ""), (kind, "defaults", ""))
    for name in usable_problems():
        yield engine.load({"problem": {"name": name}}).problem.encoding.name, "problem", name
    for role in OPERATOR_ROLES:
        for component in all_components(role):  # `problems` times the local searches of tours
            fitting = [kind for kind in encodings if component.fits(encodings[kind])]
            if not getattr(component, "ranks_fronts", False):  # `objectives` times those
                yield from ((kind, role, component.name) for kind in fitting[:1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("word", nargs="?", default="", help="only the rows with this word")
    word = parser.parse_args().word
    lines = [measured(*subject) for subject in subjects() if word in " ".join(subject)]
    print("ns for each gene of each child\n")
    print(f"| Component | Encoding | {' | '.join(SIZES)} | Cost | Growth |")
    print("|---|---|" + "--:|" * (len(SIZES) + 2))
    for line in sorted(lines, key=lambda line: -line.cost):
        figures = " | ".join(f"{figure:,.2f}" for figure in line.figures)
        ratios = f"{line.cost:.1f} | {line.growth:.1f}"
        print(f"| {line.label} | {line.encoding} | {figures} | {ratios} |")


if __name__ == "__main__":
    main()
