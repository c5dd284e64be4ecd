import csv
import math
import xml.etree.ElementTree as ET
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QImage
from PySide6.QtWidgets import QApplication, QToolButton

import engine
from muga_gui.plots.curves import visible
from muga_gui.style import theme
from muga_gui.views.population_model import TableColumn, TableRows
from muga_gui.views.population_table import PopulationTable


@pytest.fixture
def simulate(window):
    return window.workspace("simulate")


def click(qtbot, window, text):
    button = next(b for b in window.toolbar.findChildren(QToolButton) if b.text() == text)
    qtbot.mouseClick(button, Qt.MouseButton.LeftButton)


def type_into(qtbot, simulate, key, text):
    table, name = key.split(".")
    field = simulate.setup_panel.forms[table].fields[name]
    field.selectAll()
    qtbot.keyClicks(field, text)
    qtbot.keyClick(field, Qt.Key.Key_Return)
    return field


def state_after(generations, preset="mga-knapsack", changes=None):
    simulation = engine.Simulation(engine.load(preset, changes))
    simulation.step(generations)
    return simulation.checkpoint()


def test_run_ends_where_the_headless_run_ends_and_says_why(qtbot, window, settle):
    window.session.set_speed(math.inf)
    click(qtbot, window, "Run")
    assert settle(window).snapshot.state == state_after(2500)
    assert "limit of 2,500 generations" in window.notices.text
    assert "best ever 1,920 (optimal)" in window.status.summary.text


def test_pause_step_back_and_reset(qtbot, window, settle):
    click(qtbot, window, "Run")
    qtbot.waitUntil(lambda: window.session.frame.generation >= 2)
    click(qtbot, window, "Pause")
    paused = settle(window).generation
    click(qtbot, window, "Generation")
    assert settle(window).snapshot.state == state_after(paused + 1)
    click(qtbot, window, "Back")
    assert settle(window).snapshot.state == state_after(paused)
    window.session.guards.clear()
    click(qtbot, window, "Reset")
    assert settle(window).end == 0
    window.commands["Bring back the previous run"].trigger()
    assert settle(window).end == paused + 1


def test_closing_mid_run_ends_the_worker(qtbot, window):
    window.session.change({"stop": {}})
    window.session.set_speed(math.inf)
    window.session.run()
    qtbot.waitUntil(lambda: window.session.frame.generation > 100)
    window.session.guards.clear()
    assert window.close()
    assert window.session._worker.isFinished()


def test_a_field_changes_the_setup_and_a_run_under_way_stays(qtbot, window, simulate, settle):
    type_into(qtbot, simulate, "size.size", "64")
    assert len(settle(window).snapshot.copies) == 64
    window.session.step(5)
    type_into(qtbot, simulate, "mutation.probability", "0,05")
    frame = settle(window)
    assert (frame.generation, frame.setup["mutation.probability"]) == (5, 0.05)


def test_a_bad_value_is_refused_beside_its_field(qtbot, window, simulate, settle):
    window.session.step(3)
    before = settle(window).snapshot
    field = type_into(qtbot, simulate, "mutation.probability", "7")
    after = settle(window).snapshot
    assert "from 0 to 1" in simulate.setup_panel.forms["mutation"].error.text()
    assert (after.state, after.setup, field.text()) == (before.state, before.setup, "0.01")


def test_a_bad_file_leaves_the_run(window, settle, tmp_path):
    (tmp_path / "bad.toml").write_text('[problem]\nname = "<b>x</b>"\n')
    window.open_path(tmp_path / "bad.toml")
    assert settle(window).setup == engine.load("mga-knapsack")
    assert "no problem called '<b>x</b>'" in window.notices.text


def test_only_operators_that_fit_are_offered(window, simulate, settle):
    simulate.setup_panel.forms["problem"].choice.textActivated.emit("sphere")
    assert settle(window).setup.problem.encoding.name == "reals"
    choice = simulate.setup_panel.forms["mutation"].choice
    offered = [choice.itemText(place) for place in range(choice.count())]
    assert "gaussian" in offered
    assert "bit-flip" not in offered


def test_compare_runs_the_sga_in_lockstep(window, simulate, settle):
    window.session.step(10)
    window.commands["Compare SGA and MGA"].trigger()
    window.session.step(20)
    frame = settle(window)
    assert frame.compared.snapshot.state == state_after(30, "sga-knapsack")
    assert frame.snapshot.state == state_after(30)
    assert simulate.compared_panel.isVisible()
    assert {source.label for source, _ in simulate.plots.plots["fitness"].curves} == {"MGA", "SGA"}
    window.session.seek(4)
    assert settle(window).compared.snapshot.state == state_after(4, "sga-knapsack")


def test_compare_says_that_an_edit_of_rows_reaches_only_one_run(window, simulate, settle):
    window.session.compare(True)
    window.session.step(5)
    window.session.extinguish()
    window.session.change({"mutation.probability": 0.02})
    window.session.step(5)
    compared = settle(window).compared.snapshot.state
    assert not simulate.edits_note.isVisible()
    simulate.table.selectRow(0)
    window.commands["Remove these rows"].trigger()
    assert settle(window).compared.snapshot.state == compared
    assert simulate.edits_note.isVisible() and "only the left run" in simulate.edits_note.text()
    window.session.seek(7)
    settle(window)
    assert not simulate.edits_note.isVisible()


def test_a_compared_run_shows_the_same_picture_at_the_same_size(window, simulate, settle):
    simulate.panel.pictures.setCurrentIndex(2)
    window.session.compare(True)
    settle(window)
    assert simulate.compared_panel.pictures.currentWidget().title == "Alleles"
    QApplication.processEvents()
    simulate.panel.split.moveSplitter(200, 1)
    assert simulate.compared_panel.split.sizes() == simulate.panel.split.sizes()


def test_the_chosen_picture_stays_when_an_operator_changes(window, simulate, settle):
    simulate.panel.pictures.setCurrentIndex(2)
    window.session.change({"mutation.probability": 0.02})
    settle(window)
    assert simulate.panel.pictures.currentIndex() == 2


@pytest.mark.parametrize(
    ("preset", "label"), [("sga-knapsack", "SGA"), ("extinction-knapsack", "ME-GA")]
)
def test_a_simple_population_is_named_after_its_algorithm(window, simulate, settle, preset, label):
    window.session.load(preset)
    settle(window)
    assert simulate.panel.heading.text.startswith(f"{label} (")


@pytest.mark.parametrize("column", [TableColumn.COPIES, TableColumn.GENOTYPE])
def test_the_table_sorts_and_copies(qtbot, window, simulate, settle, column):
    window.session.step(100)
    settle(window)
    table, model = simulate.panel.table, simulate.panel.table.model()
    assert model.index(0, TableColumn.FITNESS).data() == "★ 1,920"
    table.sortByColumn(column, Qt.SortOrder.AscendingOrder)
    cells = [model.index(line, column).data().zfill(50) for line in range(model.rowCount())]
    assert cells == sorted(cells)
    table.selectRow(2)
    table.copy()
    genotype = model.index(2, TableColumn.GENOTYPE).data()
    qtbot.waitUntil(lambda: QApplication.clipboard().text() == genotype)


def test_columns_widen_for_many_copies_and_long_indexes(qtbot, window):
    rows = TableRows.of(window.session.frame.snapshot)
    rows = replace(rows, copies=np.full_like(rows.copies, 123_456_789))
    qtbot.addWidget(table := PopulationTable())
    table.resize(1000, 300)
    table.show_rows(rows)
    table.show()
    for column in (TableColumn.COPIES, TableColumn.INDEXES):
        needed = table.fontMetrics().horizontalAdvance(table.model().index(0, column).data())
        qtbot.waitUntil(lambda c=column, needed=needed: table.columnWidth(c) >= needed + 12)


def test_infeasible_rows_are_marked(simulate):
    model = simulate.panel.table.model()
    assert model.index(model.rowCount() - 1, TableColumn.FITNESS).data().startswith("✕")


def test_a_curve_really_paints_and_reads_out(window, simulate, settle):
    window.session.step(100)
    evaluations = settle(window).snapshot.statistics["evaluations"]
    simulate.plots.choices.choose("evaluations", True)
    plot = simulate.plots.plots["evaluations"]
    QApplication.processEvents()
    image = plot.canvas.grab().toImage().convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.constBits(), np.uint32)
    assert (pixels == QColor(theme.colours.multiset).rgb()).sum() > 100
    assert f"evaluations: {evaluations:,.0f}" in simulate.plots.read_out(plot, 99.8)


def test_extinction_now_is_archived_and_marked(window, simulate, settle):
    window.session.step(100)
    window.commands["Extinction now"].trigger()
    summary = settle(window).snapshot.summary
    assert (summary["extinctions"], summary["archive_best_fitness"]) == (1, 1920)
    assert summary["final_best_fitness"] < 1920
    assert simulate.plots.plots["fitness"].marked == [100]
    simulate.panel.pictures.setCurrentWidget(simulate.panel.archive)
    assert simulate.panel.archive.model().rowCount() == 13


def test_exports(window, settle, tmp_path, monkeypatch):
    monkeypatch.setattr("muga_gui.shell.saving.ask_save_path", lambda *asked: tmp_path / asked[2])
    window.session.compare(True)
    window.session.step(20)
    settle(window)
    for kind in ("plots as PNG", "plots as SVG", "statistics as CSV"):
        window.commands[f"Export {kind}"].trigger()
    settle(window)
    assert QImage(str(tmp_path / "plots.png")).height() > 600
    assert "Fitness" in "".join(ET.parse(tmp_path / "plots.svg").getroot().itertext())
    texts = ET.parse(tmp_path / "plots.svg").iterfind(".//{*}text")
    assert all(text.get("font-family").endswith("', sans-serif") for text in texts)
    with open(tmp_path / "statistics.csv", encoding="utf-8-sig", newline="") as stream:
        assert [row["run"] for row in csv.DictReader(stream)] == ["MGA"] * 21 + ["SGA"] * 21
    assert engine.load(tmp_path / "statistics.csv.toml") == window.session.setup


def test_a_long_history_is_drawn_with_few_points_and_keeps_its_teeth():
    generations = np.arange(200_000.0)
    points = visible((np.vstack((generations, generations % 1001)),), 0, 2e5, 250)
    assert points.shape[1] < 600
    assert (np.diff(points[0]) >= 0).all()
    assert (points[0, -1], points[1].min()) == (199_999, 0)
    assert points[1].max() > 990


def test_a_command_takes_a_value_that_was_typed_without_enter(window, simulate, settle, qtbot):
    simulate.setup_panel.folds["mutation"].line.setChecked(True)
    field = simulate.setup_panel.forms["mutation"].fields["probability"]
    window.activateWindow()
    field.setFocus()
    qtbot.waitUntil(field.hasFocus)
    field.selectAll()
    qtbot.keyClicks(field, "0.125")
    window.commands["Generation"].trigger()
    assert settle(window).snapshot.state == state_after(1, changes={"mutation.probability": 0.125})
