"""Install MuGA in .venv beside this file, then open the app or run the tests.

python launch.py [SETUP]              open the window
python launch.py test [PYTEST ARGS]   run the tests; no display is needed
python launch.py bundle               build the self-contained app in dist/, and pack it in one file
"""

from __future__ import annotations  # so that an old Python gets as far as the message for it

import os
import platform
import subprocess
import sys
import sysconfig
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = Path(os.environ.get("MUGA_VENV", ROOT / ".venv")).absolute()
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def obstacle() -> str:
    """Why numba or Qt cannot be installed with this Python on this computer, if they cannot."""
    if not (3, 11) <= sys.version_info[:2] <= (3, 15):
        return f"MuGA needs Python 3.11 to 3.15, and this is {platform.python_version()}."
    if sys.maxsize < 2**32 or sysconfig.get_config_var("Py_GIL_DISABLED"):
        return "MuGA needs the usual 64-bit Python, not a 32-bit or free-threaded one."
    if sys.platform == "darwin":
        if platform.machine() != "arm64":
            return (
                "MuGA needs a Mac with Apple silicon (M1 or later), and a Python built for it. "
                "This Python runs as an Intel program."
            )
        version = platform.mac_ver()[0]
        if numbers(version) < (14,):
            return f"MuGA needs macOS 14 (Sonoma) or later, and this is {version}."
    if sys.platform == "linux":
        library, version = platform.libc_ver()
        needed = "2.39" if platform.machine() == "aarch64" else "2.34"
        if library == "glibc" and numbers(version) < numbers(needed):
            return f"MuGA needs a Linux with glibc {needed} or later, and this has {version}."
    return ""


def numbers(version: str) -> tuple[int, ...]:
    return tuple(int(part) for part in version.split(".") if part.isdigit())


def install(extras: str) -> None:
    """Does nothing when the environment already matches pyproject.toml."""
    stamp = ENVIRONMENT / f"installed{extras}.toml"
    wanted = (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing MuGA in {ENVIRONMENT}", flush=True)
    steps = [] if PYTHON.exists() else [[sys.executable, "-m", "venv", ENVIRONMENT]]
    for step in (*steps, [PYTHON, "-m", "pip", "install", "-q", "-e", f".{extras}"]):
        if subprocess.call(step, cwd=ROOT):
            sys.exit(f"Installing failed. Mend the cause above, delete {ENVIRONMENT} and retry.")
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    if obstacle():
        sys.exit(obstacle())
    if arguments[:1] == ["test"]:
        install("[test]")
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", *arguments[1:]], cwd=ROOT)
    if arguments[:1] == ["bundle"]:
        install("[bundle]")
        recipe = ["-m", "PyInstaller", "--noconfirm", "packaging/muga.spec"]
        status = subprocess.call([PYTHON, *recipe], cwd=ROOT)
        return status or subprocess.call([PYTHON, "packaging/pack.py"], cwd=ROOT)
    install("")
    return subprocess.call([PYTHON, "-P", "-m", "muga_gui", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
