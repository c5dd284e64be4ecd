"""The list of optima in the window."""

from muga_gui.pictures.optima import OptimaView


def test_the_tab_lists_the_optima_and_shows_the_chosen_one(window, settle, qtbot):
    window.session.load("every-optimum")
    window.session.step(600)
    settle(window)
    pictures = window.workspace("simulate").panel.pictures
    pictures.setCurrentIndex([pictures.tabText(n) for n in range(pictures.count())].index("Optima"))
    view = pictures.currentWidget()
    assert isinstance(view, OptimaView)
    qtbot.waitUntil(lambda: bool(view.table.population.rows and view.is_ready), timeout=120_000)
    assert view.table.model().rowCount() == len(view.snapshot.optima.rows) > 5
    assert view.reading.text.startswith("The best")
    view.table.selectRow(2)
    assert view.reading.text.startswith("Chosen")
    assert window.commands["Export the optima"].isEnabled()
