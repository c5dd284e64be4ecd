from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from muga_gui.plugins import panel


def test_new_plug_in_copies_an_example_and_opens_it(window, settle, save_as, tmp_path, monkeypatch):
    opened = []
    monkeypatch.setattr(panel, "open_in_editor", lambda path, _: opened.append(path) or True)
    save_as(tmp_path / "mine.py")

    def choose():
        dialog = QApplication.activeModalWidget()
        dialog.start.show_value("The 1/5 rule")
        dialog.accept()

    QTimer.singleShot(0, choose)
    window.commands["New plug-in"].trigger()
    setup = settle(window).setup
    assert (setup["problem.name"], setup["mutation.name"]) == ("bowl", "one-fifth")
    assert opened == [tmp_path / "mine.py"] and "def one_fifth" in opened[0].read_text()
