import pytest
from PySide6.QtCore import QPoint, Qt

from tests.setups import small

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def sandbox(window, settle):
    workspace = window.open_workspace("multiset")
    settle(window)
    return workspace


@pytest.fixture
def press(qtbot, window, sandbox, settle):
    def click(name):
        qtbot.mouseClick(sandbox.controls.buttons[name], LEFT)
        settle(window)

    return click


def play_to_end(sandbox):
    sentences = [sandbox.sentence.text()]
    while sandbox.commands["step"].isEnabled():
        sandbox.commands["step"].trigger()
        sandbox.grab()
        sentences.append(sandbox.sentence.text())
    return " ".join(sentences)


def copies(sandbox):
    return sandbox.canvas.step.state.copies.tolist()


def test_clicked_bits_are_inserted_and_can_be_undone(qtbot, sandbox, press):
    qtbot.mouseClick(sandbox.controls.pad, LEFT, pos=QPoint(3, 8))
    press("insert")
    assert "Insert 01111110" in play_to_end(sandbox)
    assert copies(sandbox) == [3, 2, 2, 1, 1]
    sandbox.commands["undo"].trigger()
    assert copies(sandbox) == [3, 2, 2, 1]
    assert "0.7969" in sandbox.diversity.toPlainText()
    sandbox.commands["redo"].trigger()
    assert copies(sandbox) == [3, 2, 2, 1, 1]


def test_a_clicked_individual_is_removed(qtbot, sandbox, press):
    qtbot.mouseClick(
        sandbox.canvas, LEFT, pos=sandbox.canvas.places.individual_line(4).center().toPoint()
    )
    press("remove")
    assert "copy of 11110000" in play_to_end(sandbox)
    assert copies(sandbox) == [3, 1, 2, 1]


def test_one_click_plays_tables_1_to_5(sandbox, press):
    press("tables")
    assert sandbox.player.playing
    told = play_to_end(sandbox)
    assert all(f"{tables} of Manso" in told for tables in ("Tables 1 to 3", "Table 4", "Table 5"))
    assert copies(sandbox) == [4, 2, 1, 1]


def test_predict_first_waits_for_an_answer_and_judges_it(qtbot, sandbox, press):
    sandbox.controls.predict.click()
    press("insert")
    assert not sandbox.commands["step"].isEnabled()
    qtbot.mouseClick(sandbox.quiz.buttons["5 rows, 9 individuals"], LEFT)
    play_to_end(sandbox)
    assert sandbox.feedback.text().endswith("It is 4 rows, 9 individuals.")


def test_a_bad_genotype_is_refused_and_nothing_changes(sandbox, press):
    sandbox.controls.genotype.setText("1012")
    press("insert")
    assert "4 genes, not 8" in sandbox.controls.error.text()
    assert len(sandbox.player.history.operations) == 1


def test_it_trades_populations_with_the_run(window, sandbox, press):
    window.session.guards.clear()
    window.session.step(30)
    press("start")
    assert window.workspace_name == "simulate"
    assert window.session.frame.snapshot.copies.tolist() == [3, 2, 2, 1]
    window.session.step(3)
    window.open_workspace("multiset")
    press("clear")
    press("take")
    assert copies(sandbox) == window.session.frame.snapshot.copies.tolist()


def test_a_simple_population_starts_a_simple_run(window, sandbox, press, settle):
    window.session.load("sga-knapsack", {"population.size": 8})
    window.session.step(30)
    before = settle(window).snapshot
    assert before.distinct_genotypes < 8
    press("take")
    press("start")
    after = window.session.frame.snapshot
    assert (after.generation, after.setup["population.kind"]) == (0, "simple")
    assert after.setup["population.size"] == 8
    assert sorted(after.genes.tolist()) == sorted(before.genes.tolist())


def test_a_presentation_has_no_side_panel_and_can_still_insert(window, sandbox, press):
    window.commands["Presentation mode"].setChecked(True)
    assert not sandbox.controls.isVisible() and sandbox.controls.genotype.isVisible()
    press("insert")
    play_to_end(sandbox)
    assert copies(sandbox) == [4, 2, 2, 1]
    window.commands["Presentation mode"].setChecked(False)
    assert sandbox.controls.isAncestorOf(sandbox.controls.genotype)
    assert sandbox.controls.genotype.isVisible() and not sandbox.controls.bar.isVisible()


def test_a_genotype_of_thousands_of_reals_is_picked_whole(window, sandbox, press, settle):
    window.session.load(small({"name": "sphere", "dimensions": 3000}))
    settle(window)
    press("take")
    press("insert")
    play_to_end(sandbox)
    assert copies(sandbox) == [2] + [1] * 11
