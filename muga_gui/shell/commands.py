"""Commands are declared once, and get a menu entry, a shortcut and perhaps a button."""

from collections.abc import Callable

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit, QMenu, QMenuBar, QWidget

from muga_gui.style import theme

MENUS = ("&File", "&Edit", "&Run", "&Plug-ins", "&View", "&Help")
_MAC_ROLES = {"Quit": QAction.MenuRole.QuitRole, "About MuGA": QAction.MenuRole.AboutRole}
"""The commands that macOS keeps in the application's own menu."""


def _finish_typing() -> None:
    """A tool button or a shortcut leaves the focus in a field, whose text would not count yet."""
    field = QApplication.focusWidget()
    if isinstance(field, QLineEdit) and field.isModified():
        field.editingFinished.emit()


class Commands:
    """The window's commands, by their text without mnemonic or ellipsis: `commands["Reset"]`."""

    def __init__(self, bar: QMenuBar) -> None:
        self._bar = bar
        self.menus = {title.replace("&", ""): bar.addMenu(title) for title in MENUS}
        for menu in self.menus.values():
            menu.menuAction().setVisible(False)
            menu.setToolTipsVisible(True)
        self._actions: dict[str, QAction] = {}
        self._owners: dict[QAction, QWidget] = {}
        self._on_the_run: list[QAction] = []
        self._groups: dict[QMenu, dict[int, QAction]] = {}
        """The separator that ends each group of a menu."""

    def __getitem__(self, name: str) -> QAction:
        return self._actions[name]

    def add(
        self,
        menu: str,
        text: str,
        shortcut: str | QKeySequence.StandardKey,
        slot: Callable[..., object],
        *,
        tip: str = "",
        icon: str = "",
        checkable: bool = False,
        group: int = 5,
        owner: QWidget | None = None,
        on_the_run: bool = False,
    ) -> QAction:
        """Add a command. The slot of a checkable one receives its state.

        Separators part a menu's groups, which stand in order of their numbers. A command with an
        `owner` exists only while that workspace is shown, and one that acts `on_the_run` only while
        the run is in view.
        """
        action = QAction(text, self._bar)
        action.setShortcut(QKeySequence(shortcut))
        keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        name = text.replace("&", "").rstrip("…")
        action.setToolTip(f"{tip or name} ({keys})" if keys else tip or name)
        action.setObjectName(name)
        action.setCheckable(checkable)
        action.triggered.connect(_finish_typing)
        if checkable:
            action.toggled.connect(slot)
        else:
            action.triggered.connect(lambda: slot())
        self.set_icon(action, icon)
        self.place(menu, action, group, on_the_run)
        self._actions[name] = action
        self._bar.window().addAction(action)  # Its keys then work while the menus are hidden.
        if owner:
            self._owners[action] = owner
        return action

    def place(
        self, menu_name: str, action: QAction, group: int = 5, on_the_run: bool = False
    ) -> None:
        """Put an action, or a submenu's, at the end of a group."""
        # On macOS, Qt would guess from the text, and take "Setup panel" for the preferences.
        action.setMenuRole(_MAC_ROLES.get(action.objectName(), QAction.MenuRole.NoRole))
        menu = self.menus[menu_name]
        menu.menuAction().setVisible(True)
        ends = self._groups.setdefault(menu, {})
        if group not in ends:
            earlier = [number for number in ends if number < group]
            actions = menu.actions()
            place = actions.index(ends[max(earlier)]) + 1 if earlier else 0
            ends[group] = (
                menu.insertSeparator(actions[place]) if actions[place:] else menu.addSeparator()
            )
        menu.insertAction(ends[group], action)
        if on_the_run:
            self._on_the_run.append(action)

    def set_icon(self, action: QAction, name: str) -> None:
        if name:
            action.setProperty("outline", name)
            action.setIcon(theme.icon(name))

    def show_for(self, workspace: QWidget, shows_the_run: bool) -> None:
        for action, owner in self._owners.items():
            action.setVisible(owner is workspace)
        for action in self._on_the_run:
            action.setVisible(shows_the_run)
        for menu in self.menus.values():
            commands = (action for action in menu.actions() if not action.isSeparator())
            menu.menuAction().setEnabled(any(action.isVisible() for action in commands))

    def restyle(self) -> None:
        for action in self._bar.findChildren(QAction):
            self.set_icon(action, action.property("outline"))
