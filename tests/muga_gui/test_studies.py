import pytest
from PySide6.QtCore import Qt

import engine
from engine.plugins.loading import unload_plugin
from engine.studies.design.drafts import Draft
from engine.studies.running.runner import StudyRunner
from muga_gui.plugins import panel as plugin_panel
from muga_gui.shell import saving
from muga_gui.workspaces.studies import exporting
from muga_gui.workspaces.studies.design_form import swept_values
from muga_gui.workspaces.studies.designer import Designer
from muga_gui.workspaces.studies.launcher import HOME_SETTING
from muga_gui.workspaces.studies.results_panel import TABLES
from tests.muga_gui.conftest import PATIENCE, type_into

SMALL = """
runs = 8
setup = { population.size = 16, stop.generations = 40 }
algorithms.sga.base = "sga-knapsack"
algorithms."<b>mga</b>".base = "mga-knapsack"
"""


@pytest.fixture
def studies(window, tmp_path):
    window.settings.setValue(HOME_SETTING, str(tmp_path / "home"))
    return window.open_workspace("studies")


@pytest.fixture
def quiet(qtbot, studies):
    def wait():
        runners = studies.launcher.runner, studies.designer.checker, studies.reader
        runners += (studies.exporter.runner,)
        qtbot.wait(1)
        qtbot.waitUntil(
            lambda: (
                studies.session.idle
                and studies.panel.settled
                and not any(each.busy for each in runners)
            ),
            timeout=PATIENCE,
        )

    return wait


@pytest.fixture
def finished(studies, quiet):
    studies.designer.take(Draft(SMALL), "small")
    studies.launcher.button.click()
    quiet()
    return studies.panel


def test_a_study_is_built_from_the_current_setup_and_swept(qtbot, window, studies, quiet, settle):
    form = studies.designer.form
    window.commands["New study from the current setup"].trigger()
    type_into(qtbot, form.numbers.fields["runs"], "3")
    type_into(qtbot, form.stops.fields["generations"], "5")
    window.session.change({"crossover.name": "uniform"})
    settle(window)
    form.algorithms.add.click()
    quiet()
    for key in ("selection.size", "population.size"):
        form.new_sweep.edited.emit(key)
        quiet()
    type_into(qtbot, form.sweeps["population.size"], "8, 12")
    quiet()
    assert studies.designer.status.text() == "18 setups × 3 runs = 54 runs"

    studies.launcher.button.click()
    quiet()
    results, figure = studies.panel.results, studies.panel.figure_view.figure
    assert results.study.experiments[0].algorithms == ["mga", "sga", "mga, uniform"]
    assert (results.missing, len(figure.boxes), list(figure.y.names)) == (0, 6, ["8", "12"])
    assert (results.store.folder / "report.html").exists()


def test_every_figure_and_table_is_drawn(window, finished, quiet):
    seen = set()
    for _ in range(finished.bar.figure.count()):
        window.commands["Next figure"].trigger()
        quiet()
        seen.add(finished.figure_view.figure.title)
        assert not finished.figure_view.grab().isNull()
    assert len(seen) == 7
    for title, rows in (("Summary", 2), ("Tests", 3), ("Runs", 16)):
        finished.tabs.setCurrentIndex(TABLES.index(title))
        quiet()
        assert finished.table_view.model().rowCount() == rows


def test_a_click_on_an_outlier_opens_that_run(qtbot, window, finished, quiet, settle):
    finished.bar.choose_figure("Box plots")
    quiet()
    view = finished.figure_view
    dots = view.figure.dots[1]
    worst = dots.x.argmin()
    where = view.pixel_of(dots.x[worst], dots.y[worst])
    qtbot.mouseClick(view.canvas.viewport(), Qt.MouseButton.LeftButton, pos=where)
    summary = settle(window).snapshot.summary
    assert window.workspace_name == "debug"
    assert (summary["seed"], summary["generations"]) == (1_000_000 + dots.runs[worst], 40)
    assert summary["best_fitness"] == dots.x[worst]
    assert window.notices.text.startswith(f"This is run {dots.runs[worst]} of knapsack, <b>mga</b>")


def test_runs_are_sorted_and_opened_from_the_keyboard(qtbot, window, finished, quiet, settle):
    table = finished.table_view
    table.activated.emit(table.model().index(1, 0))
    quiet()
    assert table.currentIndex().row() == 8
    for _ in range(2):
        table.horizontalHeader().sectionClicked.emit(3)
        quiet()
    table.selectRow(0)
    window.commands["Open the selected run in the debugger"].trigger()
    results = finished.results
    best = max(results.values(cell, "best_fitness").max() for cell in results.study.cells)
    assert settle(window).snapshot.summary["best_fitness"] == best


def test_partial_results_show_and_a_cancelled_study_is_kept(qtbot, window, studies, quiet):
    studies.designer.take(Draft(SMALL.replace("runs = 8", "runs = 90000")), "long")
    studies.launcher.button.click()
    qtbot.waitUntil(lambda: not studies.panel.figure_view.figure.empty, timeout=PATIENCE)
    assert studies.launcher.button.text() == "Cancel"
    studies.launcher.button.click()
    quiet()
    results = studies.panel.results
    assert 0 < results.missing == engine.open_results(results.store.folder).missing < 180_000
    assert "still to make" in window.notices.text


def test_a_mistake_shows_beside_the_design_and_keeps_the_results(qtbot, studies, finished, quiet):
    designer, results = studies.designer, finished.results
    designer.editor.setPlainText(SMALL + "sweep.selection.sise = [2]")
    qtbot.waitUntil(lambda: "Did you mean 'size'" in designer.error.text())
    designer.editor.setPlainText("runs = ")
    qtbot.waitUntil(lambda: "Not valid TOML" in designer.error.text())
    studies.launcher.button.click()
    quiet()
    assert finished.results.study is results.study
    assert Designer(studies.session, studies.main_window.settings).recall()


def test_exports_and_reopening(window, studies, finished, quiet, monkeypatch, tmp_path):
    (out := tmp_path / "exports").mkdir()
    for module in (exporting, saving):
        monkeypatch.setattr(module, "ask_save_path", lambda *asked: out / asked[2])
    for action in studies.exporter.actions[:-1]:
        action.trigger()
        quiet()
    names = {"report.html", "runs.csv", "curves.csv", "tables.tex", "iohprofiler", "figure.png"}
    assert {path.name for path in out.iterdir()} == {*names, "figures"}
    before, summary = finished.results, list(finished.table_view.table.rows)
    window.open_path(before.store.folder / "study.sqlite")
    quiet()
    assert finished.results is not before
    assert finished.table_view.table.rows == summary
    assert studies.designer.stored is finished.results.study
    assert studies.designer.stored_text.isVisible() and not studies.designer.form.isVisible()
    assert before.study.title in studies.designer.stored_text.text()


def test_a_study_that_quotes_no_paper_takes_the_tables_back_to_the_summary(studies, quiet):
    def run(text):
        studies.designer.take(Draft(text), "small")
        studies.launcher.button.click()
        quiet()

    run(f'{SMALL}claims = [{{ algorithm = "sga", paper = 1500 }}]')
    studies.panel.tabs.setCurrentIndex(TABLES.index("Paper"))
    run(SMALL)
    assert studies.panel.table_view.table.title == "Summary"


def test_swept_values_as_people_type_them():
    assert swept_values(" 1, 2,4, ") == [1, 2, 4]
    for ambiguous in ("0,5", "1,000", "1.000"):
        with pytest.raises(engine.InputError, match="ambiguous"):
            swept_values(ambiguous)
    assert swept_values("0,5; 0,25") == [0.5, 0.25]
    assert swept_values("parent, child, True") == ["parent", "child", True]


def test_a_crowded_sweep_is_shown_one_algorithm_at_a_time(studies, quiet):
    studies.designer.take(Draft(f"{SMALL}sweep.selection.size = [1, 2, 3, 4, 5, 6]"), "swept")
    studies.launcher.button.click()
    quiet()
    panel = studies.panel
    panel.bar.choose_figure("Box plots")
    panel.tabs.setCurrentIndex(TABLES.index("Tests"))
    quiet()
    assert len(panel.figure_view.figure.y.names) == 12
    assert panel.figure_view.axes["top"].isVisible()
    verdict = panel.table_view.table.headings.index("Verdict")
    assert panel.table_view.horizontalHeader().visualIndex(verdict) == 2
    panel.bar.options["algorithms"].edited.emit("sga")
    quiet()
    assert list(panel.figure_view.figure.y.names) == [f"sga ({size})" for size in range(1, 7)]


def test_too_few_runs_and_identical_setups_show_before_and_after_running(studies, quiet):
    text = SMALL.replace("runs = 8", "runs = 6") + 'algorithms.twin.base = "sga-knapsack"'
    studies.designer.take(Draft(text), "small")
    quiet()
    assert studies.designer.warning.isVisible()
    assert "cannot decide 3 pairs of setups" in studies.designer.warning.text()
    studies.launcher.button.click()
    quiet()
    panel = studies.panel
    panel.tabs.setCurrentIndex(TABLES.index("Differences"))
    quiet()
    assert "sga and twin are identical" in panel.warning.text()
    rows = panel.table_view.table.rows
    assert ("sga against <b>mga</b>", "knapsack", "population.kind", "simple", "multiset") in rows
    studies.designer.take(Draft(SMALL), "small")
    quiet()
    assert not studies.designer.warning.isVisible()


def test_an_export_replaces_other_work_only_when_told_again(
    window, finished, quiet, monkeypatch, tmp_path
):
    (mine := tmp_path / "paper.tex").write_text("years of work")
    monkeypatch.setattr(exporting, "ask_save_path", lambda *_: mine)
    window.commands["Export the tables as LaTeX"].trigger()
    quiet()
    assert "left alone" in window.notices.text
    assert mine.read_text() == "years of work"
    window.notices.buttons[0].click()
    quiet()
    assert r"\begin{table}" in mine.read_text("utf-8")


def test_a_file_that_cannot_be_written_leaves_the_results_on_show(window, studies, finished, quiet):
    table = finished.results.store.folder / "runs.csv"
    table.unlink()
    table.mkdir()
    studies.launcher.button.click()
    quiet()
    assert "A copy is in" in window.notices.text
    assert len(finished.table_view.table.rows) == 2


def test_huge_values_are_drawn(studies, quiet):
    text = 'runs = 6\nsetup.stop.generations = 3\nproblems.formula.expression = "3e307 * x"'
    studies.designer.take(Draft(text), "huge")
    studies.launcher.button.click()
    quiet()
    for title in ("Curves", "Box plots"):
        studies.panel.bar.choose_figure(title)
        quiet()
        assert not studies.panel.figure_view.figure.empty
        assert not studies.panel.figure_view.grab().isNull()


@pytest.fixture
def needs_a_plugin(tmp_path, monkeypatch):
    """A study file, and its unfinished folder, whose plug-in is not loaded. The user says yes."""
    code = "import engine\n@engine.problem(engine.Bits(8))\ndef mine(genes):\n  return genes.sum()"
    (plugin := tmp_path / "mine.py").write_text(code)
    (tmp_path / "study.toml").write_text(
        'plugins = [{ path = "mine.py", components = ["problem.mine"] }]\n'
        "runs = 2\nsetup.stop.generations = 3\nproblems.mine = {}"
    )
    engine.load_plugin(plugin)
    runner = StudyRunner(engine.load_study(tmp_path / "study.toml"), tmp_path / "out", jobs=1)
    runner.cancel()
    runner.run()
    unload_plugin(plugin)
    monkeypatch.setattr(plugin_panel, "may_run", lambda *_: True)
    return tmp_path


def test_a_study_file_is_usable_after_consent_to_its_plugin(
    qtbot, window, studies, quiet, needs_a_plugin
):
    window.open_path(needs_a_plugin / "study.toml")
    quiet()
    assert "mine.py" in studies.designer.error.text()
    studies.launcher.button.click()
    qtbot.waitUntil(studies.designer.status.isVisible, timeout=PATIENCE)
    assert studies.designer.status.text() == "1 setup × 2 runs = 2 runs"
    assert window.workspace_name == "studies"


def test_a_folder_is_opened_again_and_resumed_after_consent_to_its_plugin(
    qtbot, window, studies, quiet, needs_a_plugin
):
    window.open_path(needs_a_plugin / "out")
    quiet()
    without_code = studies.panel.results
    assert without_code.missing == 2
    window.notices.buttons[0].click()
    qtbot.waitUntil(lambda: studies.panel.results is not without_code, timeout=PATIENCE)
    quiet()
    assert "still to make" in window.notices.text
    window.notices.buttons[0].click()
    quiet()
    assert studies.panel.results.missing == 0


def test_a_study_on_integers_is_designed_and_run(qtbot, window, studies, quiet, settle):
    window.session.load(engine.load({"problem": {"name": "mastermind"}}))
    settle(window)
    window.commands["New study from the current setup"].trigger()
    type_into(qtbot, studies.designer.form.numbers.fields["runs"], "3")
    quiet()
    assert studies.designer.draft.table("algorithms", "recommended") == {"algorithm": "recommended"}
    studies.launcher.button.click()
    quiet()
    results = studies.panel.results
    assert results.values(results.study.cells[0], "success").tolist() == [1, 1, 1]


def test_a_study_of_many_problems_opens_on_all_of_them(studies, quiet):
    text = """
    runs = 2
    setup = { population.size = 16, stop.evaluations = 200 }
    problems.onemax.length = "20-24"
    algorithms = { sga = {}, mga = {} }
    """
    studies.designer.take(Draft(text), "many")
    studies.launcher.button.click()
    quiet()
    panel, model = studies.panel, studies.panel.table_view.model()
    assert panel.figure_view.figure.title == "Targets reached: all 5 problems"
    assert panel.heading.text().startswith("Share of the targets reached on each problem. Friedman")
    assert model.data(model.index(*min(panel.table_view.table.best)), Qt.FontRole).bold()
    panel.table_view.activated.emit(model.index(2, 0))
    panel.bar.options["log_fitness"].click()
    quiet()
    figure = panel.figure_view.figure
    assert (figure.title, figure.x.label) == (
        "Best fitness ever: onemax (length 22)",
        "Evaluations",
    )
    assert panel.figure_view.view.viewRange()[1] == pytest.approx(
        figure.y.scaled([figure.y.low, figure.y.high])
    )
    assert figure.y.log and panel.heading.text().startswith("Distance to the optimum")
