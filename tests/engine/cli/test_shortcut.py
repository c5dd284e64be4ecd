import configparser
import plistlib
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock

import pytest

from engine.cli import launchers
from engine.cli.launchers import desktop_entry


@pytest.mark.skipif(sys.platform != "linux", reason="it would change this user's real menu")
def test_it_adds_a_launcher_that_opens_saved_runs(muga, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert muga("shortcut")[0] == 0
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(tmp_path / "applications/muga-gui.desktop")
    assert entry["Desktop Entry"]["Exec"] == f'"{sys.executable}" "-P" "-m" "muga_gui" %f'
    assert "*.muga" in (tmp_path / "mime/packages/muga-gui.xml").read_text()
    assert (tmp_path / "icons/hicolor/scalable/apps/muga-gui.svg").exists()


def test_a_path_stays_a_path():
    assert r'Exec="/a b/\\$x 5%%/\\"é" %f' in desktop_entry(['/a b/$x 5%/"é'], "icon")


def test_the_macos_launcher_starts_as_an_apple_silicon_program(tmp_path, monkeypatch):
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    contents = launchers._install_on_macos() / "Contents"
    facts = plistlib.loads((contents / "Info.plist").read_bytes())
    assert (facts["LSArchitecturePriority"], facts["NSHighResolutionCapable"]) == (["arm64"], True)
    assert b"-m muga_gui" in (contents / "MacOS" / facts["CFBundleExecutable"]).read_bytes()


@pytest.fixture
def windows(tmp_path, monkeypatch):
    """A Windows whose registry is a dict, and whose Start menu is in the test's folder."""
    registry = {}
    monkeypatch.setenv("APPDATA", str(tmp_path))
    monkeypatch.setattr(launchers, "install", launchers._install_on_windows)
    monkeypatch.setattr(
        launchers, "_register", lambda key, value, name="": registry.update({(key, name): value})
    )
    link = tmp_path / "Microsoft/Windows/Start Menu/Programs/MuGA.lnk"
    return SimpleNamespace(registry=registry, link=link)


def test_windows_gets_a_link_and_offers_muga_for_setups(muga, windows, monkeypatch):
    monkeypatch.setattr(subprocess, "run", lambda _, env, **__: Path(env["MUGA_LINK"]).touch())
    assert muga("shortcut")[:2] == (0, f"Added {windows.link}\n")
    assert list(windows.link.parent.iterdir()) == [windows.link]
    assert (r".toml\OpenWithProgids", "MuGA.Setup") in windows.registry
    assert (".toml", "") not in windows.registry
    for kind in (windows.registry[".muga", ""], "MuGA.Setup"):
        assert windows.registry[rf"{kind}\shell\open\command", ""].endswith('muga_gui "%1"')


@pytest.mark.parametrize("error", [None, FileNotFoundError(), subprocess.CalledProcessError(1, "")])
def test_a_link_that_powershell_did_not_make_is_not_claimed(muga, windows, monkeypatch, error):
    windows.link.parent.mkdir(parents=True)
    windows.link.write_bytes(b"an old link")
    monkeypatch.setattr(subprocess, "run", Mock(side_effect=error))
    status, said, message = muga("shortcut")
    assert (status, said) == (1, "") and "PowerShell did not add MuGA" in message
    assert windows.link.read_bytes() == b"an old link"
