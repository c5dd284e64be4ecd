"""Each kind of problem and algorithm through Python, the command line and the window.

A feature is timed at a usual size, with ten times the genes or rows of data, and with ten times
the population. Every run lasts 20 generations. The window's column needs a display.
"""

import argparse
import math
import os
import tempfile
import time
from functools import partial
from pathlib import Path

import engine
from benchmarks.commands import muga
from benchmarks.stalls import stall
from scripts.screenshots import new_window, settle

GENERATIONS = 20


def problem(name, sized, usual, **others):
    return lambda scale: {"name": name, sized: usual * scale, "instance": 7, **others}


def function(name, usual=10, **others):
    return lambda scale: {"name": name, "dimensions": usual * scale, **others}


def constrained(scale):
    names = [f"x{n + 1}" for n in range(5 * scale)]
    return {
        "name": "formula",
        "expression": " + ".join(f"({name} - 2)^2" for name in names),
        "constraints": [" + ".join(names) + " <= 3"],
        "integers": names[:2],
        "lower": -5,
        "upper": 5,
    }


FEATURES = {
    "Linkage learning": (problem("shuffled-trap", "blocks", 20), {"breeding": {"wait": 0}}),
    "Integers": (lambda scale: {"name": "mastermind", "length": 20 * scale}, {}),
    "Constraints": (constrained, {}),
    "Graph colouring": (problem("colouring", "vertices", 100, graph="random"), {}),
    "Job shop": (problem("job-shop", "jobs", 10, machines=10), {}),
    "Five capacities": (problem("knapsack", "size", 100, items="multidimensional"), {}),
    "Tours": (problem("tsp", "cities", 200), {}),
    "The default on reals": (function("griewank"), {}),
    "Every optimum": (function("rastrigin", 3), {"all_optima": True}),
    "NSGA-II": (function("zdt3", 30), {"algorithm": "nsga2"}),
    "Three objectives": (function("dtlz4", 12), {}),
    "Five objectives": (function("dtlz4", 14, objectives=5), {}),
    "Evolution strategy": (function("griewank"), {"algorithm": "es"}),
    "CMA-ES": (function("griewank"), {"algorithm": "cma-es"}),
    "Differential evolution": (function("griewank"), {"algorithm": "de"}),
    "L-SHADE": (function("griewank"), {"algorithm": "l-shade"}),
    "Particle swarm": (function("griewank"), {"algorithm": "pso"}),
    "Islands": (function("griewank"), {"algorithm": "mga", "islands": {"count": 8}}),
    "Sharing": (function("griewank"), {"algorithm": "sharing"}),
    "Clearing": (function("griewank"), {"algorithm": "clearing"}),
    "Restricted tournament": (
        function("griewank"),
        {"algorithm": "mga", "replacement": {"name": "restricted-tournament"}},
    ),
    "Join": (function("griewank"), {"algorithm": "mga", "replacement": {"name": "join"}}),
    "UMDA": (problem("nk", "length", 100), {"algorithm": "umda"}),
    "Annealing": (problem("tsp", "cities", 200), {"algorithm": "annealing"}),
    "Regression": (problem("regression", "points", 200, expression="x * y / (1 + x^2)"), {}),
}


def sizes(make_problem, others):
    def setup(scale, **more):
        stop = {"generations": GENERATIONS}
        return {"seed": 5, "problem": make_problem(scale), "stop": stop, **others, **more}

    usual = engine.load(setup(1))
    yield "usual", setup(1)
    yield "problem × 10", setup(10)
    if usual["population.size"] > 1:
        yield "population × 10", setup(1, population={"size": 10 * usual["population.size"]})


def timed(work):
    began = time.perf_counter()
    return work(), time.perf_counter() - began


def in_python(document, folder):
    """Seconds, by what was done."""
    engine.Simulation(engine.load(document)).step(1)  # The kernels are loaded only once.
    timeline, start = timed(lambda: engine.Timeline(engine.load(document)))
    run = timed(partial(timeline.reach, GENERATIONS))[1]
    result = engine.run(engine.load(document))
    saved = folder / "run.muga"
    saved.unlink(missing_ok=True)
    return {
        "Start": start,
        "Run": run,
        "Trace": timed(timeline.simulation.trace)[1],
        "Rewind": timed(partial(timeline.seek, GENERATIONS // 2))[1],
        "Save": timed(partial(result.save, saved))[1],
        "Open": timed(partial(engine.load, saved))[1],
    }


def in_window(window, path):
    """The seconds for the run, and the action that stalled the window longest with that stall."""
    session, stalls = window.session, {}
    pictures = window.open_workspace("simulate").panel.pictures

    def measure(name, action):
        stalls[name] = max(stall(window, action), stalls.get(name, 0))

    began = time.perf_counter()
    measure("load", partial(session.load, path))
    measure("run", partial(session.step, GENERATIONS - 1))
    seconds = time.perf_counter() - began
    for place in filter(pictures.isTabVisible, range(pictures.count())):
        measure(pictures.tabText(place), partial(pictures.setCurrentIndex, place))
    pictures.setCurrentIndex(0)
    measure("Step through", partial(window.open_workspace, "step_through"))
    for command in ("Next event", "Next stage") * 3:
        measure(command, window.commands[command].trigger)
    measure("Debug", partial(window.open_workspace, "debug"))
    measure("rewind", partial(session.seek, GENERATIONS // 2))
    measure("Simulate", partial(window.open_workspace, "simulate"))
    worst = max(stalls, key=stalls.get)
    return seconds, worst, stalls[worst]


def report(labels, folder, window):
    print(
        "| Feature | Size | Start, ms | Run, ms | Trace, ms | Rewind, ms | Save, ms | Open, ms "
        "| `muga run`, s | Window, s | Longest stall, ms |\n|---|---|" + "--:|" * 9
    )
    for label in labels:
        for size, document in sizes(*FEATURES[label]):
            path = folder / "setup.toml"
            engine.load(document).save(path)
            cells = [f"{1000 * each:,.0f}" for each in in_python(document, folder).values()]
            cells.append(f"{timed(muga('run', path))[1]:.2f}")
            if window:
                seconds, action, longest = in_window(window, path)
                cells += [f"{seconds:.2f}", f"{1000 * longest:.0f} ({action})"]
            print(f"| {label} | {size} | {' | '.join(cells)} |", flush=True)


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.features", description=__doc__)
    parser.add_argument("labels", nargs="*", help=f"only these, of: {', '.join(FEATURES)}")
    labels = parser.parse_args().labels or FEATURES
    with tempfile.TemporaryDirectory() as name:
        if not os.environ.get("DISPLAY"):
            return report(labels, Path(name), None)
        with new_window() as window:
            window.session.set_speed(math.inf)
            settle(window)
            return report(labels, Path(name), window)


if __name__ == "__main__":
    main()
