"""The words and figures of events carry the run's real numbers."""

import re

import numpy as np
import pytest

import engine
from engine.core.trace import Stage
from engine.playback import Playback
from engine.playback.figures import Donor
from engine.playback.inheritance import donors_of
from engine.playback.stages import code_of
from engine.playback.tables import Place
from engine.simulation.schema import Schema
from engine.support import wording
from tests.setups import small


def played(source="classroom", overrides=None, generations=6):
    simulation = engine.Simulation(engine.load(source, overrides))
    return [Playback(simulation.trace()) for _ in range(generations)]


def events(kind, playbacks):
    found = [event for playback in playbacks for event in playback.events if event.kind == kind]
    assert found
    return found


def bits(entry):
    return engine.Bits(8).text(entry.genes)


def test_a_tournaments_indexes_lie_in_the_rows_that_it_names():
    tournaments = events("tournament", played())
    assert any(event.indexes[0] != event.entrants[0].row for event in tournaments)
    for event in tournaments:
        owners = [parent.row for parent in event.scene.parents for _ in range(parent.copies)]
        rows = [owners[index] for index in event.indexes]
        assert "indexes {} and {} fall in P{} and P{}.".format(*event.indexes, *rows) in event.text
        assert bits(event.winner).count("1") == max(bits(e).count("1") for e in event.entrants)
        assert f"The winner, P{event.winner.row} ({bits(event.winner)})" in event.text


def test_children_are_coloured_by_parent_on_either_side_of_the_cut():
    crossed = [event for event in events("mating", played()) if event.crossed]
    different = [event for event in crossed if not event.parents[0].equals(event.parents[1])]
    assert different
    for event in crossed:
        (cut,), (first, second) = event.cuts, map(bits, event.parents)
        assert list(map(bits, event.children)) == [
            first[:cut] + second[cut:],
            second[:cut] + first[cut:],
        ]
        assert f"cut before position {cut}." in event.text
        colours = [strip.donors.tolist() for strip in event.figure.groups[1].strips]
        assert colours == [[0] * cut + [1] * (8 - cut), [1] * cut + [0] * (8 - cut)]


def test_without_cuts_a_gene_is_traced_to_a_parent_by_comparing():
    setup = engine.load({"problem": {"name": "sphere", "dimensions": 4}})
    first, second, child = map(setup.problem.encoding.parse, ("1 2 3 4", "0 0 3 0", "1 0 3 2.5"))
    assert donors_of(setup.problem.encoding, [first, second], child, (), 0).tolist() == list(Donor)


def test_a_mutation_of_one_real_gene_gives_both_values():
    playbacks = played(small({"name": "sphere", "dimensions": 4}))
    single = [event for event in events("mutation", playbacks) if len(event.positions) == 1]
    assert single
    for event in single:
        (gene,), told = event.positions, re.search(r"from (\S+) to (\S+?)\.( |$)", event.text)
        values = [event.scene.encoding.unpack(entry.genes)[gene] for entry in event.entries]
        assert f"gene {gene} changes" in event.text
        assert [float(told[1]), float(told[2])] == pytest.approx(values, rel=1e-5)


def test_a_mating_of_tours_colours_and_counts_the_edges_that_neither_parent_has():
    def edges(entry):
        return {frozenset(pair) for pair in zip(entry.genes, np.roll(entry.genes, 1), strict=True)}

    playbacks = played(small({"name": "tsp"}), generations=2)
    crossed = [e for e in events("mating", playbacks) if e.crossed and "edges" in e.text]
    assert crossed
    for event in crossed:
        new = edges(event.children[0]) - edges(event.parents[0]) - edges(event.parents[1])
        told = re.search(r"(\d+)( edges?)? that neither has", event.text)
        assert int(told[1] if told else 0) == len(new)
        child = event.figure.groups[1].strips[0]
        leaving = np.column_stack((child.genes, np.roll(child.genes, -1)))
        assert set(map(frozenset, leaving[child.donors == Donor.NEITHER])) == new


def test_a_mutation_names_exactly_the_bits_that_flipped():
    for event in events("mutation", played()):
        old, new = bits(event.before), bits(event.after)
        flipped = [position for position in range(8) if old[position] != new[position]]
        assert event.facts()["positions"] == flipped
        assert f"{wording.listing(flipped)} flip" in event.text
        assert f"{old} becomes {new}" in event.text


@pytest.mark.parametrize("reuse", ["untouched", "parents"])
@pytest.mark.parametrize("kind", ["multiset", "simple"])
def test_each_row_of_the_offspring_is_evaluated_or_saved_once(kind, reuse):
    playbacks = played(overrides={"evaluation.reuse": reuse, "population.kind": kind})
    for playback in playbacks:
        told = [e.entry.row for e in playback.events if e.kind in ("evaluation", "saved")]
        (phase,) = [phase for phase in playback.phases if phase.stage == Stage.EVALUATION]
        assert sorted(told) == list(range(len(phase.at_end[playback.scene.offspring])))
        children, made, saved = (int(tally.value) for tally in phase.events[-1].figure.tallies)
        assert children == made + saved == 8
    for event in events("saved", playbacks):
        assert event.twin.equals(event.entry) and event.twin.label in event.text
    assert any(event.recalled for event in events("saved", playbacks)) == (reuse == "parents")


def test_a_duel_tells_the_insert_that_it_causes():
    playbacks = played()
    texts = " ".join(event.text for event in events("duel", playbacks))
    assert "The tie goes to the parent" in texts and "tie goes to the child" not in texts
    assert "has its genotype already" in texts and "starts row" in texts
    for playback in playbacks:
        for event in events("duel", [playback]):
            playback.seek(event.index - 1)
            held = {bits(entry): entry for entry in playback.table(Place.SURVIVORS)}
            if row := held.get(bits(event.winner)):
                assert f"go from {row.copies} to {row.copies + 1}" in event.text
            else:
                assert f"starts row S{len(held)} with 1 copy" in event.text


def test_the_classrooms_first_generation_shows_what_makes_a_multiset():
    playback = played(generations=1)[0]
    text = " ".join(event.text for event in playback.events)
    assert len(playback.scene.parents) == playback.scene.encoding.length == 8
    for phrase in (
        "not crossed",
        "already",
        "needs no evaluation",
        "from 3 to 2 copies: 3 ÷ 1.5 = 2.",
    ):
        assert phrase in text
    assert playback.events[-1].text.endswith("This is generation 1, the parents of the next.")


def test_a_radius_merge_says_which_genotype_the_row_keeps():
    playbacks = played("mga-mz1", {"population.size": 12, "population.radius": 0.1})
    near = [e.keeping.insert for e in events("duel", playbacks) if e.keeping.insert.is_near]
    assert {insert.after.equals(insert.before) for insert in near} == {True, False}
    for insert in near:
        improved = insert.after.score > insert.before.score
        assert ("takes the fitter" in insert.sentence(playbacks[0].scene)) == improved


def test_rejected_children_are_dropped_under_the_labels_that_they_had():
    playbacks = played("mga-knapsack", {"population.size": 16, "problem.constraint": "reject"})
    assert max(phase.round for playback in playbacks for phase in playback.phases) > 1
    for event in events("drop", playbacks):
        rejected = [e.child.label for e in event.phase.events if e.kind == "rejection"]
        assert [entry.label for entry in event.rows] == rejected


def test_the_extinction_stage_says_whether_it_struck():
    spared, struck = played(overrides={"extinction": {"name": "periodic", "period": 2}})[:2]
    assert "does not fire" in spared.events[-1].text
    assert "killed 8 rows and brought 8 newcomers" in struck.events[-1].text


def test_a_minimised_fitness_keeps_its_sign():
    playback = played(small({"name": "sphere", "dimensions": 2}), generations=1)[0]
    assert "Lower fitness is better" in playback.events[0].text
    for event in events("evaluation", [playback]):
        genes = playback.scene.encoding.unpack(event.entry.genes)
        assert float(event.figure.groups[0].strips[0].fitness.split()[-1]) == pytest.approx(
            genes @ genes, rel=1e-5
        )


def test_close_numbers_get_the_digits_that_tell_them_apart():
    assert wording.told_apart(1.00000012, 1.00000034) == ("1.0000001", "1.0000003")
    assert wording.told_apart(0.1, 0.1) == ("0.1", "0.1")
    assert [wording.number(value) for value in (-0.0, 5000002142.0, -np.inf)] == [
        "0",
        "5000002142",
        "-inf",
    ]


def test_filters_keep_the_events_of_a_stage_and_a_schema():
    playback = played(generations=1)[0]
    found = playback.matching(Stage.REPLACEMENT, Schema.parse("11*", playback.scene.encoding))
    duels = events("duel", [playback])
    assert found == [e for e in duels if any(bits(entry)[:2] == "11" for entry in e.entries)]
    assert 0 < len(found) < len(duels)


def test_a_duel_lights_the_line_of_its_insert():
    for event in events("duel", played()):
        lit = [line.text for line in code_of(event.phase) if line.key in event.lines]
        assert lit[-1].startswith("genotype found" if "already" in event.text else "not found")


def test_plug_ins_of_every_role_are_played(tmp_path):
    (tmp_path / "mine.py").write_text(PLUG_INS)
    names = {f"{part.role}.name": part.name for part in engine.load_plugin(tmp_path / "mine.py")}
    for kind in ("multiset", "simple"):
        playbacks = played(overrides={**names, "population.kind": kind, "problem.length": None})
        for playback in playbacks:
            assert all(event.text and event.figure for event in playback.events)
            playback.seek(len(playback.events))
            assert playback.rows(Place.SURVIVORS) == playback.recording.after.population
        assert {tuple(event.positions) for event in events("mutation", playbacks)} == {(2, 5)}
        assert "noisy" in events("evaluation", playbacks)[0].text
        for event in events("mating", playbacks):
            if event.crossed:
                donors = event.donors(event.children[0])
                assert Donor.SECOND not in donors[::2] and Donor.FIRST not in donors[1::2]


PLUG_INS = """
import numpy as np
import engine

@engine.problem(engine.Bits(8), noisy=True)
def shaky(genes, rng):
    return genes.sum() + rng.random()

@engine.selection
def in_turn(fitness, count):
    return np.arange(count) % len(fitness)

@engine.crossover(engine.Bits)
def zipper(first, second, rng):
    first[1::2], second[1::2] = second[1::2].copy(), first[1::2].copy()
    return first, second

@engine.mutation(engine.Bits)
def two_and_five(genes, rng):
    genes[[2, 5]] ^= 1
    return genes
"""
