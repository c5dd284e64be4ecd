"""Installs a built wheel, then the git URL, each in a new environment, and tries both commands."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# The real `muga-gui` entry point, left to play the first page of a lesson and open the manual.
WINDOW = """
import os, sys
from importlib.metadata import entry_points
from muga_gui import app

open_window = app.open_window

def opened(*arguments):
    window = open_window(*arguments)
    window.commands["User guide"].trigger()
    window.open_workspace("lessons", "07-rescaling")
    window.session.frame_changed.connect(
        lambda frame: frame.setup["rescaling.factor"] == 1 and os._exit(0)
    )
    return window

app.open_window = opened
sys.argv = ["muga-gui"]
entry_points(group="gui_scripts")["muga-gui"].load()()
"""


def try_install(source, folder):
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    environment |= {"QT_QPA_PLATFORM": "offscreen", "XDG_CONFIG_HOME": str(folder)}

    def run(*command):
        return subprocess.check_output(command, cwd=folder, env=environment, timeout=900)

    run(sys.executable, "-m", "venv", "venv")
    run(programs / "python", "-m", "pip", "install", "-q", source)
    summary = json.loads(run(programs / "muga", "run", "mga-knapsack", "--json"))
    assert summary["best_fitness"] == 1920, summary
    run(programs / "muga", "study", "tie-rule", "--set", "runs=2", "--out", "results")
    run(programs / "muga-gui", "--help")
    run(programs / "python", "-c", WINDOW)
    print(f"{source} works.")


def main():
    with tempfile.TemporaryDirectory() as name:
        build = [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", name, ROOT]
        subprocess.run(build, check=True)
        for source in (next(Path(name).glob("*.whl")), f"git+{ROOT.as_uri()}"):
            with tempfile.TemporaryDirectory() as folder:
                try_install(source, Path(folder))


if __name__ == "__main__":
    main()
