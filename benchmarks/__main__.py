"""Runs the timing scripts one after another, and prints one Markdown report."""

import argparse
import ast
import os
import pkgutil
import platform
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

from llvmlite import binding

FOLDER = Path(__file__).parent
WINDOWED = ("lines", "pictures", "soak", "stalls", "stepping", "tabs", "timeline", "window")
SLOW = (
    *("baseline", "bbob", "defaults", "features", "laws", "linkage", "optima", "quality"),
    *("soak", "tours"),
)
"""They take many minutes, and run only when named."""


def has_display() -> bool:
    return sys.platform != "linux" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))


def report(name: str) -> bool:
    """Print one script's section. Returns whether all went well."""
    source = ast.parse((FOLDER / f"{name}.py").read_text("utf-8"))
    print(f"\n## `python -m benchmarks.{name}`\n\n{ast.get_docstring(source)}\n", flush=True)
    if name in WINDOWED and not has_display():
        print("Left out: there is no display.")
        return True
    line = [sys.executable, "-m", f"benchmarks.{name}"]
    status = subprocess.run(line, cwd=FOLDER.parent, check=False).returncode
    if status:
        print(f"\nFailed with status {status}.")
    return status == 0


def main() -> None:
    scripts = [each.name for each in pkgutil.iter_modules([str(FOLDER)]) if each.name != "__main__"]
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"only these, of: {', '.join(scripts)}")
    names = parser.parse_args().names or [name for name in scripts if name not in SLOW]
    if unknown := sorted(set(names) - set(scripts)):
        parser.error(f"there is no script called {unknown[0]}; choose from {', '.join(scripts)}")
    print(
        f"# Benchmarks\n\n{os.cpu_count()} cores ({binding.get_host_cpu_name()}), "
        f"{platform.system()}, Python {platform.python_version()}, numba {version('numba')}."
    )
    outcomes = [report(name) for name in names]
    sys.exit(0 if all(outcomes) else 1)


if __name__ == "__main__":
    main()
