"""The start page, the words that a beginner reads, and presenting."""

import math
import tomllib

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication, QComboBox

import engine
import resources
from engine.core.registry import all_components
from engine.setups.algorithms import ALGORITHMS
from engine.setups.catalogue import catalogue
from engine.setups.presets import FIRST_PRESET, described_presets
from engine.setups.tables import PLAIN_TABLES
from engine.stages.roles import ROLES
from muga_gui.session.setup_text import summary
from muga_gui.shell.tabs import TABS
from muga_gui.style import theme
from muga_gui.views.run_text import row_sentence
from muga_gui.widgets.glossary import explanations, meanings
from muga_gui.widgets.prose import Prose
from muga_gui.workspaces.simulate.first_population import FirstPopulationDialog, first_population


def test_every_preset_has_a_title_a_topic_and_pictures():
    listed = catalogue()["presets"]
    assert listed[0]["name"] == FIRST_PRESET
    assert len({each["title"] for each in listed}) == len(listed) == len(engine.presets())
    pictures = {path.stem for path in (resources.FOLDER / "thumbnails").iterdir()}
    assert pictures == {each["name"] + theme for each in listed for theme in ("", "-dark")}


def test_every_label_belongs_to_something():
    names, keys = {f"algorithm.{name}" for name in ALGORITHMS}, set()
    for table, parameters in PLAIN_TABLES.items():
        keys |= {f"{table}.{key}" for key in parameters}
    for each in (each for role in ROLES for each in all_components(role)):
        names.add(f"{each.role}.{each.name}")
        keys |= {
            f"{each.role}{at}.{key}" for key in each.parameters for at in ("", f".{each.name}")
        }
    labels = tomllib.loads((resources.FOLDER / "labels.toml").read_text("utf-8"))
    assert (labels["names"].keys() - names, labels["keys"].keys() - keys) == (set(), set())


def test_one_click_on_the_start_page_evolves_something(launch, qtbot, settle):
    window = launch(None)
    start = window.workspace("start")
    assert window.workspace_name == "start"
    qtbot.mouseClick(start.cards["salesman"], Qt.MouseButton.LeftButton)
    qtbot.waitUntil(lambda: window.session.running, timeout=180_000)
    assert (window.workspace_name, window.session.frame.source) == ("simulate", "salesman")
    window.session.pause()
    start.cards["textbook"].click()
    assert (settle(window).end, window.workspace_name) == (0, "step_through")
    window.open_workspace("simulate")
    start.at_launch.setChecked(False)
    assert settle(launch(None)).source == FIRST_PRESET
    assert window.workspace_name == "simulate"


def test_the_title_and_the_start_page_name_the_open_setup(window, settle, tmp_path):
    title = described_presets()["mga-knapsack"].title
    assert window.windowTitle() == f"{title} — MuGA"
    window.session.change({"population.size": 9})
    settle(window)
    assert window.windowTitle() == f"{title} (changed) — MuGA"
    (path := tmp_path / "a&amp;b.toml").write_text('problem.name = "onemax"')
    window.open_path(path)
    settle(window)
    assert window.windowTitle() == "a&amp;b.toml — MuGA"
    assert "a&amp;amp;b.toml" in window.open_workspace("start").recent.text()


def test_simulate_says_what_the_problem_is_and_when_it_is_solved(window, settle):
    introduction = window.workspace("simulate").introduction
    assert window.session.setup.problem.row_meaning in introduction.problem.text
    assert introduction.goal.text.startswith("It is solved when the fitness rises to 1,920.")
    window.session.step(100)
    evaluations = settle(window).snapshot.findings.evaluations_to_optimum
    assert introduction.goal.text.startswith("Solved.")
    assert f"{evaluations:,} evaluations" in introduction.goal.text


def test_a_row_is_read_aloud():
    first = {"population.first": ["00000001", *["00000111"] * 3], "population.size": 2}
    snapshot = engine.Simulation(engine.load("classroom", first)).snapshot()
    assert row_sentence(snapshot, 1, "It") == (
        "It has 3 copies: equal individuals with indexes 1 to 3, each of fitness 3."
    )


def test_a_term_explains_itself_where_it_stands(qtbot):
    qtbot.addWidget(prose := Prose("Test", lines=1))
    prose.resize(900, 30)
    prose.set_text("Alleles and whatever else there may be")
    assert meanings()["allele"] in prose.explanation_at(QPoint(3, 3))
    assert (
        prose.explanation_at(QPoint(prose.fontMetrics().horizontalAdvance("Alleles and wha"), 3))
        == ""
    )
    assert meanings()["support"] in explanations("support") and explanations("supportive") == ""


@pytest.mark.parametrize(
    ("table", "line"),
    [
        ("selection", "Tournament of 2"),
        ("mutation", "Bit flip, rate 0.03"),
        ("problem", "16 genes"),
    ],
)
def test_a_folded_line_sums_its_table_up(table, line):
    assert summary(engine.load(FIRST_PRESET), table) == line


def test_problems_are_grouped_by_kind_of_gene(window):
    choice = window.workspace("simulate").setup_panel.forms["problem"].choice
    headings = [n for n in range(choice.count()) if not choice.model().item(n).isEnabled()]
    for name, kind in (("onemax", "bits"), ("sphere", "real numbers"), ("tsp", "ordering")):
        assert kind in choice.itemText(max(n for n in headings if n < choice.findText(name)))


def test_the_first_population_is_typed_with_copies(window, qtbot, settle):
    window.session.load("classroom")
    settle(window)
    window.workspace("simulate").setup_panel.first.click()
    dialog = window.findChild(FirstPopulationDialog)
    dialog.text.setPlainText('3 x 11110000\n\n"0000 0001",\n0011')
    dialog.start.click()
    qtbot.waitUntil(lambda: dialog.error.text().startswith("Line 4: '0011'"))
    dialog.text.setPlainText('3 x 11110000\n\n"0000 0001",\n')
    with qtbot.waitSignal(dialog.accepted):
        dialog.start.click()
    snapshot = settle(window).snapshot
    assert (snapshot.copies.tolist(), snapshot.fitness.tolist()) == ([3, 1], [4, 1])


def test_typed_genotypes_may_be_only_a_part_of_the_population():
    setup = engine.load("classroom")
    assert first_population("11110000", setup, False) == {"population.first": ["11110000"]}
    assert first_population(" \n", setup, True) == {"population.first": None}


def test_only_workspaces_that_show_the_run_can_drive_it(window, settle):
    for name, tab in TABS.items():
        window.open_workspace(name)
        settle(window)
        assert window.commands["Run"].isEnabled() == tab.shows_the_run
        assert window.toolbar.isVisible() == (name in ("simulate", "debug"))


def test_a_notice_moves_nothing(window):
    def places():
        QApplication.processEvents()
        return window.timeline.geometry(), window.workspace("simulate").geometry()

    before = places()
    window.notices.show_error("A long error. " * 60)
    assert places() == before and window.notices.isVisible()
    assert window.notices.geometry().bottom() == window.rect().bottom()


def test_the_page_keys_turn_pages_even_if_a_list_has_the_focus(window, qtbot, settle):
    with qtbot.waitActive(window):
        window.activateWindow()

    def press(workspace, key):
        box = next(each for each in workspace.findChildren(QComboBox) if each.isVisible())
        chosen = box.currentText()
        box.setFocus()
        qtbot.keyClick(box, key)
        assert box.currentText() == chosen
        return settle(window)

    assert press(window.workspace("simulate"), Qt.Key.Key_PageDown).generation == 1
    assert press(window.workspace("simulate"), Qt.Key.Key_PageUp).generation == 0
    lessons = window.open_workspace("lessons", "1-multisets")
    settle(window)
    assert press(lessons, Qt.Key.Key_PageDown).edits  # The first press runs the page.
    press(lessons, Qt.Key.Key_PageDown)
    assert lessons.page_number == 1


def test_a_lesson_leaves_the_speed_alone(window, settle):
    speeds = []
    window.session.speed_changed.connect(speeds.append)
    lessons = window.open_workspace("lessons", "3-why-copies")
    settle(window)
    lessons.turn_page(1)
    window.session.set_speed(math.inf)
    assert settle(window).generation > 0 and lessons.page_number == 0
    assert speeds == [math.inf]


def test_a_presentation_drops_the_rest_keeps_the_keys_and_ends_with_escape(window, qtbot, settle):
    window.commands["Presentation mode"].setChecked(True)
    try:
        with qtbot.waitActive(window):
            window.activateWindow()
        window.notices.show_info("Not for an audience")
        assert not any(part.isVisible() for part in (window.menuBar(), window.tabs, window.notices))
        assert theme.line_scale > 1
        qtbot.keyClick(window.workspace("simulate").table, Qt.Key.Key_F6)
        assert settle(window).generation == 1
        qtbot.keyClick(window.workspace("simulate").table, Qt.Key.Key_Escape)
        assert (window.presenting, window.tabs.isVisible(), theme.line_scale) == (False, True, 1)
    finally:
        window.commands["Presentation mode"].setChecked(False)


def test_a_solution_that_has_died_is_not_passed_off_as_present(window, settle):
    window.session.step(100)
    window.session.extinguish()
    settle(window)
    assert "has died" in window.workspace("simulate").introduction.goal.text


def test_pausing_past_a_stop_rule_does_not_blame_the_rule(window, qtbot, settle):
    window.session.load(FIRST_PRESET)
    window.session.set_speed(1000)
    window.session.run()
    solved = settle(window).generation
    assert "optimum was found" in window.notices.text
    window.session.run()
    qtbot.waitUntil(lambda: window.session.frame.generation > solved)
    window.session.pause()
    settle(window)
    assert window.notices.text == ""


def test_a_change_in_mid_run_says_so_and_offers_a_fresh_start(window, qtbot, settle):
    window.session.step(5)
    settle(window)
    window.session.change({"mutation.probability": 0.2})
    assert not settle(window).is_worth_saving
    assert window.notices.text == "The change applies from generation 5 on."
    window.notices.buttons[0].click()
    qtbot.waitUntil(lambda: window.session.running, timeout=180_000)
    frame = window.session.frame
    assert (frame.edits, frame.first_setup["mutation.probability"]) == ((), 0.2)
