"""The multiset paper's runs on one core and on two, the whole command, and two large studies."""

import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import psutil

import engine
from engine.studies.design.drafts import Draft

LARGE = """
runs = 2500
setup = { base = "mga-knapsack", population.size = 16, stop.generations = 250 }
sweep.selection.size = [1, 2, 3, 4]
"""
SUITE = """
runs = 15
setup.stop.evaluations = 5000
problems.bbob = { function = "1-24", dimensions = 5 }
algorithms = { recommended = {}, cma-es = {}, de = {} }
"""


def main_runs(runs: int, jobs: int) -> tuple[float, float]:
    """Wall and CPU seconds, without the experiment of Figure 2."""
    draft = Draft.read("multiset-paper").with_value(("experiments", "rescaling"), None)
    study = engine.load_study(draft.document, {"runs": runs})
    wall, cpu = time.perf_counter(), time.process_time()
    engine.run_study(study, jobs=jobs)
    return time.perf_counter() - wall, time.process_time() - cpu


def command(*arguments: object) -> tuple[float, int]:
    """The seconds and the peak megabytes of `muga study`, with its worker processes."""
    began, peak = time.perf_counter(), 0
    line = [sys.executable, "-m", "engine.cli", "study", *map(str, arguments), "--jobs", "2"]
    with psutil.Popen(line, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.Error):
                family = [process, *process.children()]
                peak = max(peak, sum(each.memory_info().rss for each in family))
            time.sleep(0.05)
    assert process.returncode == 0
    return time.perf_counter() - began, peak >> 20


def main() -> None:
    main_runs(1, 1)
    (one, one_cpu), (two, two_cpu) = main_runs(64, 1), main_runs(64, 2)
    print("| Study | Seconds | |\n|---|--:|---|")
    print(f"| The paper's 384 main runs, one worker | {one:.1f} | {one_cpu:.1f} s of CPU |")
    print(f"| The same, two workers | {two:.1f} | {two_cpu:.1f} s of CPU, {one / two:.2f} × |")
    with tempfile.TemporaryDirectory() as name:
        large = Path(name, "large.toml")
        large.write_text(LARGE)
        for label, source in (("`multiset-paper`", "multiset-paper"), ("10,000 short runs", large)):
            seconds, megabytes = command(source, "--out", tempfile.mkdtemp(dir=name))
            print(f"| {label}, from launch to report | {seconds:.1f} | {megabytes} MB |")
        if find_spec("ioh"):
            suite, out = Path(name, "suite.toml"), Path(name, "suite")
            suite.write_text(SUITE)
            for label, arguments in (
                ("24 BBOB functions × 3 algorithms × 15 runs", (suite, "--out", out)),
                ("Its report and SVG figures", (out, "--export-only", "--figures", out / "svg")),
            ):
                seconds, megabytes = command(*arguments)
                print(f"| {label} | {seconds:.1f} | {megabytes} MB |")


if __name__ == "__main__":
    main()
