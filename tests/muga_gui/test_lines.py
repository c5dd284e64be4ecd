"""Three planted bugs are each pinned to their line, by clicks and keys alone."""

import pytest
from PySide6.QtCore import Qt, QUrl

import engine
from engine.bench import Check
from muga_gui.plugins.lines.window import LinesWindow
from muga_gui.widgets.text import tooltip
from tests.muga_gui.conftest import PATIENCE
from tests.planted_bugs import BUGS

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def bugs(tmp_path):
    (tmp_path / "bugs.py").write_text(BUGS)
    return {plugin.name: plugin for plugin in engine.load_plugin(tmp_path / "bugs.py")}


@pytest.fixture
def until(qtbot):
    return lambda condition: qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)


@pytest.fixture
def opened(window, until):
    def wait():
        lines = window.findChild(LinesWindow)
        until(lambda: lines.recording and lines.isActiveWindow())
        return lines

    return wait


def lit(lines):
    return lines.source.lit_text.split(maxsplit=1)[1]


def click_line(qtbot, lines, text):
    place = lines.source.cursorRect(lines.source.document().find(text)).center()
    qtbot.mouseClick(lines.source.viewport(), LEFT, pos=place)


def test_an_off_by_one_is_found_from_the_failure_of_a_run(window, bugs, settle, opened, qtbot):
    window.session.load({"problem": {"name": "n-queens"}, "mutation": {"name": "shift-block"}})
    window.session.step()
    settle(window)
    assert "invalid child" in window.notices.text
    window.notices.buttons[1].click()
    lines = opened()
    assert lit(lines) == "return genes" and "invalid child" in lines.verdict.text()
    repeated = [i for i in lines.variables.items if i.is_repeated and i.name == "returned"]
    assert len(repeated) == 2
    qtbot.mouseClick(lines.variables, LEFT, pos=repeated[0].area.center().toPoint())
    step = lines.recording.steps[lines.index]
    assert lit(lines) != "return genes" and step.variables["genes"].cells is not None
    click_line(qtbot, lines, "genes[end] = moved")
    qtbot.keyClick(lines, Qt.Key.Key_PageUp)
    assert lit(lines) == "for i in range(start, end - 1):" and "The loop " in lines.effect.text()
    assert window.session.frame.generation == 0


def test_an_aliased_view_is_found_from_an_ancestry(window, bugs, settle, until, opened, qtbot):
    window.session.load(engine.load("classroom").changed({"crossover.name": "swap-tails"}))
    window.session.step(3)
    before = settle(window).snapshot.state
    why = window.open_workspace("debug").why
    for row in range(len(before.population)):
        why.explain(3, row)
        until(lambda row=row: why.table.selected_rows() == [row] and why.birth)
        if why.lines.isVisible():
            break
    window.commands["Step through the code line by line"].trigger()
    lines = opened()
    assert "gave the same result" in lines.verdict.text()
    assert lines.draws.item(0).text().startswith("line 19: rng.integers(8) → ")
    for _ in range(2):
        qtbot.keyClick(lines, Qt.Key.Key_PageDown)
    assert lit(lines) == "tail = first[cut:]"
    assert any(item.text.startswith("a view of first") for item in lines.variables.items)
    qtbot.keyClick(lines, Qt.Key.Key_Right)
    assert "Since line 20, tail is a view of first" in lines.warning.text()
    assert settle(window).snapshot.state == before


def test_step_through_opens_the_code_of_an_event(window, bugs, settle, until, opened):
    window.session.load(engine.load("classroom").changed({"crossover.name": "swap-tails"}))
    settle(window)
    tab = window.open_workspace("step_through")
    until(lambda: tab.stepper.playback)
    assert not tab.lines.isVisible()
    crossed = [e for e in tab.stepper.playback.events if e.kind == "mating" and e.crossed]
    tab.stepper.jump(crossed[1].index)
    tab.lines.click()
    lines = opened()
    given = lines.recording.steps[0].variables["first"].cells.tolist()
    assert given == crossed[1].scene.encoding.unpack(crossed[1].parents[0].genes).tolist()
    lines.commands["Previous call"].trigger()
    assert opened().recording.invocation is lines.calls.invocations[0]


def test_a_wrong_mapping_is_found_from_a_check_on_the_bench(window, bugs, until, opened, qtbot):
    window.session.load({"problem": {"name": "n-queens"}})
    bench = window.open_workspace("bench")
    until(lambda: window.session.idle and bench.arrangement.problem.encoding.is_ordering)
    bench.receive(bugs["my-pmx"])
    until(lambda: bench.results.lines.isVisible())
    assert bench.checks.reports[0][Check.VALID].failed
    assert "Gives an invalid result" in bench.checks.toPlainText()
    assert "return one, two" not in bench.checks.toPlainText()
    bench.results.lines.click()
    assert [call.encoding.length for call in opened().calls.invocations] == [2, 16]
    bench.checks.anchorClicked.emit(QUrl("0/VALID"))
    lines = opened()
    assert lines.recording.invocation.encoding.length == 2
    click_line(qtbot, lines, "gene = mapping[gene]")
    assert lines.warning.text() == "Line 33 did not run in this call."
    click_line(qtbot, lines, "if gene in mapping")
    variables = lines.recording.steps[lines.index].variables
    assert "condition is false" in lines.effect.text()
    assert variables["mapping"].cells.tolist() == [
        variables["gene"].text
    ]  # it is the wrong way round
    gene = variables["gene"].text
    assert f"{1 - int(gene)} → {gene}" in [item.text for item in lines.variables.items]
    assert "turn 1 of 1" in lines.effect.text() and f"gene = {gene}" in lines.reading.text()


def test_code_in_a_message_is_shown_without_its_backticks(window):
    window.notices.show_error("Draw from `rng`.")
    assert window.notices.text == "Draw from “rng”."
    assert "<code>a &lt; b</code>" in tooltip("Use `a < b`.")
