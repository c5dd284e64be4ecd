import os

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

import engine
from engine.plugins.loading import plugins, unload_plugin
from engine.plugins.requirements import PluginNeeded
from engine.plugins.templates import template
from engine.studies.design.reading import with_runs
from muga_gui.features.plugins import PluginCommands
from muga_gui.plugins import panel as panel_module
from muga_gui.plugins.library import Library
from muga_gui.workspaces.simulate.setup_panel import SetupPanel

GOOD = template("mutation", "bits", "mine")
FITNESS = """import engine
@engine.problem(engine.Bits(40))
def mine(genes):
    return float("nan") if genes.sum() > 32 else genes.sum()
"""


@pytest.fixture
def panel(window):
    return window.findChild(PluginCommands).panel


@pytest.fixture
def save(window, panel, settle, qtbot, tmp_path):
    """Writes mine.py as editors do, by renaming, and waits until the window has run it."""
    path = tmp_path / "mine.py"

    def write(text):
        (tmp_path / "draft").write_text(text)
        with qtbot.waitSignal(panel.library.loaded, timeout=180_000):
            os.replace(tmp_path / "draft", path)
            if path not in panel.library.files:
                panel.load(path)
        settle(window)
        return path

    return write


@pytest.fixture
def answer(monkeypatch):
    """`answer(yes)` clicks a button of each question to come, and returns their texts."""
    asked = []

    def prepare(yes):
        def click(box):
            asked.append(box.text())
            (
                next(b for b in box.buttons() if "Run" in b.text()) if yes else box.defaultButton()
            ).click()

        monkeypatch.setattr(QMessageBox, "exec", click)
        return asked

    return prepare


def run_with(window, panel, settle):
    window.session.guards.clear()
    panel.use()
    settle(window)
    window.session.set_speed(float("inf"))
    window.session.run()
    return settle(window)


def test_a_new_plugin_is_written_loaded_offered_and_opened(
    window, panel, settle, tmp_path, monkeypatch
):
    opened = []
    monkeypatch.setattr(panel_module, "ask_save_path", lambda *_: tmp_path / "zipper.py")
    monkeypatch.setattr(panel_module, "open_in_editor", lambda path, _: not opened.append(path))

    def choose():
        dialog = QApplication.activeModalWidget()
        dialog.role.show_value("crossover")
        dialog.accept()

    QTimer.singleShot(0, choose)
    window.commands["New plug-in"].trigger()
    settle(window)
    assert opened == [tmp_path / "zipper.py"]
    form = window.findChild(SetupPanel).forms["crossover"]
    assert form.choice.findText("zipper") >= 0
    panel.use()
    settle(window)
    assert list(form.fields) == ["swap", "probability", "children"]
    assert panel.components.topLevelItem(0).text(3) == "in the run"


def test_an_error_shows_the_line_and_the_run_continues_after_the_fix(window, panel, settle, save):
    save(
        GOOD.replace("    return genes", "    assert generation < 5\n    return genes").replace(
            "rng, ", "rng, generation, "
        )
    )
    assert run_with(window, panel, settle).generation == 4
    assert panel.isVisible() and panel.failure.isVisible()
    assert "assert generation < 5" in panel.failure.code.marked_text
    details = panel.failure.details.toPlainText()
    assert len(details.split()[1]) == 50 and "AssertionError" in details and "worker" not in details

    save(GOOD)
    assert window.notices.text == "Reloaded mine.py."
    panel.compare()
    settle(window)
    assert "completes generation 5, where the old code failed" in panel.comparison.verdict.text()
    window.session.step(10)
    frame = settle(window)
    assert frame.generation == 14 and frame.edits == ((4, "new code of mutation mine"),)


def test_a_nan_fitness_is_fixed_without_losing_the_run(window, panel, settle, save):
    save(FITNESS)
    failed = run_with(window, panel, settle)
    assert "returned nan" in panel.failure.summary.text() and failed.generation > 0
    save(FITNESS.replace('float("nan")', "0"))
    window.session.step(5)
    frame = settle(window)
    assert (frame.run_number, frame.generation) == (failed.run_number, failed.generation + 5)


def test_saving_a_module_that_the_plugin_imports_reloads_it(
    window, panel, settle, save, qtbot, tmp_path
):
    helper = tmp_path / "my_prices.py"
    helper.write_text("PRICE = 1")
    save(
        "import engine, my_prices\n"
        "@engine.problem(engine.Bits(8))\n"
        "def mine(genes): return my_prices.PRICE"
    )
    panel.use()
    assert settle(window).views[0].snapshot.fitness.max() == 1
    with qtbot.waitSignal(panel.library.loaded, timeout=60_000):
        helper.write_text("PRICE = 25")
    assert settle(window).views[0].snapshot.fitness.max() == 25


def test_a_run_that_could_not_start_does_so_after_the_fix(window, panel, settle, save):
    save(FITNESS.replace("> 32", "> 0"))
    panel.use()
    assert settle(window).setup["problem.name"] == "knapsack"
    assert "could not start" in panel.failure.advice.text()
    save(FITNESS)
    assert settle(window).setup["problem.name"] == "mine"


def test_old_and_new_code_are_shown_side_by_side(window, panel, settle, save):
    save(GOOD)
    panel.use()
    window.commands["Replay with old and new code"].trigger()
    settle(window)
    assert "no old code yet" in panel.comparison.verdict.text()
    save(GOOD.replace("int = 3", "int = 4"))
    view = panel.comparison
    assert view.stages.tabText(view.stages.currentIndex()) == "Mutation (128)"
    model = view.table.model()
    old, new = (model.index(0, at).data(Qt.ItemDataRole.AccessibleTextRole) for at in (1, 4))
    assert sum(a != b for a, b in zip(old, new, strict=True)) == 1
    assert not view.grab().isNull()
    view.stages.setCurrentIndex(0)
    assert model.rowCount() == 0
    assert window.session.frame.generation == 0


def test_the_run_follows_a_renamed_function_and_tells_of_a_deleted_one(window, panel, settle, save):
    save(GOOD)
    panel.use()
    window.session.step(2)
    save(GOOD.replace("def mine", "def better"))
    assert (window.session.setup["mutation.name"], window.session.frame.generation) == ("better", 2)
    save(FITNESS)
    assert "keeps the old code of the mutation 'better'" in window.notices.text
    assert window.findChild(SetupPanel).forms["mutation"].choice.currentText() == "better"


def test_a_file_that_fails_is_listed_and_its_last_good_code_stays(window, panel, save):
    save(GOOD)
    save(GOOD + "def <b>broken(")
    assert panel.files.item(0).text() == "mine.py\nfailed to load"
    assert "SyntaxError" in panel.failure.summary.text()
    assert "<b>broken" in panel.failure.code.marked_text
    assert [each.name for each in plugins()] == ["mine"]
    save(GOOD)
    assert panel.files.item(0).text() == "mine.py\n1 component"
    panel.remove()
    assert not plugins() and panel.files.count() == 0


def test_nothing_is_run_when_watching_is_off_or_at_the_next_launch(window, panel, save, qtbot):
    path = save(GOOD)
    window.commands["Reload on save"].setChecked(False)
    with qtbot.assertNotEmitted(panel.library.loaded, wait=600):
        path.write_text(GOOD + "# more")
    unload_plugin(path)
    later = Library(window)
    assert list(later.files) == [path] and not later.files[path].trusted and not plugins()


@pytest.mark.filterwarnings("ignore::engine.plugins.errors.PluginWarning")
def test_the_window_asks_before_running_what_a_setup_names(window, settle, tmp_path, answer, qtbot):
    path, saved = tmp_path / "mine.py", tmp_path / "saved.toml"
    path.write_text(GOOD)
    engine.load_plugin(path)
    setup = engine.load("mga-knapsack", {"mutation.name": "mine", "stop.generations": 2})
    setup.save(saved)
    unload_plugin(path)
    path.write_text(GOOD + "# edited")

    asked = answer(yes=False)
    window.open_path(saved)
    assert settle(window).setup["mutation.name"] == "bit-flip" and not plugins()
    assert str(path) in asked[0] and "has changed" in asked[0]
    answer(yes=True)
    window.open_path(saved)
    assert settle(window).setup["mutation.name"] == "mine"
    qtbot.waitUntil(lambda: "has changed since this was saved" in window.notices.text)


def test_a_saved_run_opens_without_its_plugin_and_asks_only_to_go_on(
    window, settle, tmp_path, answer, qtbot
):
    path, saved = tmp_path / "mine.py", tmp_path / "saved.muga"
    path.write_text(FITNESS)
    engine.load_plugin(path)
    result = engine.run(engine.load({"problem": {"name": "mine"}}, {"stop.generations": 1}))
    result.save(saved)
    unload_plugin(path)

    asked = answer(yes=False)
    window.open_path(saved)
    assert settle(window).snapshot.state == result.final.state and not asked
    qtbot.waitUntil(lambda: "stored results of saved.muga" in window.notices.text)
    window.session.step()
    assert settle(window).generation == 1 and len(asked) == 1 and not plugins()
    answer(yes=True)
    window.session.step()
    settle(window)
    assert window.session.setup.components["problem"] in plugins()
    assert window.session.frame.snapshot.state == result.final.state


def test_loading_its_plugin_by_hand_completes_a_saved_run(window, panel, settle, tmp_path):
    path = tmp_path / "mine.py"
    path.write_text(GOOD)
    engine.load_plugin(path)
    changes = {"mutation.name": "mine", "stop.generations": 2}
    engine.run(engine.load("mga-knapsack", changes)).save(tmp_path / "saved.muga")
    unload_plugin(path)
    window.open_path(tmp_path / "saved.muga")
    settle(window)
    panel.load(path)
    frame = settle(window)
    assert frame.setup.components["mutation"] in plugins()
    assert frame.generation == 2 and not frame.edits


def test_a_study_folder_opens_without_its_plugin_and_again_after_consent(
    window, settle, tmp_path, answer, qtbot
):
    path = tmp_path / "mine.py"
    path.write_text(GOOD)
    engine.load_plugin(path)
    setup = {"base": "mga-knapsack", "mutation": {"name": "mine"}, "stop": {"generations": 2}}
    engine.run_study(engine.load_study({"runs": 1, "setup": setup}), tmp_path / "out", jobs=1)
    unload_plugin(path)
    with pytest.raises(PluginNeeded) as caught:
        engine.run_study(
            with_runs(engine.open_results(tmp_path / "out").study, 2), tmp_path / "out"
        )
    answer(yes=True)
    window.show_error(caught.value)
    qtbot.waitUntil(lambda: "The results are in" in window.notices.text, timeout=60_000)
    assert window.workspace_name == "studies" and len(plugins()) == 1


@pytest.mark.filterwarnings("ignore::engine.plugins.errors.PluginWarning")
def test_the_window_says_when_a_saved_run_is_evaluated_again(window, settle, tmp_path, qtbot):
    scale = [10]

    @engine.problem(engine.Bits(40))
    def scaled(genes):
        return scale[0] * genes.sum()

    setup = engine.load({"problem": {"name": "scaled"}}, {"stop.generations": 2})
    engine.run(setup).save(tmp_path / "saved.muga")
    scale[0] = 1
    window.open_path(tmp_path / "saved.muga")
    settle(window)
    window.session.step()
    assert settle(window).snapshot.summary["best_fitness"] <= 40
    qtbot.waitUntil(lambda: "evaluated again at generation 2" in window.notices.text)


def test_a_dropped_python_file_is_not_run_unasked(window, settle, tmp_path, answer):
    (tmp_path / "mine.py").write_text(GOOD)
    for yes in (False, True):
        answer(yes)
        window.open_path(tmp_path / "mine.py")
        settle(window)
        assert len(plugins()) == yes


def test_an_endless_loop_is_interrupted_from_the_menu(window, panel, settle, save, qtbot):
    save(GOOD.replace("    return genes", "    while True: pass"))
    panel.use()
    settle(window)
    window.session.step()
    qtbot.wait(300)
    qtbot.waitUntil(panel.library.interrupt, timeout=60_000)
    assert settle(window).generation == 0
    assert "while True" in panel.failure.code.marked_text


def test_an_operator_goes_from_the_panel_to_the_bench(window, panel, save):
    save(GOOD)
    panel.bench()
    assert window.workspace_name == "bench"
