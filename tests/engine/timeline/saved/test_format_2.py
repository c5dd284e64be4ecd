"""Files that format 2 wrote must open in every later release. Never write them again.

Those with 0.2.0 in their names come from that release, and the others from before it.
"""

import json
from pathlib import Path

import pytest

import engine

FOLDER = Path(__file__).with_name("format-2")
EXPECTED = json.loads((FOLDER / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_it_opens_as_it_was_saved_replays_and_continues(name):
    setup = engine.load(FOLDER / f"{name}.muga")
    timeline = engine.Timeline(setup)
    now = timeline.snapshot()
    assert EXPECTED[name] == {
        "generation": now.generation,
        "evaluations": now.summary["evaluations"],
        "individuals": now.copies.sum(),
        "first": now.problem.encoding.text(now.genes[0]),
    }
    timeline.seek(7)
    assert (timeline.generation, timeline.notice) == (7, "")
    goal = now.generation + 2
    history = engine.run(setup.changed({"stop": {"generations": goal, "optimum": False}})).history
    assert history["generation"].tolist() == list(range(goal + 1))


def test_a_search_still_waits_for_the_values_that_it_asked_for():
    search = engine.Search.open(FOLDER / "search.muga")
    assert search.ask()[0] == {"heat": 61.788416917567254, "salt": "KCl"}
    search.tell([0.1] * len(search.ask()))
    assert search.result.best == {"heat": 84.21342723383088, "salt": "NaCl"}
