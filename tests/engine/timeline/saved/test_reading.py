import io
import json
import random
import zipfile
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest

import engine
from engine.debugging.ancestry import ancestry
from engine.debugging.over_time import outcomes, survey
from engine.plugins.loading import unload_plugin
from engine.plugins.requirements import PluginNeeded
from engine.timeline.breakpoints.breakpoint import Breakpoint
from engine.timeline.saved import writing
from engine.timeline.saved.writing import save
from engine.timeline.timeline import NotReplayable, Timeline

QUEENS = {"seed": 1, "problem": {"name": "n-queens", "size": 7}, "population": {"size": 8}}


@pytest.fixture
def saved(tmp_path):
    timeline = Timeline(engine.load(QUEENS))
    timeline.breakpoints = [Breakpoint("fixes", position=2)]
    timeline.reach(9)
    timeline.seek(4)
    timeline.extinguish()
    timeline.reach(7)
    save(timeline.past(), tmp_path / "run.muga")
    return tmp_path / "run.muga"


def entries_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def repack(path, entries):
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in entries.items():
            archive.writestr(name, content)


def with_manifest(path, change):
    entries = entries_of(path)
    manifest = json.loads(entries["run.json"])
    change(manifest)
    repack(path, entries | {"run.json": json.dumps(manifest)})


def with_text(path, name, old, new):
    entries = entries_of(path)
    repack(path, entries | {name: entries[name].replace(old, new)})


def with_array(path, name, change):
    stream = io.BytesIO()
    with np.load(path) as arrays:
        np.save(stream, change(arrays[name]))
    repack(path, entries_of(path) | {f"{name}.npy": stream.getvalue()})


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda path: path.write_bytes(path.read_bytes()[:-30]), "truncated"),
        (lambda path: path.write_bytes(path.read_bytes()[:100]), "truncated"),
        (lambda path: path.write_bytes(b""), "the file is empty"),
        (lambda path: path.write_text("[problem]\nname = 'onemax'"), "not a saved run"),
        (lambda path: repack(path, {"word/document.xml": "<w/>"}), "not a saved run"),
        (lambda path: repack(path, {"run.json": "{}"}), "not a saved run"),
        (lambda path: with_manifest(path, lambda m: m.update(format=3)), "format 3 by a newer"),
        (lambda path: with_manifest(path, lambda m: m.pop("cursor")), "'cursor' is missing"),
        (lambda path: with_array(path, "stretches/0/population-genes", lambda a: a + 1), "damaged"),
        (lambda path: with_array(path, "stretches/0/seconds", lambda a: a.astype("O")), "damaged"),
        (lambda path: with_text(path, "stretches/0/seconds.npy", b"), }", b"   }"), "damaged"),
    ],
)
def test_a_file_that_cannot_be_opened_gets_one_clear_message(muga, saved, spoil, message):
    spoil(saved)
    status, output, error = muga("run", saved)
    assert (status, output) == (2, "")
    assert message in error and str(saved) in error and error.count("\n") == 1


def saved_search(path, **keywords):
    search = engine.Search(engine.Bits(9), "max", seed=1, algorithm="mga", **keywords)
    for _ in range(3):
        values = list(range(len(search.ask())))
        search.tell(values, [[0]] * len(values) if "constraints" in keywords else None)
    search.save(path)
    return path


def test_a_memo_without_its_violations_is_damaged(tmp_path):
    path = saved_search(
        tmp_path / "run.muga", constraints=True, settings={"evaluation.reuse": "all"}
    )
    entries = entries_of(path)
    del entries["memos/0/violation.npy"]
    repack(path, entries)
    with pytest.raises(engine.InputError, match="impossible values in its memos"):
        engine.Search.open(path)


@pytest.mark.parametrize("samples", [(np.nan, 1), (np.inf, 1), (2, -1)])
def test_impossible_samples_of_a_noisy_best_are_damage(tmp_path, samples):
    path = saved_search(tmp_path / "run.muga", noisy=True)
    with_array(path, "stretches/0/state-0", lambda state: np.zeros_like(state) + samples)
    with pytest.raises(engine.InputError, match="impossible values in its state"):
        engine.Search.open(path)


def test_a_stored_penalty_must_be_a_number(tmp_path):
    problem = {"name": "formula", "constraints": ["x1 <= 1"], "constraint_handling": "penalty"}
    path = tmp_path / "run.muga"
    save(Timeline(engine.load({"algorithm": "mga", "problem": problem})).past(), path)
    with_text(path, "run.json", b"1000.0", b'"all"')
    with pytest.raises(engine.InputError, match="constraint_penalty must be a number"):
        engine.load(path)


def test_damaged_bytes_give_the_same_run_or_a_message(saved):
    content, chance = saved.read_bytes(), random.Random(1)
    expected = engine.load(saved).past.last_state
    for _ in range(200):
        damaged = bytearray(content)
        damaged[chance.randrange(len(damaged))] ^= 1 << chance.randrange(8)
        saved.write_bytes(damaged)
        with suppress(engine.InputError):
            assert engine.load(saved).past.last_state == expected


def test_any_value_in_the_manifest_gives_a_working_run_or_a_message(saved):
    content, chance = saved.read_bytes(), random.Random(1)

    def spoil(node):
        key = chance.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if isinstance(node[key], dict | list) and node[key] and chance.random() < 0.8:
            spoil(node[key])
        else:
            node[key] = chance.choice([None, -1, 0, 3, 2**70, 1.5, "x", [], {}, [[1]], True])

    refused = 0
    for _ in range(150):
        saved.write_bytes(content)
        with_manifest(saved, spoil)
        try:
            timeline = Timeline(engine.load(saved))
        except engine.InputError:
            refused += 1
            continue
        for branch in timeline.branches:
            timeline.seek(branch.end, branch)
            assert timeline.advance(1, heed_stop=False) == 1
    assert 50 < refused < 150


def test_what_a_later_release_may_add_is_passed_over(saved):
    def extend(manifest):
        manifest["remarks"] = "new"
        manifest["breakpoints"][0]["colour"] = "red"
        manifest["columns"][manifest["columns"].index("mean")] = "median"

    with_manifest(saved, extend)
    history = engine.Simulation(engine.load(saved)).history
    assert np.isnan(history["mean"][0]) and not np.isnan(history["best"]).any()


def test_a_failed_save_leaves_the_old_file(saved, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    before, past = saved.read_bytes(), engine.load(saved).past
    monkeypatch.setattr(writing, "_store", full)
    with pytest.raises(engine.InputError, match="No space left"):
        save(past, saved)
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]


def test_a_run_from_an_engine_that_drew_differently_shows_what_was_stored_and_goes_on(tmp_path):
    timeline = Timeline(engine.load("mga-knapsack"))
    for generation in (20, 40, 60):
        timeline.reach(generation)
    past = timeline.past()
    segment = past.branch.segments[0]
    stored = {state.generation: state for state in segment.checkpoints}
    stored[20] = replace(stored[20], random_state=1)
    segment.checkpoints = [stored[generation] for generation in (0, 20, 40, 60)]
    save(past, tmp_path / "old.muga")

    opened = Timeline(engine.load(tmp_path / "old.muga"))
    np.testing.assert_array_equal(opened.branch.history()[0], timeline.branch.history()[0])
    opened.seek(27)
    assert opened.snapshot().state == stored[20]
    assert "between generations 20 and 40 cannot be replayed" in opened.notice
    with pytest.raises(NotReplayable):
        opened.trace()
    assert opened.advance(1) == 20 and opened.snapshot().state == stored[40] and opened.notice
    for generation in (50, 70):
        for each in (opened, timeline):
            each.reach(generation)
        assert opened.snapshot().state == timeline.snapshot().state and not opened.notice
    assert survey(opened.past(), 0, 40).generations.tolist() == [0, 20, 40]
    assert outcomes(opened.past(), 0, 42, samples=42).generations.tolist() == [41, 42]
    origins = ancestry(opened.past(), 42, 0).origins
    assert "steps that cannot be replayed in generation 40" in map(str, origins)


def test_plug_in_code_is_never_run_unasked_and_remembered_fitness_is_saved(tmp_path):
    plugin, sign, path = tmp_path / "mine.py", tmp_path / "ran", tmp_path / "run.muga"
    plugin.write_text(
        f"import engine\nopen({str(sign)!r}, 'w').close()\n"
        "@engine.problem(engine.Bits(9))\ndef front(genes):\n    return genes.cumprod().sum()\n"
    )
    engine.load_plugin(plugin)
    document = {"seed": 1, "problem": {"name": "front"}, "evaluation": {"reuse": "all"}}
    whole = engine.run(engine.load(document, {"stop.generations": 12}))
    engine.run(engine.load(document, {"stop.generations": 5})).save(path)
    unload_plugin(plugin)
    sign.unlink()
    with pytest.raises(PluginNeeded, match=r"run\.muga: .*--plugin"):
        engine.run(engine.load(path, {"stop.generations": 12}))
    assert not sign.exists()
    engine.load_plugin(plugin)
    assert engine.run(engine.load(path, {"stop.generations": 12})).final.state == whole.final.state


def test_a_run_whose_problem_no_longer_builds_opens_and_refuses_to_go_on(tmp_path):
    path, problem = tmp_path / "run.muga", {"name": "regression", "expression": "x * x + x"}
    result = engine.run(engine.load({"seed": 1, "problem": problem, "stop": {"generations": 2}}))
    result.save(path)
    with_text(path, "run.json", b'"x * x + x"', b'"x * * x"')
    timeline = Timeline(engine.load(path))
    assert timeline.snapshot().summary["best_fitness"] == result.summary["best_fitness"]
    with pytest.raises(engine.InputError, match=r"run\.muga"):
        timeline.reach(4)


def test_state_that_no_component_declares_can_be_saved_again(saved):
    def rename(manifest):
        for stretch in manifest["stretches"]:
            stretch["state"][0] = "unknown"

    with_manifest(saved, rename)
    timeline = Timeline(engine.load(saved))
    timeline.reach(12)
    save(timeline.past(), saved)
    assert Timeline(engine.load(saved)).snapshot().generation == 12


def test_a_noisy_search_whose_first_best_failed_its_retest_opens_and_goes_on(tmp_path):
    search = engine.Search(
        engine.Bits(9), "max", seed=1, noisy=True, algorithm="mga", batch_size=4,
        settings={"population.size": 4},
    )  # fmt: skip
    for values in ([1, 2, 3, 4], [None, 1]):
        search.ask()
        search.tell(values)
    search.save(tmp_path / "run.muga")
    again = engine.Search.open(tmp_path / "run.muga")
    for _ in range(6):
        asked = search.ask()
        assert np.array_equal(asked, again.ask())
        for each in (search, again):
            each.tell(asked.sum(axis=1))
    assert again.result.best_fitness == search.result.best_fitness
