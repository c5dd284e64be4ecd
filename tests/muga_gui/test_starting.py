"""The `muga-gui` command: its arguments, and a start that fails."""

import sys

import pytest
from PySide6.QtWidgets import QDialog

from muga_gui import app
from tests.muga_gui.conftest import run_python

PLUGIN = """
import engine

@engine.problem(engine.Bits(6))
def sevens(genes):
    return 7 * genes.sum()
"""
CITIES = """NAME: box
TYPE: TSP
DIMENSION: 4
EDGE_WEIGHT_TYPE: EUC_2D
NODE_COORD_SECTION
1 0 0
2 40 0
3 40 30
4 0 30
EOF
"""
FAILING_START = """
import sys
from pathlib import Path
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QMessageBox
from muga_gui.shell import crashes
from muga_gui import app

def read_and_close():
    for box in running.topLevelWidgets():
        if isinstance(box, QMessageBox) and box.isVisible():
            print(box.text())
            box.close()

crashes.log_path = lambda: Path({log!r})
sys.modules[{module!r}] = None
running = app.application()
QTimer.singleShot(0, read_and_close)
app.main()
"""


@pytest.mark.parametrize("module", ["muga_gui.shell.window", "pyqtgraph"])
def test_a_failure_before_the_window_is_built_gives_a_dialog_and_a_log(tmp_path, module):
    log = tmp_path / "logs" / "errors.log"
    ended = run_python(FAILING_START.format(log=str(log), module=module))
    assert ended.returncode == 1, ended.stderr
    assert ended.stdout.startswith("MuGA could not start") and module in ended.stdout
    assert "Traceback" in log.read_text("utf-8") and module in log.read_text("utf-8")


def test_each_plugin_option_is_passed_on(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["muga-gui", "a.toml", "--plugin", "b.py", "--plugin", "c.py"])
    monkeypatch.setattr(app.crashes, "open_log", lambda: None)
    monkeypatch.setattr(app, "application", lambda: None)
    monkeypatch.setattr(app, "open_window", lambda _, *given: sys.exit(given))
    with pytest.raises(SystemExit) as ended:
        app.main()
    source, plugins, _ = ended.value.code
    assert (source, [path.name for path in plugins]) == ("a.toml", ["b.py", "c.py"])


def test_a_plugin_on_the_command_line_runs_before_the_setup_opens(launch, settle, tmp_path):
    (tmp_path / "mine.py").write_text(PLUGIN)
    (tmp_path / "mine.toml").write_text('problem.name = "sevens"\npopulation.first = ["111111"]')
    frame = settle(launch(str(tmp_path / "mine.toml"), tmp_path / "mine.py"))
    assert frame.snapshot.statistics["best_ever"] == 42


def test_a_missing_plugin_is_named(launch, settle, tmp_path):
    settle(window := launch(None, tmp_path / "absent.py"))
    assert "absent.py" in window.notices.text


def test_a_problem_file_on_the_command_line_starts_a_run(launch, settle, tmp_path):
    (tmp_path / "cities.tsp").write_text(CITIES)
    frame = settle(launch(str(tmp_path / "cities.tsp")))
    assert (frame.setup["problem.name"], frame.snapshot.statistics["best_ever"]) == ("tsp", 140)


def test_a_problem_file_that_lacks_something_opens_in_the_preview(launch, settle, tmp_path):
    (tmp_path / "items.csv").write_text("value,weight\n3,1\n4,2\n")
    settle(window := launch(str(tmp_path / "items.csv")))
    (dialog,) = [each for each in window.findChildren(QDialog) if each.isVisible()]
    assert "items.csv" in dialog.windowTitle()
    dialog.reject()
