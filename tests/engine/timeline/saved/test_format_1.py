"""Files that format 1 wrote must open in every later release. Never write them again."""

import json
from pathlib import Path

import pytest

import engine
from engine.simulation.statistics import COLUMNS
from engine.timeline.breakpoints.breakpoint import Breakpoint
from engine.timeline.timeline import Timeline

FOLDER = Path(__file__).with_name("format-1")
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.filterwarnings("ignore:The code of the problem 'front' has changed")
@pytest.mark.parametrize("name", EXPECTED)
def test_it_opens_as_it_was_saved_and_continues(name):
    @engine.problem(engine.Bits(9))
    def front(genes):
        return genes.cumprod().sum()

    setup, expected = engine.load(FOLDER / f"{name}.muga"), EXPECTED[name]
    now = engine.Simulation(setup).snapshot()
    texts = [now.problem.encoding.text(genes) for genes in now.genes]
    assert expected == {
        "generation": now.generation,
        "evaluations": now.summary["evaluations"],
        "copies": now.copies.tolist(),
        "fitness": now.fitness.tolist(),
        "first": texts[0],
    }
    population = {"kind": "simple", "size": len(texts), "first": texts}
    scored_again = engine.Simulation(setup.afresh().changed({"population": population}))
    assert scored_again.snapshot().fitness == pytest.approx(expected["fitness"])
    goal = now.generation + 2
    history = engine.run(setup.changed({"stop": {"generations": goal}})).history
    assert history["generation"].tolist() == list(range(goal + 1))


def test_its_branches_edits_and_breakpoints_are_all_there():
    timeline = Timeline(engine.load(FOLDER / "debugged.muga"))
    main, other = timeline.branches
    assert (timeline.generation, timeline.branch.name) == (12, "Simple, with a gift")
    assert timeline.setup["problem.file"].name == "items.csv"
    assert [(segment.start, segment.edit) for segment in other.segments[1:]] == [
        (8, "population.kind multiset → simple"),
        (12, "inserted 2 individuals"),
        (14, "extinction"),
    ]
    assert timeline.breakpoints[1] == Breakpoint("leaves", schema="11*", enabled=False)
    assert main.segments[0].pauses == {5: "generation rises above 4.5"}
    (history,) = main.history()
    for generation in range(21):
        timeline.seek(generation, main)
        assert timeline.generation == generation or "cannot be replayed" in timeline.notice
        mean = timeline.snapshot().statistics["mean"]
        assert mean == pytest.approx(history[COLUMNS.index("mean"), timeline.generation])


@pytest.mark.parametrize("path", sorted(FOLDER.glob("presets/*.muga")), ids=lambda path: path.stem)
def test_runs_on_bits_and_tours_replay_and_one_on_reals_says_why_not(path):
    timeline = Timeline(engine.load(path))
    timeline.seek(31)
    if timeline.setup.problem.encoding.is_continuous:
        assert "took functions such as exp and cos from the system" in timeline.notice
    else:
        assert (timeline.generation, timeline.notice) == (31, "")
