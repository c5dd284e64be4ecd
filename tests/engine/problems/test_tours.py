import csv
import math
import signal
from itertools import permutations

import numpy as np
import pytest

import engine
from engine.compiler.kernels import Hook, call
from engine.core.run import Fault
from engine.problems.tours.cities import NEIGHBOURS, Cities, DistanceRule, Metric
from engine.problems.tours.exact import shortest_length
from engine.problems.tours.reading import read_cities
from engine.problems.tours.tsplib import read_tour
from engine.problems.tours.writing import write_tour
from engine.support.files import DataFile
from tests.engine.problems.evaluating import build, fitness, holding, repaired


@pytest.fixture
def from_matrix(tmp_path):
    def problem(matrix, **values):
        rows = "\n".join(" ".join(map(str, row)) for row in matrix.tolist())
        path = tmp_path / "matrix.atsp"
        head = f"DIMENSION: {len(matrix)}\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\nEDGE_WEIGHT_SECTION"
        path.write_text(f"{head}\n{rows}")
        return {"name": "tsp", "file": str(path), **values}

    return problem


def random_matrix(size, directed, seed=1):
    matrix = np.random.default_rng(seed).random((size, size)) * (1 - np.eye(size))
    return matrix if directed else matrix + matrix.T


def random_tours(size, count):
    return np.random.default_rng(2).permuted(np.tile(np.arange(size), (count, 1)), axis=1)


def lengths(matrix, tours):
    return matrix[tours, np.roll(tours, -1, axis=-1)].sum(axis=-1)


def edges(tour, directed):
    pairs = zip(tour, np.roll(tour, -1), strict=True)
    return {pair if directed else frozenset(pair) for pair in pairs}


@pytest.mark.parametrize("repair", ["2-opt", "3-opt"])
@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("size", [1, 2, 3, 4, 5, 9, 70])
def test_repair_gives_a_standard_tour_that_is_never_longer(from_matrix, repair, directed, size):
    matrix = random_matrix(size, directed)
    problem = from_matrix(matrix, repair=repair, optimum=0)
    tours = random_tours(size, 60)
    assert fitness(problem, tours) == pytest.approx(lengths(matrix, tours))
    for _ in range(3):  # near a local optimum, one wrongly priced move would show
        before, tours = tours, repaired(problem, tours)
        assert (np.sort(tours) == np.arange(size)).all()
        assert (lengths(matrix, tours) <= lengths(matrix, before) + 1e-12).all()
    assert (tours[:, 0] == 0).all()
    assert directed or size < 3 or (tours[:, 1] < tours[:, -1]).all()


@pytest.mark.parametrize("directed", [False, True])
def test_2_opt_misses_no_reversal_that_shortens_an_edge_and_the_tour(from_matrix, directed):
    size = NEIGHBOURS
    matrix = random_matrix(size, directed)
    problem, tours = from_matrix(matrix, optimum=0), random_tours(size, 30)
    for _ in range(6):  # a city is not looked at again unless its own edges change
        tours = repaired(problem, tours)
    for tour in (np.roll(tour, shift) for tour in tours for shift in range(size)):
        for end in range(2, size):
            other = np.concatenate((tour[:1], tour[end:0:-1], tour[end + 1 :]))
            after = tour[(end + 1) % size]
            first_shorter = matrix[tour[0], tour[end]] < matrix[tour[0], tour[1]]
            last_shorter = matrix[tour[1], after] < matrix[tour[end], after]
            if first_shorter or last_shorter:
                assert lengths(matrix, other) >= lengths(matrix, tour) - 1e-9


def test_3_opt_beats_2_opt_on_one_way_distances(from_matrix):
    matrix, tours = random_matrix(70, directed=True), random_tours(70, 20)
    two, three = (
        lengths(matrix, repaired(from_matrix(matrix, repair=repair), tours)).mean()
        for repair in ("2-opt", "3-opt")
    )
    assert three < two / 2 < lengths(matrix, tours).mean() / 2


def test_every_way_of_writing_a_tour_becomes_one_genotype():
    problem = {"name": "tsp", "cities": 12, "layout": "circle"}
    tours = repaired(problem, random_tours(12, 40))
    assert len(np.unique(tours, axis=0)) == 1
    assert fitness(problem, tours[:1]) == pytest.approx(build(**problem).optimum)


def test_many_cities_need_no_matrix():
    problem, tours = {"name": "tsp", "cities": 1300}, random_tours(1300, 2)
    cities = build(**problem).cities
    assert isinstance(cities.distances, DistanceRule)
    assert fitness(problem, tours) == pytest.approx([cities.length(tour) for tour in tours])
    shortest_expected = 0.7124 * math.sqrt(1300) * 1000
    assert cities.length(repaired(problem, tours)[0]) < 1.3 * shortest_expected


def test_no_city_is_its_own_neighbour_even_where_many_coincide():
    points = np.random.default_rng(1).integers(5, size=(1300, 2)).astype(float)
    nearest = Cities(Metric.EUC, points).distances.outward
    assert (nearest != np.arange(1300)[:, np.newaxis]).all()


@pytest.mark.parametrize("directed", [False, True])
def test_distance_and_diversity_go_by_edges(from_matrix, directed):
    problem = from_matrix(random_matrix(7, directed), optimum=0)
    tour = np.arange(7)
    tours = [tour, tour, tour, np.roll(tour, 2), tour[::-1], np.array([0, 1, 4, 3, 2, 5, 6])]
    simulation = holding(problem, tours, kind="multiset", size=4)
    sets = [edges(each, directed) for each in tours]
    apart = np.array([[len(one - other) / 7 for other in sets] for one in sets])

    run = simulation.core
    simulation.setup.problem.encoding.install_distance(run)
    call(run.measure_distances, run, run.population, 0, run.population)
    assert run.distances[:4] == pytest.approx(apart[0, 2:])
    assert run.distances[:3].tolist() == [0, 0, directed]
    highest = 1 - (1 if directed else 2) / 6
    assert simulation.summary["genetic_diversity"] == pytest.approx(apart.mean() / highest)
    fixed = len(set.intersection(*sets))
    assert simulation.summary["different_alleles"] == pytest.approx(1 - fixed / 7)


@pytest.mark.parametrize("directed", [False, True])
@pytest.mark.parametrize("size", [1, 2, 3, 4, 8])
def test_the_proved_optimum_is_the_shortest_of_all_tours(directed, size):
    tours = np.array([(0, *rest) for rest in permutations(range(1, size))])
    for seed in range(4):
        matrix = random_matrix(size, directed, seed)
        proved = shortest_length(Cities(Metric.EXPLICIT, given=matrix))
        assert proved == pytest.approx(lengths(matrix, tours).min())


@pytest.mark.parametrize(
    ("name", "optimum"),
    [("berlin52.tsp", 7542), ("burma14.tsp", 3323), ("gr17.tsp", 2085), ("br17.atsp", 39)],
)
def test_the_solver_agrees_with_tsplib(instances, name, optimum):
    assert shortest_length(read_cities(DataFile.read(instances / "tsplib" / name), ())) == optimum


def test_an_edited_file_does_not_keep_the_published_optimum(instances, tmp_path):
    text = (instances / "tsplib" / "a280.tsp").read_text()
    (tmp_path / "moved.tsp").write_text(text.replace("288 149", "388 149"))
    moved = build("tsp", file=str(tmp_path / "moved.tsp"))
    assert (moved.optimum, moved.references) == (None, {})


def test_a_name_alone_gives_a_line_on_the_plot_but_no_optimum(tmp_path):
    rows = "\n".join(f"{city} {city} {city**2}" for city in range(1, 71))
    head = "NAME: st70\nDIMENSION: 70\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION"
    (tmp_path / "a.tsp").write_text(f"{head}\n{rows}")
    problem = build("tsp", file=str(tmp_path / "a.tsp"))
    assert (problem.optimum, problem.references) == (None, {"Published for st70": 675})


def test_the_default_solves_berlin52(instances):
    problem = {"name": "tsp", "file": str(instances / "tsplib" / "berlin52.tsp")}
    runs = [engine.run(engine.load({"seed": seed, "problem": problem})) for seed in range(20)]
    assert sum(run.summary["best_fitness"] == 7542 for run in runs) >= 18


def test_too_many_cities_to_repair_are_refused():
    with pytest.raises(engine.InputError, match=r'20,000 genes.* Use "none"'):
        engine.Simulation(engine.load({"problem": {"name": "tsp", "cities": 20_001}}))


def test_a_written_tour_reads_back_and_names_stay_text(tmp_path):
    points = np.array([[0.0, 0], [3, 0], [3, 4]])
    cities = Cities(Metric.EUCLIDEAN, points, labels=("Évora", "=1+1", "Faro"))
    write_tour(tmp_path / "best.tour", cities, np.array([1, 0, 2]))
    assert read_tour((tmp_path / "best.tour").read_text(), "best.tour", 3).tolist() == [1, 0, 2]
    write_tour(tmp_path / "best.csv", cities, np.array([1, 0, 2]))
    rows = list(csv.DictReader((tmp_path / "best.csv").read_text("utf-8-sig").splitlines()))
    assert [row["city"] for row in rows] == ["'=1+1", "Évora", "Faro"]
    assert [float(row["distance to next"]) for row in rows] == [3, 5, 4]


def test_ctrl_c_stops_a_large_first_population_between_two_repairs(monkeypatch):
    checks = []

    def third_check_is_interrupted(run):
        def check():
            checks.append(run.population.support)
            if len(checks) == 3:
                signal.raise_signal(signal.SIGINT)
            return 0.0

        return Hook.python(check, run.fail)

    target = "engine.stages.improving._interruption_check"
    monkeypatch.setattr(target, third_check_is_interrupted)
    with pytest.raises(KeyboardInterrupt):
        engine.Simulation(engine.load({"problem": {"name": "tsp", "cities": 3000}}))
    assert checks == [0, 1, 2]


def test_a_pause_gives_up_the_repair_of_large_tours():
    document = {"seed": 1, "problem": {"name": "tsp", "cities": 3000}, "population": {"size": 4}}
    run = engine.Simulation(engine.load(document)).core
    run.interrupted = True
    call(run.randomise, run, run.nursery, 0)
    run.nursery.score[0] = math.nan
    tour = run.nursery.genes[0].copy()
    call(run.improve, run, run.nursery, 0)
    assert run.fault == Fault.INTERRUPTED and (run.nursery.genes[0] == tour).all()
