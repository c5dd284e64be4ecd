import gc
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from PySide6.QtCore import QEvent, QSettings, QSize, Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QApplication, QMessageBox

from muga_gui import app
from muga_gui.features import saved_runs

PATIENCE = 180_000  # milliseconds; a first use compiles kernels


def scaled(width, height):
    """A size that is meant for DejaVu Sans, enlarged if this machine's font is wider or taller."""
    metrics = QFontMetrics(QApplication.font())
    wider, taller = metrics.horizontalAdvance("0") / 8, metrics.height() / 14
    return QSize(round(width * max(1, wider)), round(height * max(1, taller)))


def run_python(code):
    """Run a script in a process of its own, for what may end that process."""
    project = Path(app.__file__).parents[1]
    return subprocess.run([sys.executable, "-c", code], cwd=project, capture_output=True, text=True)


def type_into(qtbot, field, text):
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)


@pytest.fixture(autouse=True)
def garbage_is_collected_as_in_the_app():
    """Only on this thread and between Qt's calls, since a widget freed anywhere else crashes."""
    gc.disable()
    yield
    gc.collect()
    gc.enable()


@pytest.fixture
def settle(qtbot):
    """`settle(window)` waits until the worker has answered every job and is not running."""

    def wait(window):
        session = window.session
        qtbot.waitUntil(lambda: session.idle and not session.running, timeout=PATIENCE)
        return session.frame

    return wait


@pytest.fixture
def window(qapp, settle, tmp_path, monkeypatch):
    """The real window, shown, on the preset mga-knapsack. It never stops to ask about saving."""
    monkeypatch.setattr(saved_runs, "ask_to_save", lambda *_: saved_runs.Answer.Discard)
    qapp.setStyle("Fusion")
    window = app.new_window(QSettings(str(tmp_path / "settings.ini"), QSettings.Format.IniFormat))
    window.resize(scaled(1366, 740))
    window.show()
    window.session.load("mga-knapsack")
    settle(window)
    yield window
    window.session.guards.clear()
    window.close()
    window.deleteLater()
    qapp.sendPostedEvents(None, QEvent.Type.DeferredDelete)


@pytest.fixture
def launch(window, monkeypatch):
    """`launch(source)` does to the test's window what `muga-gui SOURCE` does to a new one."""
    application = SimpleNamespace(file_opened=SimpleNamespace(connect=lambda _slot: None))
    monkeypatch.setattr(app, "application", lambda: application)
    monkeypatch.setattr(app, "new_window", lambda _settings: window)
    monkeypatch.setattr(sys, "setswitchinterval", lambda _seconds: None)
    monkeypatch.setattr(gc, "freeze", lambda: None)
    return lambda source, *plugins: app.open_window(QSettings(), source, plugins)


@pytest.fixture
def save_as(monkeypatch):
    """`save_as(path)` is what the user types in every file dialog from now on."""
    return lambda path: monkeypatch.setattr("muga_gui.widgets.dialogs._ask", lambda _dialog: path)


@pytest.fixture
def questions(monkeypatch):
    """Its `texts` are those of the message boxes so far. Each gets the button named `answer`."""
    asked = SimpleNamespace(texts=[], answer="Cancel")

    def answer(box):
        asked.texts.append(box.text())
        next(b for b in box.buttons() if b.text().replace("&", "") == asked.answer).click()

    monkeypatch.setattr(QMessageBox, "exec", answer)
    return asked
