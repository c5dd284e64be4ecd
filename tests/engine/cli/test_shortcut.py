import configparser
import sys

import pytest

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
