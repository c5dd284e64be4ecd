"""Tries the built bundle on any system, starting from an empty cache.

    python packaging/try_bundle.py            the window and the command line
    python packaging/try_bundle.py --time     a first launch for each preset, timed

Run it with the Python that built the bundle. On Linux it needs a display, such as xvfb-run's.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import openpyxl

HERE = Path(__file__).resolve().parent
DIST = HERE.parent / "dist"
PRESETS = sorted(path.stem for path in (HERE.parent / "resources/presets").glob("*.toml"))
PLUGIN = """
import engine

@engine.problem(engine.Bits(20), goal="max", optimum=20)
def ones_in_front(genes):
    return genes.cumprod().sum()

@engine.problem(engine.Bits(20), goal="max", optimum=20, compiled=True)
def compiled_ones(genes):
    return genes.sum()
"""
STUDY = """
runs = 4
[problems.front]
name = "ones-in-front"
[algorithms.default]
stop.generations = 50
"""


def output(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, check=True, **options).stdout


def with_variables(user, **variables):
    return {**user, "env": user["env"] | variables}


def tour(bundle, user):
    """Let window_tour.py work the window, and return its report."""
    plugin = shutil.copy(HERE / "window_tour.py", user["cwd"])
    output(bundle / "muga-gui", "--plugin", plugin, timeout=1800, **user)
    report = json.loads((user["cwd"] / "report.json").read_text("utf-8"))
    assert not report["errors"], "\n".join(report["errors"])
    assert not report["compiled"], f"The bundle lacks kernels for {report['compiled']}."
    return report


def try_window(bundle, user):
    # A cache that cannot be written stays empty, so a kernel that the bundle lacks is noticed.
    (blocked := user["cwd"] / "no cache").touch()
    report = tour(bundle, with_variables(user, MUGA_CACHE=str(blocked)))
    assert sorted(report["evolving"]) == PRESETS
    assert report["manual"] > 1000
    for name, mark in (("plots.svg", b"<svg"), ("plots.png", b"PNG"), ("run.gif", b"GIF89a")):
        assert mark in (user["cwd"] / name).read_bytes()[:500], name
    print("Every preset and lesson runs without the compiler. Exports and the manual work.")


def try_same_runs(bundle, user):
    """The kernels that it ships give the same runs as those for this processor."""
    cache = str(user["cwd"] / "own kernels")
    user, program = with_variables(user, MUGA_CACHE=cache), bundle / "muga"

    def outcome(preset):
        history = user["cwd"] / "history.csv"
        settings = "--set", "seed=1", "--set", "stop.generations=30", "--history", history
        summary = json.loads(output(program, "run", preset, *settings, "--json", **user))
        return summary | {"seconds": None}, history.read_bytes()

    shipped = {preset: outcome(preset) for preset in PRESETS}
    assert not os.path.exists(cache), "A preset needed the compiler."
    output(program, "compile", **user)
    differing = [preset for preset in PRESETS if outcome(preset) != shipped[preset]]
    assert not differing, f"These runs depend on the processor: {differing}"
    print(f"All {len(PRESETS)} presets run the same with shipped kernels as with this processor's.")
    return user


def try_command_line(bundle, user):
    folder, program = user["cwd"], bundle / "muga"
    (folder / "mine.py").write_text(PLUGIN)
    (folder / "study.toml").write_text(STUDY)
    for problem in ("ones-in-front", "compiled-ones"):
        settings = "--plugin", "mine.py", "--set", f"problem.name={problem}"
        summary = json.loads(output(program, "run", "mga-mz1", *settings, "--json", **user))
        assert summary["best_fitness"] == 20, summary
    for study, *settings in (
        ("study.toml", "--plugin", "mine.py"),
        ("tie-rule", "--set", "runs=3"),
    ):
        out = folder / f"{study}-results"
        output(program, "study", study, *settings, "--jobs", "2", "--out", out, **user)
        assert (out / "report.html").stat().st_size > 1000
    book = openpyxl.Workbook()
    for row in (("Capacity", 10), ("value", "weight"), (10, 5), (40, 4), (30, 6), (50, 3)):
        book.active.append(row)
    book.save(folder / "items.xlsx")
    assert json.loads(output(program, "run", "items.xlsx", "--json", **user))["best_fitness"] == 90
    print("Plug-ins, studies and spreadsheets work.")


def try_all(bundle, user):
    try_window(bundle, user)
    try_command_line(bundle, try_same_runs(bundle, user))


def time_first_launches(bundle, user):
    """From the launch, through a click on the start page, to the first generation on screen."""
    print(f"{'Preset':24} Seconds  Of the processor")
    for preset in sys.argv[2:] or PRESETS:
        cache, began = str(user["cwd"] / f"cache of {preset}"), time.time()
        report = tour(bundle, with_variables(user, MUGA_CACHE=cache, TOUR_PRESET=preset))
        ended, spent = report["evolving"][preset]
        print(f"{preset:24} {ended - began:7.2f}  {spent:16.2f}", flush=True)


def main():
    bundle = DIST / ("MuGA.app/Contents/MacOS" if sys.platform == "darwin" else "MuGA")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        user = {"cwd": Path(folder), "env": os.environ | {"MUGA_STATE": folder}}
        (time_first_launches if sys.argv[1:2] == ["--time"] else try_all)(bundle, user)


if __name__ == "__main__":
    main()
