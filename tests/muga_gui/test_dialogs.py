"""File dialogs."""

from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QStyle, QWidget

from muga_gui.widgets import dialogs


def test_a_file_dialog_has_icons_without_searching_the_disk(qtbot, save_as, tmp_path):
    qtbot.addWidget(parent := QWidget())
    QIcon.setThemeSearchPaths([str(tmp_path)])
    save_as(None)
    dialogs.ask_open_path(parent, "Open")
    assert all(path.startswith(":") for path in QIcon.themeSearchPaths())
    assert not parent.style().standardIcon(QStyle.StandardPixmap.SP_DirIcon).isNull()
