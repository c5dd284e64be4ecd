import threading

import numpy as np
import pytest

import engine
from engine.plugins.descriptions import PENDING
from muga_gui.views.population_model import TableColumn, TableRows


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
