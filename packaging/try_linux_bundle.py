"""Tries the built Linux bundle as a user would: real clicks, no Python on the path.

    xvfb-run -a -s "-screen 0 1366x768x24" python packaging/try_linux_bundle.py

Then it does all that try_bundle.py does. It needs xdotool and ImageMagick, and leaves its
screenshot in dist/.
"""

import os
import pwd
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from try_bundle import DIST, output, try_all

RUN_BUTTON = "48", "66"
STATUS_LINE = "-gravity", "SouthWest", "-crop", "700x22+0+2"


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
            seen = set()  # A notice changes the line too, but only a run keeps changing it.
            wait_for(lambda: seen.add(status_line(window)) or len(seen) > 4, 90)
            evolving = time.monotonic() - began
            time.sleep(4)
            output("import", "-window", "root", DIST / "bundle.png")
        finally:
            process.terminate()
    return shown, evolving


def main():
    megabytes = int(output("du", "-sb", DIST / "MuGA").split()[0]) / 1e6
    print(f"The bundle has {megabytes:.0f} MB.")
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
        bundle = bundle.rename(root / "outra pasta")
        second = launch(bundle / "muga-gui", {**user, "cwd": root})
        print("Second launch, moved: window in {:.2f} s, evolving in {:.2f} s".format(*second))
        try_all(bundle, user)
        output("chmod", "-R", "u+w", bundle)


if __name__ == "__main__":
    main()
