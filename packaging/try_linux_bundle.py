"""Tries the built Linux bundle as a user would: real clicks, no Python on the path.

    xvfb-run -a -s "-screen 0 1366x768x24" python packaging/try_linux_bundle.py

It needs xdotool and ImageMagick, and leaves its screenshot in dist/.
"""

import json
import os
import pwd
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

DIST = Path(__file__).parents[1] / "dist"
RUN_BUTTON = "585", "44"
STATUS_LINE = "-gravity", "SouthWest", "-crop", "700x22+0+2"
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


def wait_for(condition, seconds):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            sys.exit(f"Nothing happened in {seconds} s.")
        time.sleep(0.02)
    return found


def shown_window():
    search = ["xdotool", "search", "--onlyvisible", "--name", "^MuGA$"]
    return subprocess.run(search, capture_output=True, text=True).stdout.strip()


def status_line(window):
    """Its pixels, or nothing while it is blank."""
    picture = output("import", "-silent", "-window", window, "-depth", "8", "pgm:-")
    pixels = output("convert", "-", *STATUS_LINE, "gray:-", input=picture)
    return pixels if len(set(pixels)) > 8 else b""


def launch(program, user):
    """Seconds until the window shows, and until its run is seen to move."""
    began = time.monotonic()
    with subprocess.Popen([program, "mga-royal-road"], **user) as process:
        try:
            window = wait_for(shown_window, 30)
            shown = time.monotonic() - began
            output("xdotool", "mousemove", "--window", window, *RUN_BUTTON, "click", "1")
            first = wait_for(lambda: status_line(window), 90)
            wait_for(lambda: status_line(window) != first, 10)
            evolving = time.monotonic() - began
            time.sleep(4)
            output("import", "-window", "root", DIST / "bundle.png")
        finally:
            process.terminate()
    return shown, evolving


def try_command_line(program, user):
    folder = user["cwd"]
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
    print("Plug-ins and studies work.")


def main():
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        root.chmod(0o755)
        home, bundle = root / "home", root / "Aplicações de ensino"
        home.mkdir()
        shutil.copytree(DIST / "MuGA", bundle, symlinks=True)
        output("chmod", "-R", "a-w,a+rX", bundle)
        environment = {"HOME": str(home), "PATH": "/nowhere", "LANG": "C.UTF-8"}
        environment |= {"DISPLAY": os.environ["DISPLAY"], "XAUTHORITY": str(home / "authority")}
        shutil.copyfile(os.environ["XAUTHORITY"], home / "authority")
        user = {"env": environment, "cwd": home}
        if os.geteuid() == 0:  # no folder is read-only to root
            user["user"] = pwd.getpwnam("nobody").pw_uid
            output("chown", "-R", "nobody", home)
        print(
            "First launch: window in {:.2f} s, evolving in {:.2f} s".format(
                *launch(bundle / "muga-gui", user)
            )
        )
        kernels = sorted((home / ".cache/muga-gui/kernels").iterdir())
        bundle = bundle.rename(root / "outra pasta")
        second = launch(bundle / "muga-gui", {**user, "cwd": root})
        print("Second launch, moved: window in {:.2f} s, evolving in {:.2f} s".format(*second))
        assert kernels == sorted((home / ".cache/muga-gui/kernels").iterdir()), "It compiled again."
        try_command_line(bundle / "muga", user)
        output("chmod", "-R", "u+w", bundle)


if __name__ == "__main__":
    main()
