"""A saved run opens, and shows all that it stored, whatever has become of its plug-in."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import engine
from engine.plugins.loading import plugins, unload_plugin
from engine.plugins.requirements import PluginNeeded
from engine.timeline.saved.writing import save
from engine.timeline.timeline import Timeline
from tests.engine.timeline.saved.test_reading import entries_of, repack, with_manifest
from tests.plugin_setups import setup_with

pytestmark = pytest.mark.usefixtures("in_tmp")

PLUGIN = """
@engine.problem({encoding}, goal="{goal}", optimum={optimum})
def mine(genes, power=2, weights=(1.0, 2.0)):
    return float((genes ** power) @ np.arange(len(genes)))

@engine.mutation(engine.Bits, engine.Reals, engine.Permutation)
def turn(genes, rng, by=1):
    return np.roll(genes, by)
"""
KINDS = {
    "bits": ("engine.Bits(70)", "max", 2415),
    "few bits": ("engine.Bits(20)", "min", 0),
    "reals": ("engine.Reals(4, -5, 5)", "min", 0),
    "permutation": ("engine.Permutation(9)", "min", None),
}


@pytest.fixture
def stored(plugin):
    """Saves r.muga, unloads its plug-in, and returns the run's result."""

    def make(kind="bits"):
        encoding, goal, optimum = KINDS[kind]
        path = plugin(PLUGIN.format(encoding=encoding, goal=goal, optimum=optimum))
        result = engine.run(setup_with("reals", problem="mine", mutation="turn"))
        result.save("r.muga")
        unload_plugin(path)
        return result

    return make


@pytest.mark.parametrize("kind", KINDS)
def test_a_run_that_has_stopped_prints_its_summary_without_the_plugin(muga, stored, kind):
    result = stored(kind)
    Path("mine.py").unlink()
    status, output, _ = muga("run", "r.muga", "--json", "--history", "history.csv")
    assert status == 0 and json.loads(output) == result.summary
    assert len(Path("history.csv").read_text().splitlines()) == 14 and not plugins()


@pytest.mark.parametrize("kind", KINDS)
def test_the_problem_of_an_older_file_is_inferred(stored, kind):
    expected = stored(kind).summary
    with_manifest("r.muga", lambda manifest: manifest.pop("problem"))
    summary = engine.run(engine.load("r.muga")).summary
    assert "were inferred" in summary["notes"][0]
    for key in expected.keys() - {"notes", "optimum", "gap", "optima_found"}:
        assert summary[key] == pytest.approx(expected[key]), key


@pytest.mark.parametrize(
    "command", [("run", "--set", "stop.generations=13"), ("run", "--afresh"), ("trace",)]
)
def test_going_on_or_replaying_asks_for_the_plugin(muga, stored, command, tmp_path):
    stored()
    status, output, errors = muga(command[0], "r.muga", *command[1:])
    assert (status, output) == (2, "") and f"--plugin {tmp_path / 'mine.py'}" in errors


def test_it_is_rewound_to_stored_generations_and_saved_again_whole(stored):
    first = stored()
    timeline = Timeline(engine.load("r.muga"))
    timeline.seek(0)
    assert timeline.snapshot().state == first.past.branch.segments[0].checkpoints[0]
    timeline.seek(12)
    save(timeline.past(), "again.muga")
    engine.load_plugin("mine.py")
    longer = {"stop.generations": 20}
    unbroken = engine.run(engine.load("r.muga").afresh().changed(longer))
    assert engine.run(engine.load("again.muga", longer)).final.state == unbroken.final.state


@pytest.mark.parametrize("keeps_original", [False, True])
def test_a_run_moved_with_its_plugin_looks_beside_itself(stored, tmp_path_factory, keeps_original):
    stored()
    folder = tmp_path_factory.mktemp("elsewhere")
    for name in ("r.muga", "mine.py"):
        (shutil.copy if keeps_original else shutil.move)(name, folder)
    with pytest.raises(PluginNeeded) as caught:
        engine.run(engine.load(folder / "r.muga", {"stop.generations": 13}))
    assert [need.path for need in caught.value.needs] == [folder / "mine.py"]


@pytest.mark.filterwarnings("ignore:The code of the")
def test_a_plugin_with_another_encoding_leaves_the_results_readable(plugin, stored):
    result = stored("reals")
    plugin(PLUGIN.format(encoding="engine.Reals(5, -5, 5)", goal="min", optimum=0))
    assert engine.run(engine.load("r.muga")).summary == result.summary
    with pytest.raises(engine.InputError, match="'mine' has another encoding now"):
        engine.run(engine.load("r.muga", {"stop.generations": 13}))


@pytest.mark.parametrize("content", ["value,weight\n5,1\n4,1\n", "no items at all"])
def test_a_file_that_is_now_read_otherwise_or_refused_leaves_them_readable(content):
    Path("items.csv").write_text("value,weight\n5,1\n4,1\n3,1\n")
    result = engine.run(
        setup_with(problem={"name": "knapsack", "file": "items.csv", "capacity": 3})
    )
    result.save("r.muga")
    with_manifest("r.muga", lambda manifest: manifest.pop("problem"))
    repack("r.muga", entries_of("r.muga") | {"files/0": content})
    opened = engine.run(engine.load("r.muga"))
    assert opened.summary["best_fitness"] == 12 and opened.summary["best_genotype"] == "111"
    np.testing.assert_array_equal(opened.history["mean"], result.history["mean"])
    with pytest.raises(engine.InputError, match="cannot go on"):
        engine.run(engine.load("r.muga", {"stop.generations": 13}))
