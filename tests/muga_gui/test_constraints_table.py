import threading

import numpy as np
import pytest

import engine
from engine.plugins.descriptions import PENDING
from muga_gui.views.population_model import TableColumn, TableRows
from muga_gui.views.population_table import PopulationTable


@pytest.mark.parametrize("goal", ["min", "max"])
def test_sorting_by_fitness_puts_infeasible_rows_last_and_shows_their_true_fitness(goal):
    shown = engine.Simulation(engine.load("constrained-valley", {"problem.goal": goal})).snapshot()
    rows = TableRows.of(shown)
    order = rows.order(TableColumn.FITNESS, descending=goal == "max")
    assert order.tolist() == shown.order.tolist()
    assert (np.diff(shown.violation[order]) >= 0).all()
    x, y = shown.genes[order[-1]].view(float)
    mark, fitness = rows.text(order[-1], TableColumn.FITNESS).split()
    assert (mark, float(fitness)) == ("✕", pytest.approx((x - 3) ** 2 + (y - 2) ** 2))
    violation = max(0, x * x + y * y - 6) + max(0, x - 0.5 - y)
    assert float(rows.text(order[-1], len(TableColumn))) == pytest.approx(violation, rel=0.01)


def test_the_window_does_not_wait_for_a_slow_describe(window, qtbot):
    released = threading.Event()

    @engine.problem(engine.Bits(8), describe=lambda genes: released.wait(30) and "ready")
    def described(genes):
        return genes.sum()

    rows = TableRows.of(
        engine.Simulation(engine.load({"problem": {"name": "described"}})).snapshot()
    )
    assert rows.text(0, TableColumn.PHENOTYPE) == PENDING
    released.set()
    qtbot.waitUntil(lambda: rows.text(0, TableColumn.PHENOTYPE) == "ready")


def test_a_users_own_phenotype_comes_before_the_indexes_and_outlasts_them(qtbot):
    @engine.problem(engine.Integers(24, 0, 9), describe=lambda genes: "a long story " * 9)
    def told(genes):
        return genes.sum()

    qtbot.addWidget(table := PopulationTable())
    table.resize(table.fontMetrics().horizontalAdvance("0") * 80, 300)
    table.show()
    for name, is_own in (("told", True), ("n-queens", False)):
        rows = TableRows.of(engine.Simulation(engine.load({"problem": {"name": name}})).snapshot())
        qtbot.waitUntil(
            lambda rows=rows: PENDING not in map(rows.problem.phenotype, rows.genes[:8])
        )
        table.show_rows(rows)
        place = table.horizontalHeader().visualIndex
        assert (place(TableColumn.PHENOTYPE) < place(TableColumn.INDEXES)) == is_own
        assert table.isColumnHidden(TableColumn.INDEXES) == is_own
        assert not (is_own and table.isColumnHidden(TableColumn.PHENOTYPE))
