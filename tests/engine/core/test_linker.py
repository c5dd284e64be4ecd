import os
import subprocess
import sys

import numpy as np
import pytest

from engine.core.native import compiled
from engine.core.population import Population
from engine.core.trace import Table

DRAW = """
import sys
from engine.core.native import compiled
from engine.core.random import Rng
print(compiled(Rng.word)(Rng(1)), "numba" in sys.modules)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="There numba binds the maths library.")
def test_cached_code_runs_without_numba(tmp_path):
    environment = {**os.environ, "MUGA_CACHE": str(tmp_path)}
    first, second = (
        subprocess.check_output([sys.executable, "-c", DRAW], env=environment, text=True).split()
        for _ in range(2)
    )
    assert first == [second[0], "True"]
    assert second[1] == "False"


def test_an_index_out_of_bounds_is_reported(monkeypatch):
    population = Population(2, 1, False, Table.UNTRACED)
    population.load(np.zeros((2, 1), np.int64), np.ones(2, np.int64), np.zeros(2))
    population.support = 3
    reported = []
    monkeypatch.setattr(sys, "unraisablehook", reported.append)
    compiled(Population.best_row)(population)
    assert [each.exc_type for each in reported] == [IndexError]
