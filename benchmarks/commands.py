"""The command line from launch to exit, and the Python entry points, on small and large inputs.

Each figure is the fastest of a few tries after one that fills the kernel cache.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

import engine
from engine.plugins.templates import write_template

SHORT = {"stop.generations": 20}
LARGE = SHORT | {"population.size": 1280, "problem.blocks": 80, "mutation.probability": 0.001}
LONG = {"stop.generations": 100_000}
PRESET = "mga-royal-road"


def seconds(work: Callable[[], object]) -> float:
    work()
    timings: list[float] = []
    while len(timings) < 5 and sum(timings) < 1.5:
        began = time.perf_counter()
        work()
        timings.append(time.perf_counter() - began)
    return min(timings)


def muga(*arguments: object) -> Callable[[], object]:
    line = [sys.executable, "-m", "engine.cli", *map(str, arguments)]
    return partial(subprocess.run, line, capture_output=True, check=True)


def sets(tables: dict[str, float]) -> list[str]:
    return [f"--set={key}={value}" for key, value in tables.items()]


def items_file(folder: Path, count: int) -> Path:
    path, numbers = folder / f"{count}.csv", np.random.default_rng(1).integers(1, 1000, (count, 2))
    heading = f"capacity,{numbers[:, 1].sum() // 2}\nvalue,weight"
    np.savetxt(path, numbers, "%d", ",", header=heading, comments="")
    return path


def study(runs: int) -> dict[str, object]:
    return {"runs": runs, "setup": {"base": PRESET, "stop": {"generations": 20}}}


def command_lines(folder: Path) -> dict[str, Callable[[], object]]:
    plugin, small, long = folder / "flips.py", folder / "small.muga", folder / "long.muga"
    write_template(plugin, "mutation", "bits")
    return {
        "`muga --help` (goal: 0.3 s)": muga("--help"),
        "`muga list`": muga("list"),
        "`muga run`, 20 generations (goal: 1 s)": muga("run", PRESET, *sets(SHORT)),
        "The same, 10 × the rows and length": muga("run", PRESET, *sets(LARGE)),
        "`muga run --save`, 20 generations": muga("run", PRESET, *sets(SHORT), "--save", small),
        "Resuming it for 20 more": muga("run", small, "--set=stop.generations=40"),
        "`muga run --save`, 100,000 generations": muga("run", PRESET, *sets(LONG), "--save", long),
        "Resuming that for 20 more": muga("run", long, "--set=stop.generations=100020"),
        "`muga run --history`, 100,000 generations": muga(
            "run", PRESET, *sets(LONG), "--history", folder / "history.csv"
        ),
        "`muga inspect`, 100 items": muga("inspect", items_file(folder, 100)),
        "`muga inspect`, 100,000 items": muga("inspect", items_file(folder, 100_000)),
        "`muga trace`": muga("trace", PRESET),
        "`muga trace`, 10 × the rows and length": muga("trace", PRESET, *sets(LARGE)),
        "`muga check`, one mutation": muga("check", plugin),
        "`muga study`, 16 short runs": muga("study", "tie-rule", *sets(SHORT | {"runs": 4})),
        "`muga study`, 1,000 short runs": muga("study", "tie-rule", *sets(SHORT | {"runs": 250})),
    }


def python_calls(folder: Path) -> dict[str, Callable[[], object]]:
    calls: dict[str, Callable[[], object]] = {"`load`": partial(engine.load, PRESET)}
    for size, tables in (("paper's size", SHORT), ("10 × the rows and length", LARGE)):
        setup, path = engine.load(PRESET, tables), folder / f"{len(calls)}.muga"
        simulation = engine.Simulation(setup)
        calls |= {
            f"`Simulation`, {size}": partial(engine.Simulation, setup),
            f"`step`, {size}": partial(simulation.step, 1, False),
            f"`snapshot`, {size}": simulation.snapshot,
            f"`trace`, {size}": simulation.trace,
            f"`run`, 20 generations, {size}": partial(engine.run, setup),
            f"`save`, {size}": partial(engine.run(setup).save, path),
            f"`load` of that file, {size}": partial(engine.load, path),
        }
    for runs in (16, 1000):
        loaded = engine.load_study(study(runs))
        calls[f"`run_study`, {runs:,} short runs"] = partial(engine.run_study, loaded, jobs=1)
    return calls


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        print("| Command | Seconds |\n|---|--:|")
        for label, work in command_lines(Path(name)).items():
            print(f"| {label} | {seconds(work):.2f} |", flush=True)
        print("\n| Python | Milliseconds |\n|---|--:|")
        for label, work in python_calls(Path(name)).items():
            print(f"| {label} | {1000 * seconds(work):,.2f} |", flush=True)


if __name__ == "__main__":
    main()
