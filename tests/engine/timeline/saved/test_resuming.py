import json
import pickle
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import engine
from engine.debugging import edits
from engine.timeline.breakpoints.breakpoint import Breakpoint
from engine.timeline.saved.writing import save
from engine.timeline.timeline import Timeline
from tests.setups import EVERY_OPERATOR

_CONTINUE_ALL = """
import sys, engine
for path in sys.argv[1:]:
    engine.run(engine.load(path, {"stop.generations": 30})).save(path)
"""


def assert_same_history(first, second):
    assert first.keys() == second.keys()
    for name in first:
        np.testing.assert_array_equal(first[name], second[name])


def test_resuming_in_a_new_process_equals_an_uninterrupted_run_for_every_operator(tmp_path):
    documents = {tmp_path / f"{each.id}.muga": each.values[0] for each in EVERY_OPERATOR}
    for path, document in documents.items():
        engine.run(engine.load(document, {"stop.generations": 13})).save(path)
    root = Path(engine.__file__).parents[1]
    subprocess.run([sys.executable, "-c", _CONTINUE_ALL, *documents], cwd=root, check=True)
    for path, document in documents.items():
        whole = engine.run(engine.load(document, {"stop.generations": 30}))
        resumed = engine.Simulation(engine.load(path))
        assert resumed.checkpoint() == whole.final.state, path.stem
        assert_same_history(resumed.history, whole.history)


def test_a_saved_run_needs_no_problem_file(tmp_path):
    items = tmp_path / "items.csv"
    items.write_bytes(b"value,weight\n5,4\n6,5\n3,2\n9,7\n")
    problem = {"name": "knapsack", "file": str(items), "capacity": 9}
    document = {"seed": 1, "problem": problem, "stop": {"generations": 3}}
    engine.run(engine.load(document)).save(tmp_path / "run.muga")
    items.unlink()
    summary = engine.run(engine.load(tmp_path / "run.muga", {"stop.generations": 6})).summary
    assert (summary["generations"], summary["best_fitness"]) == (6, 12)
    engine.load(tmp_path / "run.muga").save(tmp_path / "again.toml")
    assert engine.load(tmp_path / "again.toml")["problem.file"].content.endswith(b"9,7\n")


def test_branches_edits_breakpoints_and_the_cursor_are_saved(tmp_path):
    timeline = Timeline(engine.load("mga-knapsack"))
    timeline.breakpoints = [Breakpoint("improves"), Breakpoint("enters", schema="11*")]
    timeline.reach(60)
    timeline.seek(20)
    timeline.edit(setup=timeline.setup.changed({"population.kind": "simple"}))
    timeline.reach(30)
    timeline.extinguish()
    timeline.reach(45)
    timeline.rename(timeline.branch, "Ünï <b>")
    timeline.seek(25)
    save(timeline.past(), tmp_path / "run.muga")

    opened = Timeline(pickle.loads(pickle.dumps(engine.load(tmp_path / "run.muga"))))
    assert (opened.generation, opened.branch.name) == (25, "Ünï <b>")
    assert opened.breakpoints == timeline.breakpoints
    for old, new in zip(timeline.branches, opened.branches, strict=True):
        assert [(s.edit, s.pauses) for s in old.segments] == [
            (s.edit, s.pauses) for s in new.segments
        ]
        np.testing.assert_array_equal(np.hstack(old.history()), np.hstack(new.history()))
        for generation in range(old.end + 1):
            timeline.seek(generation, old)
            opened.seek(generation, new)
            assert opened.snapshot().state == timeline.snapshot().state


def test_a_change_on_continuing_is_an_edit_but_a_new_stop_rule_is_not(tmp_path):
    path = tmp_path / "run.muga"
    engine.run(engine.load("mga-knapsack", {"stop.generations": 10})).save(path)
    engine.run(engine.load(path, {"stop.generations": 20})).save(path)
    result = engine.run(engine.load(path, {"stop.generations": 30, "mutation.probability": 0.5}))
    assert [(s.start, s.edit) for s in result.past.branch.segments] == [
        (0, ""),
        (20, "mutation.probability 0.01 → 0.5"),
    ]
    assert result.history["generation"].tolist() == list(range(31))


@pytest.mark.parametrize("setting", ["seed=99", "problem.constraint=repair"])
def test_a_saved_run_keeps_its_problem_and_seed_unless_started_afresh(muga, tmp_path, setting):
    path = tmp_path / "run.muga"
    muga("run", "mga-knapsack", "--set", "stop.generations=5", "--save", path)
    status, _, error = muga("run", path, "--set", setting)
    assert status == 2 and "afresh" in error
    status, output, _ = muga("run", path, "--set", setting, "--afresh", "--json")
    assert status == 0 and json.loads(output)["generations"] == 5


@pytest.mark.parametrize("seed", range(4))
def test_every_state_survives_any_mix_of_edits_branching_and_reopening(tmp_path, seed):
    chance, path = random.Random(seed), tmp_path / "run.muga"
    timeline = Timeline(engine.load("mga-royal-road", {"population.size": 9}))
    seen = {"Main": {0: timeline.snapshot().state}}
    changes = {"population.kind": ("simple", "multiset"), "population.size": (4, 9, 30)}
    for _ in range(120):
        move, old = chance.randrange(8), timeline.branch.name
        if move < 3:
            timeline.advance(1)
        elif move == 3:
            branch = chance.choice(timeline.branches)
            timeline.seek(chance.choice((branch.end, chance.randint(0, branch.end))), branch)
        elif move == 4:
            save(timeline.past(), path)
            timeline = Timeline(engine.load(path))
        elif move == 5:
            key = chance.choice(list(changes))
            timeline.edit(setup=timeline.setup.changed({key: chance.choice(changes[key])}))
        elif move == 6:
            edits.insert(timeline, chance.choices((0, 1), k=64), chance.choice((1, 50)))
        else:
            timeline.extinguish()
        now, state = timeline.generation, timeline.snapshot().state
        shared = {generation: held for generation, held in seen[old].items() if generation < now}
        states = seen.setdefault(timeline.branch.name, shared)
        if move >= 5:
            states[now] = state
        assert states.setdefault(now, state) == state and not timeline.notice
    assert len(timeline.branches) > 1
