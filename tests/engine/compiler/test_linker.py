import hashlib
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest

import engine
from engine.compiler.kernels import call, kernel
from engine.compiler.native import compiled, hook_of
from engine.compiler.structs import Ints, Struct
from engine.compiler.words import either
from engine.core.population import Population
from engine.core.registry import lookup, unregister
from engine.core.run import Run
from engine.core.trace import Table
from engine.stages.decorators import mutation

DRAW = """
import sys
from engine.compiler.native import compiled
from engine.core.random import Rng
print(compiled(Rng.word)(Rng(1)), "numba" in sys.modules)
"""


def test_cached_code_runs_without_numba(tmp_path):
    environment = {**os.environ, "MUGA_CACHE": str(tmp_path)}
    first, second = (
        subprocess.check_output([sys.executable, "-c", DRAW], env=environment, text=True).split()
        for _ in range(2)
    )
    assert first == [second[0], "True"]
    assert second[1] == "False"


def test_a_shipped_kernel_serves_until_there_is_one_for_this_processor(tmp_path):
    def draw(cache, **variables):
        environment = {**os.environ, "MUGA_CACHE": str(tmp_path / cache), **variables}
        said = subprocess.check_output([sys.executable, "-c", DRAW], env=environment, text=True)
        return said.split()

    word, _ = draw("build", NUMBA_CPU_NAME="generic")
    (built,) = (tmp_path / "build/kernels").iterdir()
    shipped = built.rename(tmp_path / built.name.rpartition("_")[0])
    assert draw("user", MUGA_SHIPPED_KERNELS=str(tmp_path)) == [word, "False"]
    assert not (tmp_path / "user").exists()
    assert draw("user") == [word, "True"]
    # If this file were still read, its empty code would fail to load.
    wrong = pickle.dumps(("missing", b""))
    shipped.write_bytes(hashlib.sha256(wrong).digest() + wrong)
    assert draw("user", MUGA_SHIPPED_KERNELS=str(tmp_path)) == [word, "False"]


def test_an_index_out_of_bounds_is_reported(monkeypatch):
    population = Population(2, 1, False, Table.UNTRACED)
    population.load(np.zeros((2, 1), np.int64), np.ones(2, np.int64), np.zeros(2))
    population.support = 3
    reported = []
    monkeypatch.setattr(sys, "unraisablehook", reported.append)
    compiled(Population.best_row)(population)
    assert ["IndexError" in str(each.exc_value) for each in reported] == [True]


def test_a_kernel_may_allocate_and_its_exception_undoes_the_generation():
    @mutation(engine.Permutation)
    def sorting(genes: Ints, run: Run) -> bool:
        if run.generation == 3:
            raise ValueError("out of order")
        genes[:] = np.argsort(genes)
        return True

    try:
        setup = engine.load({"problem": {"name": "n-queens"}, "mutation": {"name": "sorting"}})
    finally:
        unregister(lookup("mutation", "sorting"))
    simulation = engine.Simulation(setup)
    with pytest.raises(engine.RunError, match=r"in sorting, line \d+: ValueError: out of order"):
        simulation.step(5, heed_stop=False)
    assert simulation.generation == 2


def test_a_struct_inherits_its_parents_fields():
    class Point(Struct):
        x: int

    class Marked(Point):
        mark: float

    marked = Marked()
    marked.x, marked.mark = 3, 0.5
    assert (marked.x, marked.mark, list(Marked.layout)) == (3, 0.5, ["x", "mark"])


def test_a_new_array_outlives_its_use_as_an_index_or_a_choice():
    @kernel
    def summing(run, totals):
        for turn in range(len(totals)):
            order = np.argsort(-np.arange(50))
            chosen = either(turn % 2 == 0, order, order[order])
            reused = np.full(50, -1)  # this would take the memory of an array that was freed
            totals[turn] = chosen[0] + order[1] + reused[0]

    totals = np.zeros(100, np.int64)
    call(hook_of(summing, totals), Run())
    assert totals.tolist() == [49 + 48 - 1, 0 + 48 - 1] * 50
