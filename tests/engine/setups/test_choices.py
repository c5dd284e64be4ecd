"""Choices of draws that a setup states, and the preset that is made of them."""

import csv
import json
import pickle
import tomllib

import pytest

import engine
from engine.playback import Playback
from engine.setups.choices import Choices
from engine.support.errors import InputError

BOOK = ["01100", "11001", "11011", "10000"]


def genotypes(simulation):
    return [simulation.setup.problem.encoding.text(row) for row in simulation.snapshot().genes]


def stating(changes=None, generation=1, **choices):
    tables = [{"generation": generation, **choices}]
    return engine.load("textbook", {**(changes or {}), "choices": tables})


def test_the_textbook_generation_is_the_same_under_every_seed():
    # With these rates, chance alone would almost never leave the book's generation as it is.
    for changes in {}, {"mutation.probability": 0.5, "crossover.probability": 0.1}:
        simulation = engine.Simulation(engine.load("textbook", changes))
        for seed in range(300):
            simulation.restart(seed)
            assert genotypes(simulation) == ["01101", "11000", "01000", "10011"]
            assert simulation.step(5) == 1
            assert genotypes(simulation) == BOOK
            assert (simulation.history["mean"][-1], simulation.summary["notes"]) == (438.5, [])


def test_the_textbook_trace_has_the_books_pool_and_cuts():
    playback = Playback(engine.Simulation(engine.load("textbook", {"seed": 77})).trace())
    problem, events = playback.scene.problem, playback.events
    pool = [event.winner.genes for event in events if event.kind == "choice"]
    assert [problem.encoding.text(each) for each in pool] == ["01101", "11000", "11000", "10011"]
    assert [event.cuts for event in events if event.kind == "mating"] == [[4], [2]]
    assert problem.phenotype(pool[0]) == "x = 13, x² = 169"
    assert playback.recording.before.population.score.tolist() == [169, 576, 64, 361]


@pytest.mark.parametrize("seed", [0, 5, 123456789])
def test_the_commands_give_the_textbook_generation(muga, seed, tmp_path):
    history = tmp_path / "history.csv"
    status, out, _ = muga("run", "textbook", f"--set=seed={seed}", "--history", history, "--json")
    assert (status, json.loads(out)["best_genotype"]) == (0, "11011")
    rows = csv.DictReader(history.read_text("utf-8-sig").splitlines())
    assert [float(row["mean"]) for row in rows] == [292.5, 438.5]
    status, out, _ = muga("trace", "textbook", "--set", f"seed={seed}", "--stage", "crossover")
    assert status == 0
    assert all(genotype in out for genotype in BOOK)


def test_a_study_makes_the_choices_in_every_run(muga, tmp_path):
    (tmp_path / "study.toml").write_text(
        'runs = 6\n[algorithms.book]\nbase = "textbook"\n'
        '[algorithms.chance]\nbase = "textbook"\nchoices = []\n'
    )
    results = engine.run_study(engine.load_study(tmp_path / "study.toml"), tmp_path / "out", 1)
    book, chance = (
        {summary["final_best_fitness"] for summary in results.finished(cell).values()}
        for cell in results.study.cells
    )
    assert book == {729}
    assert len(chance) > 1


def test_choices_of_a_later_generation_act_there_however_the_run_is_stepped():
    later = {"stop.generations": 60, "mutation.probability": 0.1}
    setup = stating(later, 40, spin=["P2"] * 4, next_gene=["none"] * 4)
    plain = engine.Simulation(setup.changed({"choices": []}))
    plain.step(39)
    whole, traced = engine.Simulation(setup), engine.Simulation(setup)
    whole.step(40)
    assert genotypes(whole) == [genotypes(plain)[2]] * 4
    whole.step(20)
    for _ in range(60):
        traced.trace()
    assert traced.checkpoint() == whole.checkpoint()


def test_a_budget_that_ends_in_a_chosen_generation_changes_nothing():
    stopped = engine.run(engine.load("textbook", {"stop": {"evaluations": 6}}))
    assert (stopped.summary["generations"], stopped.summary["evaluations"]) == (0, 6)
    resumed = engine.run(stopped.past.setup.changed({"stop": {"generations": 1}}))
    assert resumed.history["mean"].tolist() == [292.5, 438.5]


def test_a_run_that_a_choice_stopped_can_go_on_without_it():
    late = {"stop.generations": 30, "choices.20.cut": {"9": 1}}
    with pytest.raises(InputError, match="generation 20, the choice of the 9th cut") as raised:
        engine.run(engine.load("textbook", late))
    past = raised.value.result.past
    assert raised.value.result.history["generation"].tolist() == [*range(20)]
    whole = engine.run(engine.load("textbook", {"stop.generations": 30})).final.state
    for cure in {"choices.20": None}, {"choices.20.optional": True}:
        assert engine.run(past.setup.changed(cure)).final.state == whole


def test_an_entrant_is_named_by_genotype_row_or_index():
    first = ["00001", "00001", "00001", "00010", "00011"]
    multiset = {"population.kind": "multiset", "population.first": first, "population.size": 3}
    changes = {**multiset, "selection.name": "tournament"}
    setup = stating(changes, entrant=["00010", "P2", 2, "p1"])
    events = Playback(engine.Simulation(setup).trace()).events
    drawn = [list(event.indexes) for event in events if event.kind == "tournament"]
    assert drawn[:2] == [[3, 4], [2, 3]]


def test_choices_are_written_as_they_are_read(tmp_path):
    setup = stating(cut=["random", 3], spin={"1": "P1", "400": 0.25}, mask="0110", optional=True)
    setup.save(tmp_path / "setup.toml")
    assert tomllib.loads((tmp_path / "setup.toml").read_text())["choices"] == [
        {
            "generation": 1,
            "optional": True,
            "cut": ["random", 3],
            "spin": {"1": "P1", "400": 0.25},
            "mask": ["0110"],
        }
    ]
    assert engine.load(tmp_path / "setup.toml") == setup == pickle.loads(pickle.dumps(setup))
    assert setup != setup.changed({"choices": []})
    assert "choices" not in engine.load("classroom").document()


def test_a_dotted_key_changes_one_kind_of_choice():
    book = engine.load("textbook")
    changed = engine.load("textbook", {"choices.1.cut": [1, 2], "choices.1.next_gene": None})
    expected = {**book["choices"][0], "cut": [1, 2]}
    del expected["next_gene"]
    assert changed["choices"] == [expected]
    assert not book.changed({"choices.1": None}).choices
    assert book.choices.summary == "12 draws chosen in generation 1"
    assert book.choices.lines[1:3] == ["Generation 1: crossing yes, yes", "Generation 1: cut 4, 2"]


@pytest.mark.parametrize(
    ("tables", "message"),
    [
        ([{"cut": [1]}], "must name its generation"),
        ("cut", "must name its generation"),
        ([{"generation": 0}], "choices.generation must be"),
        ([{"generation": 1, "cuts": [1]}], "Did you mean 'cut'"),
        ([{"generation": 1, "cut": [1, 2.5]}], "the 2nd cut must be a whole number"),
        ([{"generation": 1, "cut": {"0": 1}}], "count from 1"),
        ([{"generation": 9, "cut": [7]}], r"generation 9, the 1st cut \(7\) lies outside"),
        ([{"generation": 1, "spin": [11000]}], "a genotype in quotes"),
        ([{"generation": 1, "spin": ["1100"]}], "nor a genotype of this problem"),
        ([{"generation": 1, "normal": [float("nan")]}], "must be a number"),
        ([{"generation": 1, "crossing": [2]}], "true or false"),
        ([{"generation": 1, "cut": 1}] * 2, "chosen twice"),
    ],
)
def test_a_malformed_choice_is_refused_with_its_cause(tables, message):
    with pytest.raises(InputError, match=message):
        engine.load("textbook", {"choices": tables})


def test_too_many_choices_are_refused():
    with pytest.raises(InputError, match="100,000 at most"):
        Choices.of([{"generation": 1, "cut": [1] * 100_001}])


@pytest.mark.parametrize(
    ("changes", "choices", "cause"),
    [
        ({}, {"cut": [5]}, "that draw is from 1 to 4"),
        ({}, {"cut": [1, 1, 1]}, 'with crossover "n-point", there are only 2 draws'),
        ({}, {"spin": ["11111"]}, "no parent has that genotype"),
        ({}, {"spin": ["P4"]}, "the parents are P0 to P3"),
        ({"selection.scaling": "window"}, {"spin": ["01000"]}, "no share of the wheel"),
        ({"selection.name": "tournament"}, {"spin": [0.5]}, '"tournament", there is no draw'),
        ({"crossover.cuts": 2}, {"cut": [3, 3]}, "must differ from the cut"),
    ],
)
def test_a_choice_that_cannot_be_used_undoes_the_generation(changes, choices, cause):
    simulation = engine.Simulation(stating(changes, **choices))
    before = simulation.checkpoint()
    for attempt in (simulation.step, simulation.trace):
        with pytest.raises(InputError, match=cause):
            attempt()
        assert simulation.checkpoint() == before
    assert len(simulation.history["mean"]) == 1
    (note,) = engine.run(stating(changes, optional=True, **choices)).summary["notes"]
    assert cause in note


def test_after_a_change_of_operator_the_choices_that_still_fit_are_made():
    changes = {"selection.name": "tournament"}
    for setup in engine.load("textbook", changes), engine.load("textbook").changed(changes):
        playback = Playback(engine.Simulation(setup).trace())
        assert [event.cuts for event in playback.events if event.kind == "mating"] == [[4], [2]]
        (note,) = engine.run(setup).summary["notes"]
        assert 'selection "tournament"' in note
    assert not engine.load("textbook", {"seed": 2, "stop.generations": 3}).choices.optional
