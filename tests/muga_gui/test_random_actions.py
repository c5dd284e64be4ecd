"""A seeded user who does anything in any order.

MUGA_ACTIONS and MUGA_ACTIONS_SEED set a longer run, or another.

Half the actions come while the worker is busy, so what the window offers then depends on timing.
Each action therefore has random numbers of its own, and ranks its candidates by name: a seed always
gives the same kinds of action, and the same target wherever that target is on offer.
"""

import gc
import os
import random
import shutil
from collections import Counter
from functools import partial

import pytest
from PySide6.QtCore import QEvent, QPoint, QSettings, Qt, QTimer
from PySide6.QtGui import QAction, QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QMessageBox,
    QSlider,
    QWidget,
)

import engine
import resources
from muga_gui.app import new_window
from muga_gui.shell.tabs import TABS

ACTIONS = int(os.environ.get("MUGA_ACTIONS", 150))
SEED = int(os.environ.get("MUGA_ACTIONS_SEED", 1))
TYPED = ["", "0", "1", "2", "3", "7", "0.5", "-1", "65", "1e99", "abc", "<b>", "11110000", "1*0*"]


class User:
    def __init__(self, folder, settle):
        self.folder, self.settle, self.done = folder, settle, []
        self.begin_action(0)
        (folder / "items.csv").write_text("name,value,weight,capacity\na,3,2,4\nb,4,3,4\nc,1,1,4\n")
        (folder / "broken.muga").write_bytes(b"PK\3\4 not a run")
        shutil.copy(resources.FOLDER / "presets/classroom.toml", folder)
        self.open_window()

    def begin_action(self, number):
        self.seed = f"{SEED} {number}"
        self.random = random.Random(self.seed)

    def one_of(self, candidates, name_of=str):
        """Unlike a draw by index, this is not changed by another candidate's coming or going."""
        seen = Counter()

        def rank(candidate):
            seen[name := name_of(candidate)] += 1
            return random.Random(f"{self.seed} {name} {seen[name]}").random()

        return min(candidates, key=rank, default=None)

    def open_window(self):
        self.window = new_window(QSettings(str(self.folder / ".ini"), QSettings.Format.IniFormat))
        self.window.session.guards.clear()
        self.window.show()
        self.window.session.load("classroom")

    def close_window(self):
        self.window.session.guards.clear()
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def answer_file_dialog(self, dialog):
        name = f"{self.random.randrange(3)}"
        if dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            return self.folder / name
        if dialog.fileMode() == QFileDialog.FileMode.Directory:
            return self.folder / f"folder {name}"
        return self.any_file()

    def any_file(self):
        # A dialog never offers a half-written draft, whose name starts with a dot.
        return self.one_of(self.folder.glob("[!.]*.*"), lambda path: path.name)

    def pick(self, kind):
        found = [w for w in self.window.findChildren(kind) if w.isVisible() and w.isEnabled()]
        return self.one_of(found, QWidget.accessibleName)

    def command(self):
        actions = self.window.menuBar().findChildren(QAction)
        usable = [a for a in actions if a.isVisible() and a.isEnabled() and not a.menu()]
        action = self.one_of([a for a in usable if a.text() != "&Quit"], QAction.objectName)
        self.done.append(action.text())
        action.trigger()

    def transport(self):
        session, frame = self.window.session, self.window.session.frame
        name = self.random.choice(["run", "pause", "step", "seek", "speed"])
        self.done.append(name)
        if name == "seek":
            session.seek(self.random.randint(0, frame.end if frame else 0))
        elif name == "speed":
            session.set_speed(self.random.choice([5, 100, 1000]))
        else:
            getattr(session, name)()

    def button(self):
        if button := self.pick(QAbstractButton):
            self.done.append(f"button {button.text() or button.toolTip()}")
            button.click()

    def choose(self):
        if (box := self.pick(QComboBox)) and box.count():
            box.setCurrentIndex(self.random.randrange(box.count()))
            self.done.append(f"{box.accessibleName()} -> {box.currentText()}")
            box.textActivated.emit(box.currentText())

    def type(self):
        if field := self.pick(QLineEdit):
            text = self.random.choice(TYPED)
            self.done.append(f"{field.accessibleName()} <- {text!r}")
            field.selectAll()
            QTest.keyClick(field, Qt.Key.Key_Delete)
            QTest.keyClicks(field, text + "\r")

    def slide(self):
        if slider := self.pick(QSlider):
            self.done.append(f"slide {slider.accessibleName()}")
            slider.setValue(self.random.randint(slider.minimum(), slider.maximum()))

    def click(self):
        area = self.window.centralWidget()
        point = QPoint(self.random.randrange(area.width()), self.random.randrange(area.height()))
        target: QWidget = area.childAt(point) or area
        self.done.append(f"click {type(target).__name__} in {type(target.parent()).__name__}")
        QTest.mouseClick(target, Qt.MouseButton.LeftButton, pos=target.mapFrom(area, point))

    def switch(self):
        self.done.append(name := self.random.choice(list(TABS)))
        self.window.open_workspace(name)

    def drop(self):
        self.done.append(f"open {(path := self.any_file()).name}")
        self.window.open_path(path)

    def preset(self):
        self.done.append(name := self.random.choice(list(engine.presets())))
        self.window.session.load(name)

    def relaunch(self):
        self.done.append("close and open")
        self.close_window()
        self.open_window()

    def act(self, number):
        self.begin_action(number)
        thorough, patient = self.random.random() < 0.01, self.random.random() < 0.5
        weights = {
            self.command: 22, self.transport: 22, self.button: 14, self.choose: 8, self.type: 8,
            self.click: 12, self.switch: 6, self.slide: 2, self.drop: 3, self.preset: 2.5,
            self.relaunch: 0.5,
        }  # fmt: skip
        self.random.choices(list(weights), list(weights.values()))[0]()
        QTest.qWait(1)
        gc.collect(2 if thorough else 1)
        if patient:
            self.settle(self.window.session)


def dismiss_dialogs(chance):
    for widget in filter(QWidget.isVisible, QApplication.topLevelWidgets()):
        if isinstance(widget, QMessageBox):
            QTimer.singleShot(0, widget, chance.choice(widget.buttons()).click)
        elif isinstance(widget, QDialog) and QApplication.activeModalWidget() in (widget, None):
            QTimer.singleShot(0, widget, widget.close)  # closing may ask a question in turn
    if popup := QApplication.activePopupWidget():
        popup.close()


@pytest.mark.timeout(300 + ACTIONS)
def test_nothing_a_user_does_breaks_the_window(qapp, qtbot, tmp_path, monkeypatch, caplog):
    qapp.setStyle("Fusion")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("secrets.randbelow", random.Random(SEED).randrange)  # the seeds of runs
    user = User(tmp_path, lambda session: qtbot.waitUntil(lambda: session.idle, timeout=180_000))
    monkeypatch.setattr("muga_gui.widgets.dialogs._ask", user.answer_file_dialog)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda _: True)
    janitor = QTimer(interval=150)
    janitor.timeout.connect(partial(dismiss_dialogs, random.Random(SEED)))
    janitor.start()
    try:
        with qtbot.captureExceptions() as raised:
            for number in range(ACTIONS):
                user.act(number)
                assert not raised, user.done[-25:]
                assert not [r.message for r in caplog.records if r.name == "muga"], user.done[-25:]
                if frame := user.window.session.frame:
                    assert frame.snapshot.copies.sum() == frame.snapshot.statistics["individuals"]
                    assert 0 <= frame.generation <= frame.end
    finally:
        user.close_window()
        janitor.stop()
        print(*user.done, sep="\n")  # shown with a failure, or with -s
