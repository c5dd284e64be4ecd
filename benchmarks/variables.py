"""The recommended algorithm for named variables, with small and with large budgets.

The tuning problems are generated: each has 3 to 10 settings of mixed kinds and unequal importance,
which interact, with a plateau far from the best and a roughness like that of a validation score.
The default was chosen on instances 0 to 19, the pressure vessel, the speed reducer and the mixed
ellipsoid. It takes about a minute.
"""

import math
from functools import cache

import numpy as np

import engine
from engine import Choice, Integer, Real, Variables
from engine.compiler.kernels import kernel
from engine.compiler.structs import FloatMatrix, Floats
from engine.core.constraints import Constraints
from engine.core.problem import Problem, problem

BUDGETS = (20, 30, 50, 100, 200, 400)
HELD_OUT = range(20, 60)


@kernel
def _loss(genes: Floats, facts: FloatMatrix, effects: FloatMatrix, roughness: float) -> float:
    total = shift = last = phase = 0.0
    for gene in range(len(genes)):
        kind, low, high = facts[gene, 0], facts[gene, 1], facts[gene, 2]
        best, weight, coupling = facts[gene, 3], facts[gene, 4], facts[gene, 5]
        if kind == 0:  # a choice has a cost, and moves the best value of the next number
            total += weight * effects[gene, int(genes[gene])]
            shift = coupling * (effects[gene, 6 + int(genes[gene])] - 0.5) / 2
            phase += 37 * (gene + 1) * genes[gene]
            continue
        value = math.log(genes[gene]) if kind == 2 else genes[gene]
        place = (value - low) / (high - low)
        gap = place - best - shift + coupling * last
        total += weight * (8 if gap > 0 else 3) * gap * gap
        shift, last, phase = 0.0, place - best, phase + 9173 * (gene + 1) * place
    return 1 - math.exp(-total) + roughness * math.sin(phase)


@problem
def generated_tuning(instance: int = 0) -> Problem:
    rng = np.random.default_rng(instance)
    variables, facts = {}, []
    for gene in range(rng.integers(3, 11)):
        top = int(rng.integers(5, 40))
        kinds = [
            (Real(1e-5, 1, log=True), 2),
            (Real(0, 1), 1),
            (Integer(1, top), 1),
            (Integer(8, 1024, log=True), 2),
            (Choice(range(rng.integers(2, 7))), 0),
        ]
        variable, kind = kinds[rng.choice(5, p=[0.25, 0.15, 0.2, 0.1, 0.3]) if gene else 0]
        variables[f"x{gene}"] = variable
        bounds = np.log(variable.bounds) if kind == 2 else variable.bounds
        weight, coupling = 10 ** rng.uniform(-1.5, 0.3), rng.uniform(-1, 1)
        facts.append([kind, *bounds, rng.uniform(0, 1), weight, coupling])
    data = np.array(facts), rng.random((len(facts), 12)), float(rng.choice([0, 0.001, 0.005]))
    return Problem(encoding=Variables(variables), fitness=_loss, data=data, goal="min")


@kernel
def _vessel(x: Floats) -> float:
    shell, head, r, length = x[0] / 16, x[1] / 16, x[2], x[3]
    walls = 0.6224 * shell * r * length + 1.7781 * head * r * r
    return walls + shell * shell * (3.1661 * length + 19.84 * r)


@kernel
def _vessel_limits(x: Floats) -> float:
    r, volume = x[2], math.pi * x[2] * x[2] * (x[3] + 4 / 3 * x[2])
    thin = max(0.0, 0.0193 * r - x[0] / 16) + max(0.0, 0.00954 * r - x[1] / 16)
    return thin + max(0.0, 1_296_000 - volume)


@kernel
def _ellipsoid(x: Floats) -> float:
    total = partial = 0.0
    for gene in range(len(x)):
        partial = partial / 2 + x[gene] - (gene % 7 - 3)
        total += (1 + 5 * gene) * partial * partial
    return 1 + total


@kernel
def _gears(x: Floats) -> float:
    error = 1 / 6.931 - x[0] * x[1] / (x[2] * x[3])
    return error * error


@kernel
def _reducer(x: Floats) -> float:
    b, m, z, l1, l2, d1, d2 = x[0], x[1], x[2], x[3], x[4], x[5], x[6]
    gears = 0.7854 * b * m * m * (3.3333 * z * z + 14.9334 * z - 43.0934)
    shafts = 7.4777 * (d1 * d1 * d1 + d2 * d2 * d2) + 0.7854 * (l1 * d1 * d1 + l2 * d2 * d2)
    return gears - 1.508 * b * (d1 * d1 + d2 * d2) + shafts


@kernel
def _reducer_limits(x: Floats) -> float:
    b, m, z, l1, l2, d1, d2 = x[0], x[1], x[2], x[3], x[4], x[5], x[6]
    load1, load2, total = 745 * l1 / (m * z), 745 * l2 / (m * z), 0.0
    for ratio in (
        27 / (b * m * m * z),
        397.5 / (b * m * m * z * z),
        1.93 * l1 * l1 * l1 / (m * z * d1 * d1 * d1 * d1),
        1.93 * l2 * l2 * l2 / (m * z * d2 * d2 * d2 * d2),
        math.sqrt(load1 * load1 + 16.9e6) / (110 * d1 * d1 * d1),
        math.sqrt(load2 * load2 + 157.5e6) / (85 * d2 * d2 * d2),
        m * z / 40,
        5 * m / b,
        b / (12 * m),
        (1.5 * d1 + 1.9) / l1,
        (1.1 * d2 + 1.9) / l2,
    ):
        total += max(0.0, ratio - 1)
    return total


@kernel
def _rippled(x: Floats) -> float:
    total = 1.0
    for gene in range(0, len(x), 3):  # a real, an integer, and a choice that shifts the real
        real, whole, choice = x[gene] - x[gene + 2] / 2, x[gene + 1] - 3, x[gene + 2]
        total += real * real + 3 - 3 * math.cos(2 * math.pi * real) + abs(whole) + (choice != 2)
    return total


def _numbered(*variables) -> Variables:
    return Variables({f"x{place}": each for place, each in enumerate(variables)})


_SHAFTS = Real(7.3, 8.3), Real(7.3, 8.3), Real(2.9, 3.9), Real(5, 5.5)
DESIGNS = {
    "pressure vessel": (
        _numbered(*[Integer(1, 99)] * 2, *[Real(10, 200)] * 2), _vessel, _vessel_limits, 6059.714335
    ),
    "mixed ellipsoid": (_numbered(*[Real(-10, 10), Integer(-10, 10)] * 8), _ellipsoid, None, 1),
    "gear train": (_numbered(*[Integer(12, 60)] * 4), _gears, None, 2.700857e-12),
    "speed reducer": (
        _numbered(Real(2.6, 3.6), Real(0.7, 0.8), Integer(17, 28), *_SHAFTS),
        _reducer, _reducer_limits, 2994.471066,
    ),
    "mixed ripples": (
        _numbered(*[Real(-5, 5), Integer(-20, 20), Choice(range(5))] * 4), _rippled, None, 1
    ),
}  # fmt: skip


@problem
def benchmark_design(design: str = "") -> Problem:
    space, fitness, limits, _ = DESIGNS[design]
    constraints = limits and Constraints(violation=limits)
    return Problem(encoding=space, fitness=fitness, goal="min", constraints=constraints)


def improvements(setup: engine.Setup, seeds: range) -> list[np.ndarray]:
    """For each seed, the evaluations and the fitness of each new best."""
    simulation, found = engine.Simulation(setup), []
    for seed in seeds:
        simulation.restart(seed)
        parts = [simulation.take_improvements()]
        while simulation.advance():
            parts.append(simulation.take_improvements())
        found.append(np.concatenate(parts).T * [[1], [-1]])
    return found


@cache
def random_losses(instance: int) -> np.ndarray:
    tables = {"problem": {"name": "generated-tuning", "instance": instance}, "seed": 0}
    changes = {"algorithm": "sga", "population.size": 50_000, "evaluation.reuse": "untouched"}
    return np.sort(engine.Simulation(engine.load(tables, changes)).snapshot().fitness)


def chances_against_random(changes: dict, instances: range, repeats: int) -> np.ndarray:
    """By instance and budget, the chance of ending better than random search. A tie is half."""
    chances = []
    for instance in instances:
        tables = {"problem": {"name": "generated-tuning", "instance": instance}}
        setup = engine.load(tables, {"stop.evaluations": BUDGETS[-1], **changes})
        runs = improvements(setup, range(instance * repeats, (instance + 1) * repeats))
        losses = random_losses(instance)
        bests = [best[spent.searchsorted(BUDGETS, "right") - 1] for spent, best in runs]
        worse = [1 - losses.searchsorted(bests, side) / len(losses) for side in ("left", "right")]
        chances.append(np.mean(np.power(worse, BUDGETS), axis=(0, 1)))
    return np.array(chances)


def evaluations_to_solve(design: str, changes: dict, seeds: range, budget: int) -> np.ndarray:
    """The evaluations to come within 0.01% of the best known value. It is inf for a miss."""
    target = DESIGNS[design][-1] * 1.0001
    tables = {"problem": {"name": "benchmark-design", "design": design}}
    setup = engine.load(tables, {"stop.evaluations": budget, "stop.target": target, **changes})
    runs = improvements(setup, seeds)
    return np.array([spent[best <= target].min(initial=math.inf) for spent, best in runs])


def main() -> None:
    print(f"The chance of ending better than random search, on {len(HELD_OUT)} other instances\n")
    print(f"| Evaluations | {' | '.join(map(str, BUDGETS))} |\n|---|{'--:|' * len(BUDGETS)}")
    chances = chances_against_random({}, HELD_OUT, 20)
    for label, row in (("Mean", chances.mean(axis=0)), ("Worst instance", chances.min(axis=0))):
        print(f"| {label} | {' | '.join(f'{each:.2f}' for each in row)} |", flush=True)
    print("\n| Problem | Solved of 20 in 50,000 evaluations | Median evaluations |\n|---|--:|--:|")
    for design in DESIGNS:
        spent = evaluations_to_solve(design, {}, range(20), 50_000)
        print(f"| {design} | {np.isfinite(spent).sum()} | {np.median(spent):,.0f} |", flush=True)


if __name__ == "__main__":
    main()
