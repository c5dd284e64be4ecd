"""A saved run goes on with the fitness as it is now, and repeats as few calls as it can."""

import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import engine
from engine.plugins.errors import PluginWarning
from engine.simulation.rechecking import CHECKED_ROWS
from engine.timeline.branches import unstarted_past
from engine.timeline.saved.comparing import continues
from engine.timeline.saved.writing import save
from engine.timeline.timeline import Timeline
from tests.engine.timeline.saved.test_reading import entries_of, repack
from tests.plugin_setups import setup_with

pytestmark = pytest.mark.usefixtures("in_tmp")

SCALED = """
import os
{heading}

@engine.problem(engine.Bits(30))
def scaled(genes):
    if os.environ.get("BROKEN") and genes.sum() > 22:
        raise RuntimeError("the simulator fell over")
    return {scale} * genes.sum()
"""
SOURCES = {
    "helper": ("import scaling", "scaling.scale()"),
    "table read on loading": ("SCALE = np.loadtxt('scale.csv')", "SCALE"),
    "table read by each call": ("", "np.loadtxt('scale.csv')"),
    "environment": ("", "int(os.environ['SCALE'])"),
}
COSTLY = """
import os
from pathlib import Path

@engine.problem(engine.Reals(3, -5, 5), goal="min", noisy={noisy})
def costly(genes{rng}):
    log = Path("calls.log")
    with log.open("a") as out:
        print(genes.tolist(), {draw}, file=out)
    if len(log.read_text().splitlines()) == int(os.environ.get("FAIL_AT", 0)):
        raise RuntimeError("the simulator fell over")
    return genes @ genes
"""
PLAIN = COSTLY.format(noisy=False, rng="", draw=0)
SEEDED = COSTLY.format(noisy=True, rng=", rng", draw="rng.random()")


def repeats():
    return sum(count - 1 for count in Counter(Path("calls.log").read_text().splitlines()).values())


def go_on(generations=30, **changes):
    return engine.run(engine.load("r.muga", {"stop.generations": generations, **changes}))


def fail_and_save(setup):
    with pytest.raises(engine.PluginError) as caught:
        timeline = Timeline(setup)
        timeline.reach(100)
    save(unstarted_past(caught.value) or timeline.past(), "r.muga")


@pytest.fixture
def scaled(plugin, monkeypatch):
    def load(source, scale):
        Path("scale.csv").write_text(str(scale))
        Path("scaling.py").write_text(f"def scale():\n    return {scale}\n")
        monkeypatch.setenv("SCALE", str(scale))
        sys.modules.pop("scaling", None)
        heading, expression = SOURCES[source]
        plugin(SCALED.format(heading=heading, scale=expression))

    return load


@pytest.mark.parametrize("reuse", ["parents", "all"])
@pytest.mark.parametrize("source", SOURCES)
def test_whatever_changed_the_run_is_evaluated_again_and_says_so(muga, scaled, source, reuse):
    scaled(source, 10)
    engine.run(setup_with(problem="scaled", evaluation={"reuse": reuse})).save("r.muga")
    scaled(source, 2)
    status, _, errors = muga("run", "r.muga", "--set", "stop.generations=30", "--save", "r.muga")
    assert status == 0 and "evaluated again at generation 12" in errors
    result = go_on()
    assert result.summary["best_fitness"] == 2 * result.summary["best_genotype"].count("1")
    genes = result.final.problem.encoding.unpack(result.final.genes)
    assert result.final.fitness.tolist() == (2 * genes.sum(axis=1)).tolist()


@pytest.mark.parametrize("source", [*SOURCES][:3])
def test_a_change_after_a_failure_is_noticed_too(scaled, source, monkeypatch):
    scaled(source, 10)
    monkeypatch.setenv("BROKEN", "yes")
    fail_and_save(setup_with(problem="scaled"))
    monkeypatch.delenv("BROKEN")
    scaled(source, 2)
    with pytest.warns(PluginWarning, match="evaluated again"):
        summary = go_on(120).summary
    assert summary["best_fitness"] == 2 * summary["best_genotype"].count("1")


def test_a_changed_global_of_a_script_is_noticed():
    settings = {"scale": 10}

    @engine.problem(engine.Bits(30))
    def scaled(genes):
        return settings["scale"] * genes.sum()

    engine.run(setup_with(problem="scaled")).save("r.muga")
    settings["scale"] = 2
    with pytest.warns(PluginWarning, match="evaluated again"):
        assert go_on().summary["best_fitness"] <= 60


def test_a_built_in_problem_that_is_now_read_differently_is_evaluated_again():
    Path("items.csv").write_text("value,weight\n500,1\n400,1\n300,5\n")
    problem = {"name": "knapsack", "file": "items.csv", "capacity": 2}
    engine.run(setup_with(problem=problem)).save("r.muga")
    repack("r.muga", entries_of("r.muga") | {"files/0": "value,weight\n5,1\n4,1\n3,5\n"})
    with pytest.warns(PluginWarning, match="evaluated again"):
        assert go_on().summary["best_fitness"] == 9


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("text", [PLAIN, SEEDED])
def test_an_unchanged_fitness_costs_a_few_calls_outside_the_count(plugin, text):
    plugin(text)
    setup = setup_with("reals", problem="costly", evaluation={"reuse": "all"})
    engine.run(setup).save("r.muga")
    continued = go_on()
    assert repeats() == CHECKED_ROWS
    assert continued.final.state == engine.run(setup.changed({"stop.generations": 30})).final.state


@pytest.mark.parametrize(
    ("arguments", "noise", "batch", "shift"),
    [
        ("genes, rng", "rng.normal(0, 5)", False, 0.01),
        ("genes, rng", "rng.normal(0, 5, len(genes))", True, 0.01),
        ("genes", "own.normal(0, 1)", False, 30),
        ("genes, rng", "rng.normal() + own.normal(0, 1)", False, 30),
    ],
)
def test_noise_is_told_from_a_change(plugin, monkeypatch, recwarn, arguments, noise, batch, shift):
    plugin(f"""
        import os
        own = np.random.default_rng(1)
        @engine.problem(engine.Bits(30), noisy=True, batch={batch})
        def shaky({arguments}):
            return genes.sum(axis=-1) + float(os.environ.get("SHIFT", 0)) + {noise}
    """)
    engine.run(setup_with(problem="shaky")).save("r.muga")
    assert len(go_on().past.branch.segments) == 1 and not recwarn
    monkeypatch.setenv("SHIFT", str(shift))
    with pytest.warns(PluginWarning, match="evaluated again"):
        assert go_on().past.branch.segments[1].start == 12


@pytest.mark.parametrize("failing_call", [1, 7, 80])
@pytest.mark.parametrize(
    ("text", "reuse"), [(PLAIN, "all"), (PLAIN, "parents"), (PLAIN, "untouched"), (SEEDED, "all")]
)
def test_only_the_call_that_failed_is_repeated(plugin, monkeypatch, text, reuse, failing_call):
    plugin(text)
    setup = setup_with("reals", problem="costly", evaluation={"reuse": reuse})
    unbroken = engine.run(setup.changed({"stop.generations": 30}))
    calls = Counter(Path("calls.log").read_text().splitlines())
    Path("calls.log").unlink()
    monkeypatch.setenv("FAIL_AT", str(failing_call))
    fail_and_save(setup)
    plugin(text)
    continued = go_on()
    assert continued.final.state == unbroken.final.state
    assert continues(continued.past, "r.muga")
    log = Path("calls.log").read_text().splitlines()
    assert Counter(log) - calls == {log[failing_call - 1]: 1}


def test_a_mended_function_keeps_the_paid_values_but_not_the_unusable_one(plugin, monkeypatch):
    monkeypatch.setenv("FAIL_AT", "80")
    plugin(PLAIN.replace('raise RuntimeError("the simulator fell over")', "return -np.inf"))
    fail_and_save(setup_with("reals", problem="costly", evaluation={"reuse": "all"}))
    plugin(PLAIN)
    with pytest.warns(PluginWarning, match="code of the problem"):
        assert np.isfinite(go_on().summary["best_fitness"])
    assert repeats() == CHECKED_ROWS + 1


def test_a_run_saved_during_a_pause_repeats_nothing():
    calls = []

    class Laboratory:
        def measure(self, genes):
            calls.append(genes.tobytes())
            if len(calls) == 30:
                timeline.simulation.core.interrupted = True
                time.sleep(0.06)
            return genes @ genes

        def __reduce__(self):
            return str, ("the laboratory",)

    laboratory = Laboratory()

    @engine.problem(engine.Reals(3, -5, 5), goal="min")
    def slow(genes):
        return laboratory.measure(genes)

    timeline = Timeline(setup_with("reals", problem="slow"))
    timeline.reach(12)
    assert len(calls) == 30
    save(timeline.past(), "r.muga")
    assert go_on().summary["evaluations"] == len(calls)
