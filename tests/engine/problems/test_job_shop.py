"""The job shop: its files, its schedules, and its search."""

from itertools import combinations, pairwise, permutations

import numpy as np
import pytest

import engine
from engine.core.canvas import Canvas, Outline
from engine.problems.files.kinds import inspect_file
from tests.engine.problems.evaluating import (
    build,
    check_damaged_files,
    exported,
    file_of,
    fitness,
    repaired,
)

ROUTES = [[(0, 3), (1, 2), (2, 2)], [(0, 2), (2, 1), (1, 4)], [(1, 4), (2, 3), (0, 1)]]
STANDARD = "3 3\n0 3 1 2 2 2\n0 2 2 1 1 4\n1 4 2 3 0 1\n"
TIMES, MACHINES = "3 2 2\n2 1 4\n4 3 1\n", "1 2 3\n1 3 2\n2 3 1\n"
TAILLARD = (
    "Nb of jobs, Nb of Machines, Time seed, Machine seed, Upper bound, Lower bound\n"
    f" 3 3 1234 5678 11 10\nTimes\n{TIMES}Machines\n{MACHINES}"
)
OPERATIONS = [(j, n, m, d) for j, route in enumerate(ROUTES) for n, (m, d) in enumerate(route)]
TABLE = "job,machine,duration\n" + "".join(f"J{j},M{m},{d}\n" for j, _, m, d in OPERATIONS)


def read(text, **options):
    return inspect_file(file_of(text), options, solve=False)[0]


def routes_of(problem):
    jobs = problem.jobs
    pairs = list(zip(jobs.machine.tolist(), jobs.durations.tolist(), strict=True))
    return [pairs[a:b] for a, b in pairwise([*jobs.routes.first, len(pairs)])]


def makespan(routes, genes):
    owners = [job for job, route in enumerate(routes) for _ in route]
    left, ready, free = [iter(route) for route in routes], [0] * len(routes), {}
    for job in (owners[gene] for gene in genes):
        machine, duration = next(left[job])
        ready[job] = free[machine] = max(ready[job], free.get(machine, 0)) + duration
    return max(ready)


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (STANDARD, {}),
        ("#++++\n# job, machine, time\n" + STANDARD.replace(" ", "\t"), {}),
        ("3 3\n1 3 2 2 3 2\n1 2 3 1 2 4\n2 4 3 3 1 1\n", {}),
        ("3 3\n0 3 1 2 2 2 -1 -1\n0 2 2 1 1 4 -1 -1\n1 4 2 3 0 1 -1 -1\n", {}),
        (
            "There are 2 shops.\n+++\ninstance a\nA 2x2 one\n2 2\n0 1 1 1\n1 1 0 1\n+++\n"
            f"instance b\nA 3x3 one (Table 1, instance 2)\n{STANDARD}+++ EOF +++\n",
            {"instance": 2},
        ),
        (TAILLARD, {}),
        (TAILLARD.replace("3 2 2", "9 9 9") + TAILLARD, {"instance": 2}),
        (f"3 3\n{TIMES}{MACHINES}", {}),
        (TABLE, {}),
        (TABLE + "Total,,22\n", {}),
        (TABLE.replace("J0,M1", ",M1").replace("J1,M2", ",M2"), {}),
        (TABLE.partition("\n")[2], {"columns": "job,machine,duration"}),
        (
            "Processing time (min);Operation;Job ID;Machine\n"
            + "".join(
                f"{d};{n + 9};{j};{m}\n"
                for j, n, m, d in sorted(OPERATIONS, key=lambda o: (o[0], -o[1]))
            ),
            {},
        ),
    ],
)
def test_every_layout_gives_the_same_jobs(text, options):
    assert routes_of(read(text, **options)) == ROUTES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (STANDARD.replace("2 1 1 4", "7 1 1 4"), "line 3: there is no machine 7"),
        (STANDARD.replace("2 1 1 4", "2 x 1 4"), "line 3: the duration 'x' is not a number"),
        (STANDARD.replace("2 1 1 4", "2 -1 1 4"), "line 3: the duration -1 must be from 0"),
        (STANDARD.replace("2 1 1 4", "2 1 1"), "line 3: has 5 numbers"),
        (STANDARD.replace("3 3\n", "4 3\n"), "line 1: 4 jobs need 4 lines"),
        (TAILLARD.replace("2 1 4", "2 1"), "line 5: has 2 numbers"),
        (TAILLARD.replace("Times", "processing times :"), "flow shop"),
        (TABLE.replace("M2,1", "m2,1"), "line 6: the machine 'm2' is almost 'M2' in line 4"),
        (TABLE.replace("M2,1", ",1"), "line 6: the machine is empty"),
        ("job,step,machine,time\na,1,x,2\na,1,y,3\n", "line 3: this step .* also in line 2"),
        ("job,machine,time\n" + "a,b,1\n" * 10_001, "10,001 operations, .* 10,000"),
    ],
    ids=lambda each: each[:30],
)
def test_a_flaw_is_refused_with_its_line(text, message):
    with pytest.raises(engine.InputError, match=message):
        read(text)


@pytest.mark.parametrize("text", [STANDARD, TAILLARD, TABLE])
def test_damaged_files_are_read_or_refused(text):
    check_damaged_files("job-shop", text)


def test_any_permutation_has_the_makespan_of_its_export_and_its_chart(tmp_path):
    table, problem = {"name": "job-shop", "file": file_of(TABLE)}, read(TABLE)
    orders = problem.encoding.random(20, np.random.default_rng(1))
    for order, value in zip(orders, fitness(table, orders), strict=True):
        rows = exported(problem, order, tmp_path)
        assert value == makespan(ROUTES, order) == max(int(row["end"]) for row in rows)
        for a, b in combinations(rows, 2):
            follows, precedes = int(a["end"]) <= int(b["start"]), int(b["end"]) <= int(a["start"])
            assert follows or a["job"] != b["job"]
            assert follows or precedes or a["machine"] != b["machine"]
        problem.draw(order, canvas := Canvas())
        bars = [shape.points for shape in canvas.shapes if isinstance(shape, Outline) and shape.tip]
        assert len(bars) == 9 and np.max(bars, axis=(0, 1))[0] == value


def test_decimal_durations_add_up_exactly():
    file = file_of("job,machine,duration\na,x,0.1\na,y,0.2\n")
    summary = engine.run(engine.load({"problem": {"name": "job-shop", "file": file}})).summary
    assert (summary["best_fitness"], summary["stop_reason"]) == (0.3, "optimum")


@pytest.mark.parametrize("seed", range(12))
def test_the_search_copes_with_no_time_and_repeated_machines(seed):
    rng = np.random.default_rng(seed)
    routes = [[(rng.integers(3), rng.integers(4)) for _ in range(size)] for size in (3, 2, 2)]
    rows = (f"{job},{m},{d}\n" for job, route in enumerate(routes) for m, d in route)
    table = {"name": "job-shop", "file": file_of("job,machine,time\n" + "".join(rows))}
    problem, orders = build(**table), set(permutations([0, 0, 0, 3, 3, 5, 5]))
    starts = problem.encoding.random(20, rng)
    ends = repaired(table, starts)
    assert problem.encoding.are_valid(ends).all()
    found = [makespan(routes, end) for end in ends]
    assert all(a <= makespan(routes, b) for a, b in zip(found, starts, strict=True))
    assert problem.bound <= min(makespan(routes, order) for order in orders) == min(found)


def test_equal_schedules_are_equal_genotypes():
    table, problem = {"name": "job-shop", "file": file_of(STANDARD)}, read(STANDARD)
    ends = repaired(table, problem.encoding.random(40, np.random.default_rng(1)))
    schedules = {problem.jobs.times(end)[0].tobytes() for end in ends}
    assert len(schedules) == len(np.unique(ends, axis=0)) < 10


@pytest.mark.parametrize("budget", [1, 3, 4000, 70_000])
def test_any_budget_is_kept_and_yields_a_schedule(budget):
    table = {"name": "job-shop", "machines": 8}
    summary = engine.run(
        engine.load({"seed": 1, "problem": table, "stop": {"evaluations": budget}})
    ).summary
    assert summary["evaluations"] == budget
    assert summary["best_fitness"] == makespan(routes_of(build(**table)), summary["best_genotype"])


def test_precedence_crossover_keeps_what_both_parents_agree_on():
    problem = {"name": "job-shop", "jobs": 4, "machines": 3}
    parents = np.random.default_rng(1).permuted(np.tile(np.arange(12), (2, 1)), axis=1)
    setup = {
        "seed": 1,
        "problem": problem,
        "population": {"size": 2, "offspring": 40, "first": parents.tolist()},
        "selection": {"name": "tournament", "size": 1},
        "mutation": {"probability": 0},
        "local_search": {"name": "none"},
    }
    simulation = engine.Simulation(engine.load(setup))
    simulation.step()
    children = simulation.core.brood.genes[:40]
    before = [each.argsort()[:, None] < each.argsort() for each in (*parents, *children)]
    assert all(child[before[0] & before[1]].all() for child in before[2:])
    assert len(np.unique(children, axis=0)) > 10


def test_a_schedule_that_meets_the_bound_ends_the_run(instances):
    summary = engine.run(engine.load(instances / "job-shop/la01", {"seed": 1})).summary
    assert (summary["best_fitness"], summary["stop_reason"]) == (666, "optimum")


def test_a_shop_with_few_good_schedules_keeps_its_budget_for_evolving():
    setup = engine.load({"seed": 1, "problem": {"name": "job-shop", "jobs": 5, "machines": 6}})
    summary = engine.Simulation(setup).summary
    assert summary["support"] < 10 and summary["evaluations"] < setup["stop.evaluations"] / 10
