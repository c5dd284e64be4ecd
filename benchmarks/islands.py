"""Islands beside genoxide's, on the same work, and what more cores gain.

The work is a GA on Rastrigin: binary tournament, SBX 15 at 0.9, polynomial mutation 20 of one gene
in each genome on average, and one elite. Two migrants go round a ring every 10 generations. Each
figure is the fastest of several runs, in microseconds a generation.
"""

import time

import genoxide as gx

import engine
from engine.plugins.processes import all_cores
from engine.simulation.islands.threads import limited_to

# Islands, their size, genes and generations.
WORKLOADS = [
    (4, 25, 10, 3000),
    (4, 25, 30, 1000),
    (16, 10, 10, 2000),
    (8, 100, 30, 200),
    (4, 1000, 100, 20),
]
REPEATS = 5


def ours(count, size, genes, generations):
    setup = engine.load(
        {
            "seed": 1,
            "algorithm": "sga",
            "problem": {"name": "rastrigin", "dimensions": genes},
            "population": {"size": size, "offspring": size - 1},
            "selection": {"name": "tournament", "size": 2},
            "crossover": {"name": "simulated-binary", "index": 15, "probability": 0.9},
            "mutation": {"name": "polynomial", "index": 20, "probability": 1 / genes},
            "replacement": {"name": "generational", "elites": 1},
            "islands": {"count": count, "topology": "ring", "every": 10, "migrants": 2},
            "stop": {"generations": generations},
        }
    )
    summary = engine.run(setup).summary
    return summary["evaluations"], summary["best_fitness"]


def theirs(count, size, genes, generations):
    problem = gx.problems.Rastrigin(genes)
    members = [
        gx.Ga(
            problem.genome,
            population_size=size,
            select=gx.Tournament(2),
            crossover=gx.SimulatedBinaryCrossover(15),
            mutation=gx.PolynomialMutation(20, rate=1 / genes),
            objective="minimize",
            seed=seed,
        )
        for seed in range(count)
    ]
    model = gx.Islands(members, topology="ring", interval=10, migrants=2)
    result = model.run(problem, generations=generations)
    return result.evaluations, result.best_fitness


def fastest(function, work, clock):
    times = []
    for _ in range(REPEATS):
        began = clock()
        outcome = function(*work)
        times.append(clock() - began)
    return 1e6 * min(times) / work[-1], *outcome


def main():
    print(
        "| Islands × size, genes | genoxide, CPU | MuGA on one core, CPU | Ratio "
        f"| MuGA on {all_cores()} cores, wall | Evaluations | Best |"
    )
    print("|---|--:|--:|--:|--:|--:|--:|")
    for work in WORKLOADS:
        peer, its_evaluations, its_best = fastest(theirs, work, time.process_time)
        with limited_to(cores=1):
            own, evaluations, best = fastest(ours, work, time.process_time)
        spread = fastest(ours, work, time.perf_counter)[0]
        print(
            f"| {work[0]} × {work[1]:,}, {work[2]} | {peer:,.1f} | {own:,.1f} | {peer / own:.1f} "
            f"| {spread:,.1f} | {its_evaluations:,} / {evaluations:,} "
            f"| {its_best:.3g} / {best:.3g} |"
        )


if __name__ == "__main__":
    main()
