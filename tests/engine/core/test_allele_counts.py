import numpy as np
import pytest

import engine


@pytest.mark.parametrize("most_copies", [1, 3, 255, 256, 1000])
def test_counts_are_exact_past_what_a_byte_holds(most_copies):
    document = {"problem": {"name": "onemax", "length": 70}, "population": {"size": 600}}
    simulation, rng = engine.Simulation(engine.load(document)), np.random.default_rng(1)
    genes, copies = rng.integers(0, 2, (600, 70)), rng.integers(1, most_copies + 1, 600)
    genes[:, 0], copies[::2] = 1, most_copies
    simulation.core.population.load(engine.Bits(70).pack(genes), copies, np.zeros(600))
    for _ in range(2):
        assert (simulation.snapshot().ones == copies @ genes).all()
