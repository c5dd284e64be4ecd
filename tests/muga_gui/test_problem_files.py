import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent
from PySide6.QtWidgets import QApplication, QDialog, QMessageBox

from muga_gui.style import theme
from muga_gui.views import fields

TRIP = "Name,Value,Weight,Capacity\n<b>Tent,8,4,6\nRope,3,2,6\nAnvil,9,50,6\n"


def shown_dialog(window):
    return next(dialog for dialog in window.findChildren(QDialog) if dialog.isVisible())


@pytest.fixture
def drop(window, qtbot, tmp_path):
    """Drops a file with that text on the window, and returns the dialog once it has read it."""

    def dropped(text):
        path, data = tmp_path / "dropped", QMimeData()
        path.write_text(text)
        data.setUrls([QUrl.fromLocalFile(path)])
        held = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
        window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, *held))
        dialog = shown_dialog(window)
        qtbot.waitUntil(lambda: not dialog.busy)
        return dialog

    return dropped


@pytest.fixture
def editor(window, drop, settle):
    drop(TRIP).open_button.click()
    settle(window)
    window.commands["Edit the items"].trigger()
    return shown_dialog(window)


def cells(model):
    return [[model.text(row, column) for column in range(3)] for row in range(model.rowCount())]


def paste(editor, text, row, column):
    QApplication.clipboard().setText(text)
    editor.table.setCurrentIndex(editor.model.index(row, column))
    editor.buttons["Paste"].click()


def test_a_dropped_file_is_previewed_and_then_run_with_the_defaults(window, drop, settle):
    dialog = drop(TRIP)
    assert cells(dialog.items)[0] == ["<b>Tent", "8", "4"]
    assert window.session.setup["problem.file"] is None
    dialog.open_button.click()
    setup = settle(window).setup
    assert (setup.problem.optimum, setup["problem.constraint"]) == (11, "repair")


def test_a_file_opened_from_the_start_page_is_shown(window, drop, settle):
    window.open_workspace("start")
    drop("side,area\n" + "".join(f"{n},{n * n}\n" for n in range(2, 9))).open_button.click()
    assert settle(window).setup["problem.target"] == "area"
    assert window.workspace_name == "simulate"


def test_the_dialog_stays_if_the_user_keeps_the_run(window, drop):
    dialog = drop(TRIP)
    window.session.guards.append(lambda: False)
    dialog.open_button.click()
    assert dialog.isVisible() and window.session.idle


def test_the_user_chooses_columns_and_capacity_when_the_file_has_none(window, drop, settle, qtbot):
    dialog = drop("a;4;8\nb;2;3\n")
    assert "line 1: there is no header" in dialog.message.text()
    for column, role in ((0, "name"), (1, "value"), (2, "value"), (1, "weight")):
        assert not dialog.open_button.isEnabled()
        choice = dialog.file_view.choices[column]
        choice.setCurrentText(role)
        choice.textActivated.emit(role)
        qtbot.waitUntil(lambda: not dialog.busy)
    assert cells(dialog.items) == [["a", "8", "4"], ["b", "3", "2"]]
    assert "capacity" in dialog.message.text() and not dialog.open_button.isEnabled()
    qtbot.keyClicks(dialog.capacity, "4,5")
    qtbot.keyClick(dialog.capacity, Qt.Key.Key_Return)
    problem = settle(window).setup.problem
    assert (problem.capacity, problem.optimum) == (4.5, 8)


@pytest.mark.parametrize(
    ("text", "note"), [("2 9\n8 4\n1 2\n", "value before the weight"), ("-1 2\n3 4\n", "a plane")]
)
def test_the_preview_says_what_was_assumed_and_offers_the_columns(drop, text, note):
    dialog = drop(text)
    assert note in dialog.notes.text() and dialog.notes.isVisible()
    assert len(dialog.file_view.choices) == 2
    dialog.reject()


def test_a_bad_file_leaves_the_run_alone(window, drop, settle):
    setup, dialog = window.session.frame.setup, drop("2 9\n8 4\n1 -2\n")
    assert "line 3: the weight -2 is negative" in dialog.message.text()
    dialog.accept()
    dialog.reject()
    assert settle(window).setup is setup


def test_an_instance_is_chosen_in_the_dialog(window, drop, settle, qtbot):
    dialog = drop("".join(f"k\nn 1\nc {capacity}\n1,8,4,1\n-----\n" for capacity in (3, 5)))
    dialog.instance.setValue(2)
    qtbot.waitUntil(lambda: not dialog.busy)
    dialog.open_button.click()
    assert settle(window).setup.problem.capacity == 5


@pytest.mark.parametrize(
    ("text", "kind"), [("p cnf 2 1\n1 -2 0\n", "maxsat"), ("x,y\n0,0\n0,3\n4,0\n", "tsp")]
)
def test_other_kinds_of_file_open_too(window, drop, settle, text, kind):
    dialog = drop(text)
    assert kind in dialog.facts.toPlainText()
    dialog.keep_operators.setChecked(True)
    dialog.open_button.click()
    assert settle(window).setup["problem.name"] == kind
    assert not window.commands["Edit the items"].isEnabled()


def test_the_forms_button_keeps_the_operators(window, settle, qtbot, tmp_path, monkeypatch):
    (tmp_path / "items").write_text("value,weight\n8,4\n")
    monkeypatch.setattr(fields, "ask_open_path", lambda *_: tmp_path / "items")
    form = window.workspace("simulate").setup_panel.forms["problem"]
    assert form.fields["columns"].isHidden()
    form.fields["file"].focusProxy().click()
    dialog = shown_dialog(window)
    qtbot.waitUntil(lambda: not dialog.busy)
    qtbot.keyClicks(dialog.capacity, "5")
    dialog.open_button.click()
    setup = settle(window).setup
    assert (setup["problem.constraint"], setup["mutation.probability"]) == ("penalty", 0.01)
    assert form.fields["items"].isHidden() and not form.fields["columns"].isHidden()
    form.fields["file"].edited.emit(None)
    assert settle(window).setup.problem.capacity == 1473.5


def test_items_are_typed_pasted_removed_and_applied(window, editor, settle):
    editor.model.setData(editor.model.index(1, 2), "1,5")
    editor.table.selectRow(2)
    editor.buttons["Remove"].click()
    editor.buttons["Add"].click()
    paste(editor, "Pão\t2\t0,25\r\nMap\t1\t0,25\r\n", 2, 0)
    editor.buttons["Undo"].click()
    editor.buttons["Redo"].click()
    editor.buttons["Add"].click()
    editor.apply_button.click()
    problem = settle(window).setup.problem
    assert problem.items.names == ("<b>Tent", "Rope", "Pão", "Map")
    assert (problem.weights.tolist(), problem.optimum) == ([4, 1.5, 0.25, 0.25], 14)


def test_cells_pasted_with_headers_replace_the_items(editor):
    paste(editor, "Weight\tColour\tProfit\tCapacity\n2\tred\t7\t30\n", 1, 1)
    assert (cells(editor.model), editor.capacity.text()) == ([["Item 1", "7", "2"]], "30")
    editor.done(0)


def test_bad_cells_are_refused_and_no_edit_is_lost(editor, monkeypatch):
    before = cells(editor.model)
    paste(editor, "1\n-2\n", 0, 1)
    assert "line 2: the value -2 is negative" in editor.message.text()
    assert cells(editor.model) == before
    editor.model.setData(editor.model.index(1, 2), "")
    editor.apply_button.click()
    assert editor.message.text() == "Item 2 has no weight."
    monkeypatch.setattr(QMessageBox, "question", lambda *_: QMessageBox.StandardButton.Cancel)
    editor.reject()
    assert editor.isVisible()
    editor.done(0)


def test_the_best_selection_is_pictured_listed_and_exported(
    window, drop, settle, tmp_path, monkeypatch
):
    drop(TRIP).open_button.click()
    settle(window)
    pictures = window.workspace("simulate").panel.pictures
    image = pictures.currentWidget().grab().toImage()
    lines = (
        sum(image.pixelColor(x, y).name() == theme.colours.good for x in range(image.width()))
        for y in range(image.height())
    )
    green = next(filter(None, lines))  # the gauge is the topmost thing in this colour
    assert green == pytest.approx((image.width() - 16) / 1.2, abs=8)  # full to the capacity
    pictures.setCurrentIndex(1)
    assert [row[0] for row in cells(pictures.currentWidget().model)] == ["<b>Tent", "Rope"]
    monkeypatch.setattr("muga_gui.shell.saving.ask_save_path", lambda *_: tmp_path / "best.csv")
    window.commands["Export the best selection"].trigger()
    settle(window)
    assert "2,Rope,3,2,6" in (tmp_path / "best.csv").read_text()


def test_many_items_are_pasted_and_copied_in_the_background(editor, qtbot):
    text = "".join(f"Thing {number}\t{number}\t2\n" for number in range(1, 25_001))
    paste(editor, text + "Last\t1\tlight\n", 0, 0)
    qtbot.waitUntil(editor.isEnabled)
    assert "line 25001" in editor.message.text().replace(",", "") and len(editor.items) == 3
    paste(editor, text, 0, 0)
    assert len(editor.items) == 3 and not editor.isEnabled()
    qtbot.waitUntil(editor.isEnabled)
    assert len(editor.items) == 25_000 and editor.focusWidget() is editor.table
    QApplication.clipboard().clear()
    editor.table.selectAll()
    editor.copy()
    assert not QApplication.clipboard().text()
    qtbot.waitUntil(editor.isEnabled)
    assert QApplication.clipboard().text() == text
    editor.done(0)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("p edge 2 1\ne 1 2\n", "2,1,0"),
        ("job,machine,duration\n=Door,Saw,3\n=Door,Lathe,2\n", "'=Door,2,Lathe,2,3,5"),
    ],
)
def test_a_graph_or_a_shop_is_opened_and_its_solution_exported(
    window, drop, settle, tmp_path, monkeypatch, text, line
):
    drop(text).open_button.click()
    settle(window)
    monkeypatch.setattr("muga_gui.shell.saving.ask_save_path", lambda *_: tmp_path / "best.csv")
    assert not window.commands["Export the best selection"].isEnabled()
    window.commands["Export the best colouring or schedule"].trigger()
    settle(window)
    assert (tmp_path / "best.csv").read_text().splitlines()[-1] == line


def test_the_user_types_a_capacity_for_each_of_several_weights(window, drop, settle, qtbot):
    dialog = drop("name,value,w1,w2\na,5,3,1\nb,6,1,4\nc,2,1,1\n")
    assert "no capacities are given" in dialog.message.text()
    qtbot.keyClicks(dialog.capacities, "4; 2,5")
    qtbot.waitUntil(dialog.open_button.isEnabled)
    dialog.open_button.click()
    setup = settle(window).setup
    assert (setup["problem.capacities"], setup.problem.optimum) == ((4, 2.5), 7)


def test_a_dropped_table_gives_a_formula_for_the_chosen_column(
    window, settle, qtbot, drop, save_as, tmp_path
):
    rows = (f"{m},5;{(2 * m + 1) * (m % 4)};{2 * (m % 4)}\n" for m in range(12))
    dialog = drop("mass;momentum;speed\n" + "".join(rows))
    dialog.target.edited.emit("momentum")
    qtbot.waitUntil(lambda: not dialog.busy)
    dialog.open_button.click()
    settle(window)
    window.session.step(5)
    settle(window)
    window.commands["Copy the formula as LaTeX"].trigger()
    qtbot.waitUntil(lambda: QApplication.clipboard().text().startswith(r"$\mathit{momentum} = "))
    save_as(path := tmp_path / "formula.py")
    window.commands["Export the formula"].trigger()
    qtbot.waitUntil(path.exists)
    exec(path.read_text("utf-8"), module := {})
    assert module["predict"](mass=30.0, speed=7.0) == pytest.approx(210)
