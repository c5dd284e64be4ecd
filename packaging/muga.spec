# PyInstaller's recipe. `python launch.py bundle` runs it.

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from PyInstaller.depend.bindepend import get_imports
from PyInstaller.utils.hooks import collect_submodules, copy_metadata, get_package_paths

ROOT = Path(SPECPATH).parent
sys.path.insert(0, str(ROOT))

import engine
from engine.cli import launchers

UNUSED_PARTS_OF_QT = re.compile(
    r"/translations/"
    r"|/plugins/(egldeviceintegrations|generic|networkinformation|tls)/"
    r"|/imageformats/(lib)?q(pdf|tga|tiff|wbmp|webp)"
    r"|/platforms/libq(eglfs|linuxfb|minimal|vkkhrdisplay|vnc)"
    r"|libqgtk3|virtualkeyboard|opengl32sw"
)
UNUSED_MODULES = [
    *("dask", "distributed", "matplotlib", "tkinter", "pytest", "IPython", "mypy", "openpyxl"),
    *("setuptools", "numba.pycc", "PySide6.QtNetwork", "PySide6.QtTest"),
    *(f"PIL._{part}" for part in ("avif", "webp", "imagingcms", "imagingft", "imagingtk")),
]
# Stripping can break a library that a wheel carries in `.libs`, and those have little to lose.
WORTH_STRIPPING = re.compile(r"libllvmlite|libpython|lib-dynload/|^(numba|numpy|PIL)/")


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


def baseline_kernels():
    folder = Path(workpath, "kernels")
    subprocess.run([sys.executable, ROOT / "packaging/kernels.py", folder], check=True)
    return str(folder), "kernels"


def without_unused_qt(entries):
    return [entry for entry in entries if not UNUSED_PARTS_OF_QT.search(Path(entry[0]).as_posix())]


def drop_unneeded_libraries(analysis):
    """Drop the Linux libraries, such as GTK's, that only the dropped parts of Qt needed."""
    libraries = {Path(name).name: source for name, source, _ in analysis.binaries}
    waiting = [
        Path(name).name
        for name, _, kind in analysis.binaries
        if kind == "EXTENSION" or re.search("/plugins/|libllvmlite|libpython", name)
    ]
    needed = set()
    while waiting:
        if (name := waiting.pop()) in libraries and name not in needed:
            needed.add(name)
            waiting += (Path(each).name for each, _ in get_imports(libraries[name]))
    unneeded = libraries.keys() - needed
    # The links to a library are listed with the data.
    for entries in (analysis.binaries, analysis.datas):
        entries[:] = [entry for entry in entries if Path(entry[0]).name not in unneeded]


def shrink_linux_folder(folder):
    for path in (folder / "_internal").rglob("*.so*"):
        name = path.relative_to(folder / "_internal").as_posix()
        if WORTH_STRIPPING.search(name) and not path.is_symlink():
            subprocess.run(["strip", path], check=True)
    # The two programs differ only on Windows and macOS.
    (folder / "muga").unlink()
    os.link(folder / "muga-gui", folder / "muga")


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
        baseline_kernels(),
        (str(Path(get_package_paths("numba")[1], "_version.py")), "numba"),  # part of their names
        *files_in("resources", "resources"),
        *files_in("docs", "resources/manual"),
        # A study records these versions.
        *(entry for name in ("numba", "numpy", "scipy") for entry in copy_metadata(name)),
    ],
    excludes=UNUSED_MODULES,
    # The kernel cache is keyed on the engine's source, and not on where the bundle lies.
    module_collection_mode={"engine": "pyz+py"},
)
analysis.binaries = without_unused_qt(analysis.binaries)
analysis.datas = without_unused_qt(analysis.datas)
if sys.platform == "linux":
    drop_unneeded_libraries(analysis)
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
        bundle_identifier="org.muga.muga-gui",
        # PyInstaller would describe the first program in alphabetical order, which has no window.
        info_plist={
            **launchers.MAC_PROPERTIES,
            "CFBundleExecutable": "muga-gui",
            "LSBackgroundOnly": False,
        },
    )
elif sys.platform == "linux":
    shrink_linux_folder(Path(DISTPATH, "MuGA"))
    # The folder can be moved, so its launcher finds the program from its own path, %k.
    beside = ["sh", "-c", 'exec "$(dirname "$0")/muga-gui" "$@"']
    entry = Path(DISTPATH, "MuGA/muga-gui.desktop")
    entry.write_text(launchers.desktop_entry(beside, "muga-gui", "%k %f"))
    entry.chmod(0o755)
    shutil.copyfile(ROOT / "resources/muga.svg", entry.with_suffix(".svg"))
