"""What the defaults and the similarity radius achieve. Budgets are in evaluations, never time."""

from dataclasses import replace

import pytest

import engine
from benchmarks.quality import PROBLEMS


def runs_of(source, count, changes=None):
    setup = engine.load(source, {"record.every": 1000, **(changes or {})})
    for seed in range(1, count + 1):
        simulation = engine.Simulation(replace(setup, seed=seed))
        simulation.step(10**6)
        yield simulation.core


def successes(runs):
    return sum(run.evaluations_to_optimum > 0 for run in runs)


@pytest.mark.parametrize(
    ("label", "goal"),
    [
        ("Royal Road R1", 7100),
        ("50-item knapsack, penalty", 11_400),
        ("MZ1", 12_300),
        ("10 traps of 4 bits", 23_300),
    ],
)
def test_the_bit_default_meets_its_goals(label, goal):
    runs = list(runs_of({"problem": PROBLEMS[label]}, 60))
    spent = sum(run.evaluations_to_optimum or run.evaluations for run in runs)
    assert spent / successes(runs) < goal


@pytest.mark.parametrize("label", ["OneMax, 800", "Sphere, 30", "Rosenbrock, 10", "32 queens"])
def test_the_defaults_solve_easier_problems_every_time(label):
    assert successes(runs_of({"problem": PROBLEMS[label]}, 5)) == 5


def test_a_radius_lets_the_papers_mga_solve_mz1():
    changes = {"population.radius": 0.005, "stop.optimum": True}
    assert successes(runs_of("mga-mz1", 50, changes)) >= 49


def test_the_default_solves_berlin52(instances):
    problem = {"name": "tsp", "file": instances / "tsplib" / "berlin52.tsp"}
    assert {-run.best_score for run in runs_of({"problem": problem}, 20)} == {7542}
