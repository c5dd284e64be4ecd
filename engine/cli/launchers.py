"""Adds MuGA to the desktop's menu for this user, and makes it open `.muga` files."""

import os
import plistlib
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import resources
from engine.support.errors import RunError

MIME_TYPE = "application/x-muga-run"
_MIME_PACKAGE = f"""<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="{MIME_TYPE}">
    <comment>MuGA run</comment>
    <icon name="muga-gui"/>
    <glob pattern="*.muga"/>
  </mime-type>
</mime-info>
"""
MAC_PROPERTIES = {
    "LSMinimumSystemVersion": "14.0",
    "NSHighResolutionCapable": True,
    "CFBundleDocumentTypes": [
        {"CFBundleTypeName": name, "CFBundleTypeExtensions": [suffix], "LSHandlerRank": rank}
        for name, suffix, rank in (("MuGA run", "muga", "Owner"), ("Setup", "toml", "Alternate"))
    ],
}
# The paths arrive in the environment, so that PowerShell never reads them as code.
_MAKE_LINK = (
    "$ErrorActionPreference = 'Stop'; "
    "$link = (New-Object -ComObject WScript.Shell).CreateShortcut($env:MUGA_LINK); "
    "$link.TargetPath = $env:MUGA_PROGRAM; $link.Arguments = $env:MUGA_ARGUMENTS; "
    "$link.IconLocation = $env:MUGA_ICON; $link.Save()"
)


def window_command() -> list[str]:
    program = Path(sys.executable)
    if getattr(sys, "frozen", False):
        return [str(program.with_stem("muga-gui"))]
    windowless = program.with_name("pythonw.exe")
    # -P keeps a folder called `engine` in the working folder from standing in for ours.
    return [str(windowless if windowless.exists() else program), "-P", "-m", "muga_gui"]


def desktop_entry(command: list[str], icon: str, files: str = "%f") -> str:
    """Returns the text of a freedesktop.org launcher, with that format's two layers of escapes."""

    def quoted(argument: str) -> str:
        for special in '\\"`$':
            argument = argument.replace(special, f"\\{special}")
        return f'"{argument}"'.replace("\\", "\\\\").replace("%", "%%").replace("\n", "\\n")

    return (
        "[Desktop Entry]\nType=Application\nName=MuGA\n"
        "Comment=Watch, teach and debug genetic algorithms\n"
        f"Exec={' '.join(map(quoted, command))} {files}\nIcon={icon}\nTerminal=false\n"
        f"Categories=Education;ComputerScience;\nMimeType={MIME_TYPE};application/toml;\n"
        "StartupWMClass=MuGA\n"
    )


def install() -> Path:
    """Returns the launcher that it made."""
    if sys.platform == "win32":
        return _install_on_windows()
    return _install_on_macos() if sys.platform == "darwin" else _install_on_linux()


def _write(path: Path, content: bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def _install_on_linux() -> Path:
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    icon = (resources.FOLDER / "muga.svg").read_bytes()
    _write(data / "icons/hicolor/scalable/apps/muga-gui.svg", icon)
    _write(data / "mime/packages/muga-gui.xml", _MIME_PACKAGE.encode())
    entry = desktop_entry(window_command(), "muga-gui").encode()
    launcher = _write(data / "applications/muga-gui.desktop", entry)
    for tool, folder in (
        ("update-mime-database", "mime"),
        ("update-desktop-database", "applications"),
    ):
        if shutil.which(tool):
            subprocess.run([tool, data / folder], check=False, capture_output=True)
    return launcher


def _install_on_macos() -> Path:
    bundle = Path.home() / "Applications/MuGA launcher.app"
    script = f'#!/bin/sh\nexec {shlex.join(window_command())} "$@"\n'
    _write(bundle / "Contents/MacOS/launch", script.encode()).chmod(0o755)
    _write(bundle / "Contents/Resources/muga.icns", (resources.FOLDER / "muga.icns").read_bytes())
    facts = {
        **MAC_PROPERTIES,
        "CFBundleName": "MuGA",
        "CFBundleExecutable": "launch",
        "CFBundleIconFile": "muga",
        "CFBundlePackageType": "APPL",
        # A script names no processor, so macOS would start it under Rosetta, as an Intel program.
        "LSArchitecturePriority": ["arm64"],
    }
    _write(bundle / "Contents/Info.plist", plistlib.dumps(facts))
    return bundle


def _install_on_windows() -> Path:
    command, icon = window_command(), str(resources.FOLDER / "muga.ico")
    opening = f'{subprocess.list2cmdline(command)} "%1"'
    for kind, title in (("MuGA.Run", "MuGA run"), ("MuGA.Setup", "MuGA setup")):
        _register(kind, title)
        _register(rf"{kind}\DefaultIcon", icon)
        _register(rf"{kind}\shell\open\command", opening)
    _register(".muga", "MuGA.Run")
    # Other programs use .toml too, so MuGA is only offered under "Open with".
    _register(r".toml\OpenWithProgids", "", name="MuGA.Setup")
    link = Path(os.environ["APPDATA"]) / "Microsoft/Windows/Start Menu/Programs/MuGA.lnk"
    try:
        _make_link(link, command, icon)
    except (OSError, subprocess.SubprocessError):
        raise RunError(
            "A double click now opens .muga files, but PowerShell did not add MuGA to the Start "
            f"menu. To do that yourself, make a shortcut to: {subprocess.list2cmdline(command)}"
        ) from None
    return link


def _register(key: str, value: str, name: str = "") -> None:
    if sys.platform == "win32":
        import winreg

        with winreg.CreateKey(winreg.HKEY_CURRENT_USER, rf"Software\Classes\{key}") as opened:
            winreg.SetValueEx(opened, name, 0, winreg.REG_SZ, value)


def _make_link(link: Path, command: list[str], icon: str) -> None:
    """The link is made under another name, so that an old one cannot pass for it."""
    draft = link.with_stem(f"MuGA-{os.getpid()}")
    passed = {
        "MUGA_LINK": str(draft),
        "MUGA_PROGRAM": command[0],
        "MUGA_ARGUMENTS": subprocess.list2cmdline(command[1:]),
        "MUGA_ICON": icon,
    }
    link.parent.mkdir(parents=True, exist_ok=True)
    shell = ["powershell", "-NoProfile", "-NonInteractive", "-Command", _MAKE_LINK]
    subprocess.run(shell, env=os.environ | passed, check=True, capture_output=True, timeout=60)
    draft.replace(link)
