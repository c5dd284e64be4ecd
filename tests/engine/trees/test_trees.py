"""Trees as genotypes: their text, their limits, their operators and the classic problems."""

import operator
from itertools import product

import numpy as np
import pytest

import engine
from engine.encodings.trees.drawing import laid_out
from engine.playback import Playback
from engine.playback.figures import Donor
from engine.playback.inheritance import subtree_donors
from engine.problems.ant import SANTA_FE
from engine.timeline.breakpoints.breakpoint import Breakpoint
from tests.engine.problems.evaluating import build
from tests.setups import small

ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "neg": operator.neg}
QUARTIC = {"name": "regression", "functions": ["+", "-", "*", "/"], "constants": False}
KOZAS_ANT = (
    "if_food_ahead(move, do3(left, do2(if_food_ahead(move, right), do2(right, do2(left, right))),"
    " do2(if_food_ahead(move, left), move)))"
)


def trees_of(snapshot):
    return snapshot.problem.encoding.decode_rows(snapshot.genes)


def scored(problem, count=30):
    """Random trees of a problem, each with the fitness that the compiled kernel gives it."""
    document = {"seed": 1, "algorithm": "sga", "problem": problem, "population": {"size": count}}
    snapshot = engine.Simulation(engine.load(document)).snapshot()
    return zip(trees_of(snapshot), snapshot.fitness, strict=True)


def test_the_text_of_a_tree_is_python_and_reads_back():
    encoding = engine.Trees(ARITHMETIC, ["x", "y"], constants=(-2, 2), size=40)
    for words in encoding.random(100, np.random.default_rng(1)):
        tree, text = encoding.decode(words), encoding.text(words)
        assert (encoding.parse(text) == words).all()
        assert eval(text, {"x": 0.3, "y": -1.7, "neg": operator.neg}) == tree(x=0.3, y=-1.7)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x + z", "z is unknown"),
        ("neg(x, x)", "neg takes 1 argument"),
        ("x + 2", "cannot hold the constant 2"),
        ("x + x + x + x + x", "9 nodes, and the limit is 7"),
        ("neg(neg(neg(neg(x))))", "deeper than the limit of 3"),
        ("x +", "not written like"),
    ],
)
def test_text_that_is_no_tree_is_refused_with_the_cause(text, cause):
    with pytest.raises(engine.InputError, match=cause):
        engine.Trees(ARITHMETIC, ["x"], size=7, depth=3).parse(text)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (({}, ["x"]), "need functions"),
        ((ARITHMETIC, []), "need a terminal"),
        (({"if": 3}, ["x"]), "cannot name a function"),
        (({"largest": max}, ["x"]), "Say how many largest takes"),
        ((ARITHMETIC, ["neg"]), "are called neg"),
        ((ARITHMETIC, ["x"], (2, 1)), "a lowest and a highest"),
        ((ARITHMETIC, ["x"], None, 0), "size is from 1"),
    ],
)
def test_a_wrong_declaration_is_refused_with_the_cause(arguments, cause):
    with pytest.raises(engine.InputError, match=cause):
        engine.Trees(*arguments)


def test_no_two_nodes_of_a_drawing_overlap():
    encoding = engine.Trees({"f": 1, "g": 2, "h": 3}, ["x"], size=80)
    for words in encoding.random(30, np.random.default_rng(1)):
        tree = encoding.decode(words)
        places = laid_out(tree, [1.0] * tree.size)
        for level in set(places[:, 1]):
            assert (np.diff(places[places[:, 1] == level, 0]) >= 1).all()


@pytest.mark.parametrize(("size", "depth"), [(1, 17), (9, 17), (64, 2)])
def test_every_tree_of_a_run_keeps_the_limits(size, depth):
    problem = {"name": "regression", "expression": "abs(x) + y", "max_size": size}
    simulation, seen = engine.Simulation(engine.load(small(problem | {"max_depth": depth}))), []
    for _ in range(30):
        simulation.step()
        seen += trees_of(simulation.snapshot())
    assert max(tree.size for tree in seen) <= size and max(tree.depth for tree in seen) <= depth
    assert any(tree.size == size or tree.depth == depth for tree in seen)


def test_crossover_swaps_one_subtree_for_another():
    document = {"seed": 1, "algorithm": "sga", "problem": QUARTIC | {"max_size": 400}}
    simulation = engine.Simulation(engine.load(document, {"population.size": 20}))
    decode, events = simulation.setup.problem.encoding.decode, Playback(simulation.trace()).events
    matings = [event for event in events if event.kind == "mating"]
    assert matings
    for mating in matings:
        first, second = (decode(each.genes) for each in mating.parents)
        swaps = product(enumerate(first), enumerate(second))
        made = [decode(each.genes) for each in mating.children]
        assert any(
            made == [first.replaced(here, theirs), second.replaced(there, own)]
            for (here, own), (there, theirs) in swaps
        )


def test_a_graft_is_credited_whole_to_its_parent_though_both_have_such_leaves():
    parse = engine.Trees(ARITHMETIC, ["x", "y"], size=9).parse
    parents, child = [parse("x * y + x"), parse("neg(y - x)")], parse("x * (y - x) + x")
    donors, positions = subtree_donors(parents, child, 0)
    assert donors[:7].tolist() == [Donor.NEITHER] * 2 + [0, 1, 1, 1, 0]
    assert positions[2:7].tolist() == [2, 1, 2, 3, 4]


def test_a_plug_ins_child_that_breaks_a_limit_stays_as_it_was():
    @engine.mutation(engine.Trees)
    def doubling(genes):
        return engine.Tree("AND", (genes, genes))

    mutation = {"name": "doubling", "probability": 1.0}
    setup = small({"name": "multiplexer", "max_size": 20}, mutation=mutation)
    final = engine.run(engine.load(setup, {"stop.generations": 8})).final
    assert final.statistics["generation"] == 8 and max(tree.size for tree in final.genes) <= 20


def test_equal_trees_share_an_evaluation_and_the_saving_is_counted():
    document = {"seed": 1, "problem": QUARTIC, "stop": {"generations": 10}}
    last = {
        name: engine.run(engine.load(document, {"algorithm": name})).final
        for name in ("sga", "mga")
    }
    simple, multiset = last["sga"].statistics, last["mga"].statistics
    assert simple["evaluations"] + simple["evaluation.saved"] == 5500  # An uncrossed copy is free.
    assert multiset["evaluation.saved"] > 2 * simple["evaluation.saved"]
    assert multiset["evaluations"] + multiset["evaluation.saved"] == pytest.approx(5500, abs=150)
    sizes = [tree.size for tree in last["mga"].genes]
    assert multiset["size.mean"] == pytest.approx(np.average(sizes, weights=last["mga"].copies))
    assert multiset["size.best"] == sizes[last["mga"].fitness.argmin()]


def test_a_breakpoint_catches_bloat_and_parsimony_holds_it_back():
    problem = {"name": "even-parity", "bits": 5}
    document = {"seed": 1, "algorithm": "sga", "problem": problem, "stop": {"generations": 30}}
    timeline = engine.Timeline(engine.load(document))
    timeline.breakpoints = [Breakpoint("above", "size.mean", 60)]
    while not timeline.hits and timeline.generation < 30:
        timeline.advance(1)
    assert timeline.generation < 30 and timeline.snapshot().statistics["size.mean"] > 60
    selection = {"selection.name": "parsimony-tournament", "selection.penalty": 0.1}
    assert engine.run(engine.load(document, selection)).final.statistics["size.mean"] < 30


GATES = {
    "AND": lambda a, b: a and b,
    "OR": lambda a, b: a or b,
    "NAND": lambda a, b: not (a and b),
    "NOR": lambda a, b: not (a or b),
    "NOT": lambda a: not a,
    "IF": lambda a, b, c: b if a else c,
}


@pytest.mark.parametrize(
    ("problem", "wanted"),
    [
        ({"name": "even-parity", "bits": 3}, "(d0 + d1 + d2) % 2 == 0"),
        ({"name": "even-parity", "bits": 7}, "(d0 + d1 + d2 + d3 + d4 + d5 + d6) % 2 == 0"),
        ({"name": "multiplexer"}, "(d0, d1, d2, d3)[2 * a1 + a0]"),
    ],
)
def test_a_circuit_scores_the_cases_that_python_finds_right(problem, wanted):
    names = build(**problem).encoding.terminals
    values = product((False, True), repeat=len(names))
    cases = [GATES | dict(zip(names, each, strict=True)) for each in values]
    for tree, fitness in scored(problem, 10):
        is_right = compile(f"{tree} == ({wanted})", "circuit", "eval")
        assert fitness == sum(eval(is_right, case) for case in cases)


def food_eaten(program, steps):
    """The ant again, as the recursion that textbooks give."""
    food = {complex(x, y) for y, line in enumerate(SANTA_FE.split()) for x in range(32)
            if line[x] == "#"}  # fmt: skip
    place, heading = 0j, 1 + 0j

    def ahead():
        return complex((place + heading).real % 32, (place + heading).imag % 32)

    def actions(tree):
        if tree.label == "if_food_ahead":
            yield from actions(tree.children[ahead() not in food])
        elif tree.children:
            for child in tree.children:
                yield from actions(child)
        else:
            yield tree.label

    while True:
        for action in actions(program):
            if (steps := steps - 1) < 0:
                return 89 - len(food)
            heading *= {"left": -1j, "right": 1j, "move": 1}[action]
            food.discard(place := ahead() if action == "move" else place)


def test_the_ant_eats_what_a_plain_interpreter_does():
    for tree, fitness in scored({"name": "ant", "steps": 200}):
        assert fitness == food_eaten(tree, 200)
    ant = build("ant")
    assert ant.full_phenotype(ant.encoding.parse(KOZAS_ANT)).startswith("eats 89 of the 89")


def test_a_user_gives_functions_terminals_and_fitness():
    def error(tree):
        return sum(abs(tree(x=x, y=y) - (x * y - x)) for x, y in product(range(-2, 3), repeat=2))

    result = engine.minimize(error, engine.Trees(ARITHMETIC, ["x", "y"]), evaluations=3000, seed=1)
    assert result.best_fitness == 0 and result.best(x=7, y=11) == 70
