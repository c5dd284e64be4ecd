"""What holds in every workspace: names, tooltips, keys, and room on a small screen."""

from collections import Counter
from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QEventLoop, Qt, QTimer, QUrl
from PySide6.QtGui import QAction, QImage, QKeySequence, QShortcut
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSpinBox,
    QApplication,
    QCheckBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QPushButton,
    QScrollArea,
    QSlider,
    QWidget,
)

from muga_gui.plots.time_plots import TimePlot
from muga_gui.plugins.file_view import ComponentList
from muga_gui.shell.tabs import TABS
from muga_gui.style import theme
from muga_gui.widgets.manual import Manual
from muga_gui.workspaces.debug.branches import BranchPanel
from tests.muga_gui.conftest import PATIENCE, scaled

CONTROLS = (QLineEdit, QComboBox, QAbstractSpinBox, QSlider, QCheckBox, QPushButton)


def controls(window):
    return [
        widget
        for widget in window.findChildren(QWidget)
        if isinstance(widget, CONTROLS)
        and widget.isVisible()
        and not isinstance(widget.parent(), CONTROLS)
    ]


def name_of(control):
    return control.accessibleName() or (isinstance(control, QAbstractButton) and control.text())


def mnemonics(actions):
    return [QKeySequence.mnemonic(action.text()) for action in actions if action.isVisible()]


def colours_of(widget):
    """How many of a widget's pixels have each colour."""
    image = widget.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.constBits(), np.uint32) & 0xFFFFFF
    return Counter({f"#{rgb:06x}": count for rgb, count in Counter(pixels.tolist()).items()})


def repeated(keys):
    counts = Counter(key.toString() for key in keys if not key.isEmpty())
    return [key for key, count in counts.items() if count > 1]


@pytest.fixture
def tour(window, settle):
    def visit():
        for name in TABS:
            window.open_workspace(name)
            settle(window)
            QApplication.processEvents()
            yield name

    return visit()


def test_every_control_has_a_name_and_a_tooltip_and_is_reached_by_tab(window, tour, qtbot):
    with qtbot.waitActive(window):
        window.activateWindow()
    for name in tour:
        shown = controls(window)
        assert [c for c in shown if not (name_of(c) and c.toolTip())] == [], name
        window.tabs.setFocus()
        reached = []
        for _ in range(150):  # A list of links keeps the focus for one press for each link.
            reached.append(focused := QApplication.focusWidget())
            qtbot.keyClick(focused, Qt.Key.Key_Tab)
        assert [name_of(c) for c in shown if c.isEnabled() and c not in reached] == [], name


def test_no_two_commands_share_a_key(window, tour):
    for name in tour:
        actions = [action for action in window.findChildren(QAction) if action.isVisible()]
        keys = [key for action in actions for key in action.shortcuts()]
        keys += [s.key() for s in window.findChildren(QShortcut) if s.parent().isVisible()]
        assert repeated(keys + mnemonics(window.menuBar().actions())) == [], name
        for title, menu in window.commands.menus.items():
            assert repeated(mnemonics(menu.actions())) == [], (name, title)


def test_a_presentation_with_a_compared_fits_a_small_screen(window, tour, qtbot):
    def assert_it_fits(name):
        workspace = window.workspace(name)
        assert workspace.size() == workspace.parent().size(), name  # so nothing scrolls

    screen = scaled(1366, 768)
    window.session.compare(True)
    window.commands["Presentation mode"].setChecked(True)
    try:
        window.showNormal()
        window.resize(screen)
        window.notices.dismiss()
        for name in tour:
            qtbot.waitUntil(partial(assert_it_fits, name))  # a tab may still be filling in
        window.open_workspace("simulate")
        last = window.toolbar.widgetForAction(window.commands["Extinction now"])
        qtbot.waitUntil(last.isVisible)
    finally:
        window.commands["Presentation mode"].setChecked(False)


def test_the_largest_text_does_not_grow_the_window(window, settle):
    size = window.size()
    window.session.compare(True)
    try:
        for _ in range(5):
            window.commands["Larger text"].trigger()
        settle(window)
        QApplication.processEvents()
        assert window.size() == size
        simulate = window.workspace("simulate")
        assert simulate.width() >= simulate.minimumSizeHint().width()  # it scrolls, and is not cut
    finally:
        window.commands["Reset layout"].trigger()


def test_changing_tab_dismisses_a_notice_but_not_an_error(window):
    window.notices.show_info("Welcome")
    window.commands["Multiset"].trigger()
    assert window.notices.text == ""
    window.notices.show_error("Cannot be read")
    window.commands["Simulate"].trigger()
    assert window.notices.text == "Cannot be read"


def test_a_penalised_mean_does_not_flatten_the_fitness_plot(window, settle):
    window.session.step(40)
    window.session.extinguish()
    window.session.step(5)
    frame = settle(window)
    low, high = window.workspace("simulate").plots.plots["fitness"].view.viewRange()[1]
    assert 0 < low < frame.snapshot.statistics["best"] < high < 2500


def test_a_mistyped_preset_is_answered_with_the_one_that_was_meant(launch, settle):
    settle(window := launch("sga-knapsak"))
    assert "sga-knapsack" in window.notices.text


def test_a_folder_is_opened_as_a_studys(window, qtbot, tmp_path):
    window.open_path(tmp_path)
    assert window.workspace_name == "studies"
    qtbot.waitUntil(lambda: tmp_path.name in window.notices.text)  # it holds no study


def test_a_link_in_the_manual_goes_to_its_heading(window):
    window.commands["User guide"].trigger()
    manual = window.findChild(Manual)
    manual.browser.anchorClicked.emit(QUrl("user-guide.md#the-view-menu"))
    assert manual.browser.verticalScrollBar().value() > 0


def test_the_manual_lists_its_pages_by_part_and_the_contents_lead_to_them(window):
    window.commands["Contents of the manual"].trigger()
    manual = window.findChild(Manual)
    assert manual.browser.toPlainText().startswith("The MuGA manual")
    QTest.keyClick(manual.contents, Qt.Key.Key_Down)  # It passes over the title of the part.
    assert manual.browser.toPlainText().startswith("User guide")
    manual.browser.anchorClicked.emit(QUrl("studies.md"))
    manual.browser.anchorClicked.emit(QUrl("#measures"))
    assert manual.contents.item(manual.contents.currentRow() - 1).text() == "RUN A STUDY"
    assert manual.browser.verticalScrollBar().value() > 0


def in_the_event_loop(*commands):
    """Qt passes a new font on differently once its event loop is running, as in the app."""
    loop = QEventLoop()
    for command in commands:
        QTimer.singleShot(0, command.trigger)
    QTimer.singleShot(50, loop.quit)
    loop.exec()
    QApplication.processEvents()


def test_the_tabs_follow_each_change_of_text_size(window):
    before = QApplication.font().pointSizeF()
    try:
        in_the_event_loop(window.commands["Larger text"])
        assert window.tabs.font().pointSizeF() == QApplication.font().pointSizeF() > before
    finally:
        window.commands["Reset layout"].trigger()


def test_the_window_goes_on_painting_after_a_change_of_theme_in_mid_frame(window, qtbot):
    painted = []

    class Probe(QWidget):
        def paintEvent(self, event):
            painted.append(self)

    probe = Probe(window)
    probe.show()
    for dark in (True, False):
        window.update()
        window.commands["Dark theme"].setChecked(dark)
        qtbot.wait(30)
        painted.clear()
        probe.update()
        qtbot.waitUntil(lambda: bool(painted))


def test_what_is_hidden_takes_a_new_theme_and_text_size_only_when_shown(window):
    commands = window.commands
    commands["User guide"].trigger()
    manual, simulate = window.findChild(Manual), window.workspace("simulate")
    manual.hide()
    window.open_workspace("multiset")
    button = simulate.findChild(QPushButton)
    icon, row = button.iconSize().height(), simulate.table.rowHeight(0)
    sheet = manual.styleSheet()
    try:
        in_the_event_loop(commands["Dark theme"], commands["Larger text"], commands["Larger text"])
        assert (simulate.table.rowHeight(0), manual.styleSheet()) == (row, sheet)
        in_the_event_loop(commands["Simulate"], commands["User guide"])
        for part in (simulate.plots.plots["fitness"].canvas, simulate.table, manual.browser):
            assert colours_of(part).most_common(1)[0][0] == theme.DARK.surface
        for widget in (button, simulate.table, manual.browser):
            assert widget.font().pointSizeF() == QApplication.font().pointSizeF()
        assert button.iconSize().height() > icon and simulate.table.rowHeight(0) > row
    finally:
        commands["Dark theme"].setChecked(False)
        commands["Reset layout"].trigger()


@pytest.fixture
def largest_text(window):
    """`largest_text()` sets 200%, after the test has opened what it looks at."""
    yield lambda: in_the_event_loop(*[window.commands["Larger text"]] * 5)
    in_the_event_loop(window.commands["Reset layout"])


def test_the_benchs_checks_stay_in_sight_with_large_text(window, largest_text, qtbot):
    bench = window.open_workspace("bench")
    qtbot.waitUntil(lambda: window.session.idle and not bench.runner.busy, timeout=PATIENCE)
    largest_text()
    qtbot.waitUntil(lambda: bench.width() <= window.width())
    assert bench.checks.isVisible() and bench.controls.isVisible()


@pytest.mark.parametrize("name", ["simulate", "studies"])
def test_large_text_leaves_no_part_of_a_form_out_of_reach(window, settle, largest_text, name):
    workspace = window.open_workspace(name)
    settle(window)
    largest_text()
    for area in workspace.findChildren(QScrollArea):
        if area.isVisible() and area.widget().width() > area.viewport().width():
            assert area.horizontalScrollBar().isVisible()


def test_lists_grow_with_the_text(window, settle, largest_text):
    window.open_workspace("debug")
    window.commands["Show plug-ins"].trigger()
    settle(window)
    components, tree = window.findChild(ComponentList), window.findChild(BranchPanel).tree
    largest_text()
    assert tree.viewport().height() >= tree.topLevelItemCount() * tree.sizeHintForRow(0) > 0
    assert components.columnWidth(2) > components.fontMetrics().horizontalAdvance("Encoding")


def test_a_setup_opened_from_a_tab_that_has_no_run_is_shown(window, settle, tmp_path):
    (tmp_path / "ones.toml").write_text('problem.name = "onemax"')
    for front, after in (("multiset", "simulate"), ("debug", "debug")):
        window.open_workspace(front)
        window.open_path(tmp_path / "ones.toml")
        assert settle(window).setup["problem.name"] == "onemax"
        assert window.workspace_name == after


def test_another_problem_starts_with_no_row_selected(window, settle):
    table = window.workspace("simulate").table
    table.selectRow(3)
    window.session.load("classroom")
    settle(window)
    assert not table.selected_rows()


def test_the_plots_keep_their_dots_after_an_edit_at_generation_0(window, settle):
    window.commands["Extinction now"].trigger()
    settle(window)
    canvas = window.workspace("simulate").plots.plots["diversity"].canvas
    assert colours_of(canvas)[theme.colours.multiset] > 9


def test_the_charts_over_time_have_no_half_generations(window):
    window.open_workspace("debug").views.setCurrentIndex(1)
    plots = window.findChildren(TimePlot)
    assert {plot.axes["bottom"].tickSpacing(0, 2, 600)[0][0] for plot in plots} == {1}


def test_large_text_does_not_push_the_fitness_out_of_a_narrow_table(window, largest_text, qtbot):
    table = window.open_workspace("debug").table
    largest_text()
    qtbot.wait(50)
    assert table.horizontalHeader().length() <= table.viewport().width()


def test_the_toolbar_shrinks_with_the_text_after_a_change_of_speed(window, largest_text, settle):
    shown = next(each for each in window.toolbar.findChildren(QLabel) if "a second" in each.text())
    before = shown.minimumWidth()
    largest_text()
    window.commands["Faster"].trigger()
    settle(window)
    in_the_event_loop(window.commands["Reset layout"])
    assert shown.minimumWidth() == before


def test_macos_moves_only_quit_and_about_to_the_applications_menu(window):
    window.open_workspace("simulate")
    entries = [action for menu in window.commands.menus.values() for action in menu.actions()]
    moved = [
        action.objectName()
        for action in entries
        if not action.isSeparator() and action.menuRole() != action.MenuRole.NoRole
    ]
    assert moved == ["Quit", "About MuGA"]
