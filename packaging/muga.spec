# PyInstaller's recipe. `python launch.py bundle` runs it.

import shutil
import sys
from pathlib import Path

from PyInstaller.utils.hooks import collect_submodules, copy_metadata

ROOT = Path(SPECPATH).parent
sys.path.insert(0, str(ROOT))

import engine
from engine.cli import launchers


def modules_in(package):
    """Components, commands and workspaces are found at run time, so no import names them."""
    paths = (path.relative_to(ROOT).with_suffix("") for path in (ROOT / package).rglob("*.py"))
    return [".".join(path.parts).removesuffix(".__init__") for path in paths if path.name != "__main__"]


def files_in(folder, target):
    return [
        (str(path), str(Path(target) / path.parent.relative_to(ROOT / folder)))
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and (path.suffix not in (".py", ".pyc") or path.parent.name == "examples")
    ]


analysis = Analysis(
    [str(ROOT / "packaging/entry.py")],
    pathex=[str(ROOT)],
    hiddenimports=[
        *modules_in("engine"),
        *modules_in("muga_gui"),
        # numba imports much of itself by name.
        *collect_submodules("numba", lambda name: ".tests" not in name and ".cuda" not in name),
    ],
    datas=[
        (str(ROOT / "engine/__init__.pyi"), "engine"),  # the list of public names
        *files_in("resources", "resources"),
        *files_in("docs", "resources/manual"),
        # A study records these versions.
        *(entry for name in ("numba", "numpy", "scipy") for entry in copy_metadata(name)),
    ],
    excludes=["dask", "distributed", "matplotlib", "tkinter", "pytest", "PIL", "IPython", "mypy"],
    # The kernel cache is keyed on the engine's source, and not on where the bundle lies.
    module_collection_mode={"engine": "pyz+py"},
)
archive = PYZ(analysis.pure)
icon = str(ROOT / "resources" / ("muga.icns" if sys.platform == "darwin" else "muga.ico"))
programs = [
    EXE(archive, analysis.scripts, exclude_binaries=True, name=name, console=console, icon=icon)
    for name, console in (("muga-gui", False), ("muga", True))
]
folder = COLLECT(*programs, analysis.binaries, analysis.datas, name="MuGA")

if sys.platform == "darwin":
    BUNDLE(
        folder,
        name="MuGA.app",
        icon=icon,
        version=engine.__version__,
        # The command-line program would otherwise mark the whole app as having no windows.
        info_plist={**launchers.MAC_DOCUMENTS, "LSBackgroundOnly": False},
    )
elif sys.platform == "linux":
    # The folder can be moved, so its launcher finds the program from its own path, %k.
    beside = ["sh", "-c", 'exec "$(dirname "$0")/muga-gui" "$@"']
    entry = Path(DISTPATH, "MuGA/muga-gui.desktop")
    entry.write_text(launchers.desktop_entry(beside, "muga-gui", "%k %f"))
    entry.chmod(0o755)
    shutil.copyfile(ROOT / "resources/muga.svg", entry.with_suffix(".svg"))
