"""Install MuGA in .venv beside this file, then open the app or run the tests.

python launch.py [SETUP]              open the window
python launch.py test [PYTEST ARGS]   run the tests; no display is needed
python launch.py bundle               build the self-contained app in dist/
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = Path(os.environ.get("MUGA_VENV", ROOT / ".venv"))
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def install(extras: str) -> None:
    """Does nothing when the environment already matches pyproject.toml."""
    stamp = ENVIRONMENT / f"installed{extras}.toml"
    wanted = (ROOT / "pyproject.toml").read_bytes()
    if stamp.exists() and stamp.read_bytes() == wanted:
        return
    print(f"Installing MuGA in {ENVIRONMENT}", flush=True)
    if not PYTHON.exists():
        subprocess.run([sys.executable, "-m", "venv", ENVIRONMENT], check=True)
    subprocess.run([PYTHON, "-m", "pip", "install", "-q", "-e", f".{extras}"], cwd=ROOT, check=True)
    stamp.write_bytes(wanted)


def main(arguments: list[str]) -> int:
    if sys.version_info < (3, 11):  # noqa: UP036 (this script runs before pip can check)
        sys.exit("MuGA needs Python 3.11 or later.")
    if arguments[:1] == ["test"]:
        install("[test]")
        return subprocess.call([PYTHON, "-m", "pytest", "-n", "auto", *arguments[1:]], cwd=ROOT)
    if arguments[:1] == ["bundle"]:
        install("[bundle]")
        recipe = ["-m", "PyInstaller", "--noconfirm", "packaging/muga.spec"]
        return subprocess.call([PYTHON, *recipe], cwd=ROOT)
    install("")
    return subprocess.call([PYTHON, "-P", "-m", "muga_gui", *arguments])


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
