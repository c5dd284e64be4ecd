"""Graph colouring: its files, its number of colours, and its search."""

from itertools import combinations, product

import numpy as np
import pytest

import engine
from engine.core.canvas import Canvas, Outline
from engine.problems.colouring.bounds import dsatur, fewest_conflicts
from engine.problems.files.kinds import inspect_file
from tests.engine.problems.evaluating import (
    build,
    check_damaged_files,
    exported,
    file_of,
    fitness,
    repaired,
)

RING = [(1, 2), (2, 3), (3, 4), (4, 5), (5, 1), (1, 3)]
DIMACS = "c a ring with a chord\np edge 5 6\n" + "".join(f"e {a} {b}\n" for a, b in RING)
HARD = {"name": "colouring", "graph": "random", "vertices": 40, "density": 0.5, "colours": 5}


def lines(pattern, pairs=RING):
    return "".join(pattern.format(*pair) + "\n" for pair in pairs)


def read(text, name="data", **options):
    return inspect_file(file_of(text, name), options, solve=False)[0]


def edges_of(problem):
    return {frozenset(map(problem.graph.label, edge)) for edge in problem.graph.edges}


def conflicts(problem, colours):
    return sum(colours[one] == colours[other] for one, other in problem.graph.edges.tolist())


@pytest.mark.parametrize(
    ("text", "options"),
    [
        (DIMACS, {}),
        (DIMACS.replace("\n", "\r\n").replace(" ", "\t"), {}),
        ("p col 5 12\n" + lines("e {0} {1}\ne {1} {0}"), {}),
        ("p edge 5 6\nn 1 9\n" + lines("e {0} {1}\ne {1} {0} 4"), {}),
        ("p edge 5 7\ne 2 2\n" + lines("e {} {}"), {}),
        ("Source;Target;Weight\n" + lines("{};{};0,5"), {}),
        ("# FromNodeId\tToNodeId\n" + lines("{}\t{}"), {}),
        ("5 6\n" + lines("{} {}"), {}),
        ("u,v\n" + lines("{}.0,{}"), {}),
        (lines("{} {}"), {"colours": 3}),
        (lines("{},{}"), {"name": "ring.edges"}),
        ("left,right\n" + lines("{},{}"), {"columns": "from,to"}),
        ("kind,left,right\n" + lines("x,{},{}"), {"columns": "left,right", "colours": 3}),
        ("0 1 1 0 1\n1 0 1 0 0\n1 1 0 1 0\n0 0 1 0 1\n1 0 0 1 0\n", {}),
    ],
)
def test_every_layout_gives_the_same_graph(text, options):
    problem = read(text, **options)
    assert edges_of(problem) == {frozenset(map(str, pair)) for pair in RING}
    assert (problem.graph.vertices, problem.colours) == (5, 3)


@pytest.mark.parametrize("header", ["", "from,to\n"])
def test_named_vertices_lose_no_edge(header):
    pairs = [("Spain", "France"), ("France", "San Marino"), ("San Marino", "Spain")]
    assert edges_of(read(header + lines("{},{}", pairs))) == set(map(frozenset, pairs))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DIMACS.replace("e 4 5", "e 4 6"), "line 6: there is no vertex 6"),
        (DIMACS.replace("e 4 5", "e 4 x"), "line 6: 'e 4 x' is not an edge"),
        (DIMACS.replace("e 4 5\n", ""), "line 2: 6 edges are declared, but 5 follow"),
        (DIMACS * 2, "line 10: a second graph"),
        ("p edge 10001 0\n", "line 1: .* 10,000 vertices"),
        ("p edge 5 2000001\n", "line 1: .* 2,000,000 edges"),
        ("from,to\na,b\nc\n", "line 3: 'c' is not an edge"),
        ("from,to\na,b\nb,c,d\n", "line 3: 'b c d' is not an edge"),
        ("from,to\nAnn,Bob\nann,Cy\n", "line 3: the vertex 'ann' is almost 'Ann' in line 2"),
        ("from,to\n1,2\n#DIV/0!,x\n", "line 3: the vertex '#DIV/0!' is a missing value"),
        ("from,to\n1,2\n2,3\n3,l\n", "line 4: the vertex 'l' is not a number like the others"),
        ("from,to\n", "line 1: there are no edges"),
    ],
)
def test_a_flaw_is_refused_with_its_line(text, message):
    with pytest.raises(engine.InputError, match=message):
        read(text)


@pytest.mark.parametrize("text", [DIMACS, "from,to\n" + lines("{},{}"), "5 6\n" + lines("{} {}")])
def test_damaged_files_are_read_or_refused(text):
    check_damaged_files("colouring", text, colours=3)


def test_without_colours_it_takes_fewer_than_greedy_needs_and_says_so():
    problem = build("colouring", graph="random", vertices=60, density=0.5)
    greedy = dsatur(problem.graph)
    assert conflicts(problem, greedy) == 0
    assert problem.clique <= problem.colours == 11 < greedy.max() + 1
    assert problem.optimum == 0 and "it is 11" in problem.notes[0]


def test_the_bound_of_a_clique_is_exact_and_ends_the_run():
    pairs = list(combinations(range(5), 2))
    for colours in (1, 2, 3, 5):
        every = product(range(colours), repeat=5)
        least = min(sum(each[a] == each[b] for a, b in pairs) for each in every)
        assert fewest_conflicts(5, colours) == least
    summary = engine.run(
        engine.load({"seed": 1, "problem": HARD | {"vertices": 9, "density": 1}})
    ).summary
    assert (summary["best_fitness"], summary["stop_reason"]) == (4, "optimum")
    assert "cannot avoid" in summary["notes"][0]


def test_fitness_picture_and_export_agree_on_the_conflicts(tmp_path):
    problem, colours = read(DIMACS), np.array([0, 0, 0, 1, 2])
    assert fitness({"name": "colouring", "file": file_of(DIMACS)}, [colours]).tolist() == [3]
    problem.draw(colours, canvas := Canvas())
    (marked,) = (s for s in canvas.shapes if isinstance(s, Outline) and s.colour == "bad")
    assert np.isfinite(marked.points).all(axis=1).sum() == 2 * 3
    written = {row["vertex"]: row["colour"] for row in exported(problem, colours, tmp_path)}
    assert sum(written[str(a)] == written[str(b)] for a, b in RING) == 3


def test_the_search_never_worsens_and_names_colours_in_order():
    problem, starts = build(**HARD), np.random.default_rng(1).integers(0, 5, (6, 40))
    for start, end in zip(starts, repaired(HARD, starts), strict=True):
        assert conflicts(problem, end) < conflicts(problem, start)
        assert list(dict.fromkeys(end.tolist())) == list(range(5))


@pytest.mark.parametrize("budget", [1, 2, 500, 9000])
def test_any_budget_is_kept_and_yields_a_colouring(budget):
    summary = engine.run(
        engine.load({"seed": 1, "problem": HARD, "stop": {"evaluations": budget}})
    ).summary
    assert summary["evaluations"] == budget
    assert summary["best_fitness"] == conflicts(build(**HARD), summary["best_genotype"])


@pytest.mark.parametrize(("name", "colours"), [("myciel4", 5), ("queen5_5", 5), ("anna", 11)])
def test_public_graphs_get_their_fewest_colours(instances, name, colours):
    path = instances / "colouring" / f"{name}.col"
    best = engine.run(engine.load(path, {"seed": 1})).summary["best_genotype"]
    edges = [line.split()[1:] for line in path.read_text().splitlines() if line.startswith("e")]
    assert len(set(best)) == colours
    assert all(best[int(a) - 1] != best[int(b) - 1] for a, b in edges)
