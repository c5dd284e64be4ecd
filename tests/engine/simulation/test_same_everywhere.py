"""One seed gives one run on every machine, to the last bit of every gene and statistic.

The digests in `RUNS` were the same on Linux, on a processor without FMA or AVX, and on Windows
under Wine.
"""

import hashlib

import pytest

import engine

FORMULA = "tan(x/7)+abs(y)^1.7+atan(x*y)+tanh(x)+log10(1+y^2)+asin(x/6)+sinh(y/3)+2^x"
MATING = {
    "breeding.name": "mating",
    "replacement": {"name": "restricted-tournament", "window": 4},
    "extinction.name": "lost-patience",
}
CLUSTERS = {"name": "tsp", "layout": "clusters", "cities": 60}
RUNS = [
    ({"problem.name": "rastrigin"}, "a4c4e89642f8"),
    ({"problem.name": "griewank"}, "856482bff113"),
    ({"problem.name": "schwefel"}, "e3f43355dc4a"),
    ({"problem.name": "vincent"}, "a8e6ad902aea"),
    (
        {"problem.name": "mz1", "breeding.name": "mating", "extinction.generations": 50},
        "1aae14aad8a0",
    ),
    ({"problem.name": "ackley", "crossover.name": "simulated-binary"}, "bcddd448913b"),
    ({"problem.name": "ackley", "mutation.name": "gaussian"}, "3037a96aadea"),
    ({"problem.name": "ackley", "mutation.name": "polynomial"}, "75ef25bc5110"),
    ({"problem.name": "ackley", "extinction.name": "power-law"}, "d5585cd78c7b"),
    ({"problem.name": "formula", "problem.expression": FORMULA}, "f7fb6bd70d77"),
    ({"format": 1, "problem": CLUSTERS, "local_search.counted": True}, "4553eaf86f26"),
]


@pytest.mark.parametrize(("tables", "digest"), RUNS)
def test_a_run_is_the_same_to_the_bit(tables, digest):
    setup = engine.load({"seed": 3, "stop": {"generations": 150}, **tables})
    if setup["breeding.name"] == "portfolio":  # these digests are of the operators that mate
        setup = setup.changed(MATING | tables)
    result = engine.run(setup)
    rows = result.final.state.population
    parts = rows.genes, rows.score, *(each.astype(float) for each in result.history.values())
    assert hashlib.sha256(b"".join(part.tobytes() for part in parts)).hexdigest()[:12] == digest


@pytest.mark.parametrize(
    ("algorithm", "problem", "digest"),
    [
        ("cma-es", "rosenbrock", "17ce53f6570b"),
        ("l-shade", "rastrigin", "de48162c21fd"),
        ("recommended", "rastrigin", "9fbd8ba3fad8"),
        ("recommended", "shuffled-trap", "2ca19cf08458"),
        ("recommended", "tsp", "07b809b30021"),
    ],
)
def test_an_algorithm_keeps_its_runs_so_that_saved_ones_replay(algorithm, problem, digest):
    tables = {"seed": 2, "algorithm": algorithm, "problem": {"name": problem}}
    rows = engine.run(engine.load({**tables, "stop": {"generations": 150}})).final.state.population
    assert hashlib.sha256(rows.genes.tobytes()).hexdigest()[:12] == digest
