import numpy as np
import pytest

import engine
from engine.debugging import edits
from engine.debugging.ancestry import ancestry
from engine.debugging.breeding import Cause
from engine.timeline.timeline import Timeline
from tests.setups import EVERY_OPERATOR


def genotypes_by_generation(timeline):
    held = []
    for generation in range(timeline.branch.end + 1):
        timeline.seek(generation)
        held.append({genes.tobytes() for genes in timeline.snapshot().genes})
    return held


@pytest.mark.parametrize("document", EVERY_OPERATOR)
def test_every_gene_is_traced_to_where_it_got_its_value(document):
    timeline = Timeline(engine.load(document))
    timeline.reach(8)
    held, encoding = genotypes_by_generation(timeline), timeline.setup.problem.encoding
    tree = ancestry(timeline.past(), 8, 0, births=1000)
    subject = timeline.snapshot().genes[0]
    assert tree.is_complete
    for ancestor in tree.ancestors:
        born, genotype = ancestor.born.generation, ancestor.genes.tobytes()
        assert genotype in held[born] and (born == 0 or genotype not in held[born - 1])
        assert encoding.shared_traits(subject, ancestor.genes)[ancestor.supplies].all()
        if encoding.varies_in_size:
            places = ancestor.places[ancestor.supplies]
            assert (ancestor.genes[places] == subject[ancestor.supplies]).all()
        for parent in ancestor.parents:
            lifetime = held[parent.born.generation : born]
            assert lifetime and all(parent.genes.tobytes() in each for each in lifetime)
    for position in np.flatnonzero(encoding.in_use(subject)):
        origin = tree.origins[tree.origin_of_gene[position]]
        assert origin.ancestor.supplies[position] and origin.cause != Cause.UNKNOWN
        assert not any(parent.supplies[position] for parent in origin.ancestor.parents)


def test_a_birth_tells_of_tournaments_mating_and_the_duel():
    timeline = Timeline(engine.load("mga-knapsack"))
    timeline.reach(3000)
    now = timeline.snapshot()
    (row,) = edits.rows_holding(now.state.population, now.best_genes)
    birth = ancestry(timeline.past(), 3000, row, births=1).birth
    kinds = [event.kind for event in birth.events]
    assert {"tournament", "mating", "evaluation", "duel"} <= set(kinds)
    assert birth.events[kinds.index("duel")].child_wins
    assert timeline.generation == 3000
    timeline.seek(birth.moment.generation - 1)
    assert not len(edits.rows_holding(timeline.snapshot().state.population, now.best_genes))


def test_a_genotype_is_followed_across_edits_back_to_the_one_that_inserted_it():
    timeline = Timeline(engine.load("mga-royal-road"))
    timeline.reach(5)
    edits.insert(timeline, "1" * 64, 20)
    timeline.edit(setup=timeline.setup.changed({"mutation.probability": 0.02}))
    timeline.reach(9)
    timeline.edit(setup=timeline.setup.changed({"selection.size": 3}))
    timeline.reach(12)
    tree = ancestry(timeline.past(), 12, int(np.argmax(timeline.snapshot().fitness)))
    assert [str(origin) for origin in tree.origins] == ["an edit in generation 5"]
    assert tree.birth.edit == "inserted 20 individuals"


def test_a_limited_search_says_that_it_is_incomplete():
    timeline = Timeline(engine.load("mga-knapsack"))
    timeline.reach(60)
    tree = ancestry(timeline.past(), 60, 0, births=3)
    assert not tree.is_complete
    assert sum(bool(ancestor.causes) for ancestor in tree.ancestors) == 3


def test_the_parents_of_blended_genes_are_followed():
    timeline = Timeline(engine.load("multiset-rastrigin", {"crossover.probability": 1.0}))
    timeline.reach(20)
    tree = ancestry(timeline.past(), 20, 0, births=10)
    assert sum(bool(ancestor.causes) for ancestor in tree.ancestors) == 10
    assert not tree.is_complete and all(parent.matters for parent in tree.ancestors[0].parents)


@pytest.mark.parametrize("repair", ["none", "2-opt"])
def test_every_edge_of_a_tour_is_traced_to_where_it_was_first_joined(repair):
    def edges(ancestor):
        tour = ancestor.genes.tolist()
        return [frozenset(pair) for pair in zip(tour, tour[1:] + tour[:1], strict=True)]

    timeline = Timeline(engine.load("salesman", {"population.size": 12, "problem.repair": repair}))
    timeline.reach(8)
    row = max(range(12), key=lambda row: ancestry(timeline.past(), 8, row, 1).birth.moment)
    tree = ancestry(timeline.past(), 8, row, births=1000)
    for position, edge in enumerate(edges(tree.ancestors[0])):
        origin = tree.origins[tree.origin_of_gene[position]]
        assert all(edge in edges(each) for each in tree.ancestors if each.supplies[position])
        assert origin.ancestor.supplies[position]
        if origin.cause == Cause.CROSSOVER:
            assert not any(edge in edges(parent) for parent in origin.ancestor.parents)
    assert tree.origins[0].ancestor.parents and Cause.FOUNDER in {o.cause for o in tree.origins}
    assert tree.describe_gene(0).startswith(f"The edge from city {tree.ancestors[0].genes[0]} to")


def test_a_birth_describes_the_chosen_row_and_not_its_sibling():
    timeline = Timeline(engine.load("classroom"))
    timeline.reach(3)
    sides = set()
    for row in range(len(timeline.snapshot().genes)):
        birth = ancestry(timeline.past(), 3, row, births=1).birth
        for mating in (e for e in birth.events if e.kind == "mating" and e.crossed):
            if not mating.parents[0].equals(mating.parents[1]):
                assert f"{birth.breeding.crossed.label} has" in mating.text
                sides.add(birth.breeding.crossed.row % 2)
    assert sides == {0, 1}
