"""Packs the bundle in dist/ as the one file that users download."""

import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import engine

DIST = Path(__file__).resolve().parents[1] / "dist"


def disk_image(path):
    """It shows the app beside a link to Applications, for the user to drag it there."""
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["ditto", DIST / "MuGA.app", Path(folder, "MuGA.app")], check=True)
        Path(folder, "Applications").symlink_to("/Applications")
        create = ["hdiutil", "create", "-ov", "-format", "UDZO", "-volname", "MuGA"]
        subprocess.run([*create, "-srcfolder", folder, path], check=True)
    return path


def pack():
    system = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
    stem = DIST / f"MuGA-{engine.__version__}-{system}-{platform.machine().lower()}"
    if system == "macos":
        return disk_image(f"{stem}.dmg")
    # A tar file keeps the links and permissions that Linux needs.
    return shutil.make_archive(str(stem), "zip" if system == "windows" else "gztar", DIST, "MuGA")


if __name__ == "__main__":
    print(f"Packed {pack()}")
