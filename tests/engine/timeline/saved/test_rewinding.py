import numpy as np
import pytest

import engine
from engine.simulation.simulation import Simulation
from engine.timeline.saved.writing import save
from engine.timeline.timeline import NotReplayable, Timeline
from tests.engine.timeline.saved.test_reading import with_array, with_manifest
from tests.plugin_setups import setup_with


@pytest.fixture
def saved(tmp_path):
    """A run of 128 generations, of which only the first and the last are stored."""
    past = engine.run(setup_with("reals", stop={"generations": 128})).past
    del past.branch.segments[0].checkpoints[1:-1]
    save(past, tmp_path / "r.muga")
    return tmp_path / "r.muga"


def forge_count(path):
    def forged(counters):
        counters[-1, 0] = 10**12
        return counters

    with_array(path, "stretches/0/counters", forged)


def test_stepping_back_again_and_again_replays_only_a_few_generations_each(saved, monkeypatch):
    straight, states = Simulation(engine.load(saved).afresh()), []
    while straight.generation < 128:
        states.append(straight.checkpoint())
        straight.step()
    replayed, advance = [], Simulation.advance

    def counting(*arguments, **keywords):
        replayed.append(advance(*arguments, **keywords))
        return replayed[-1]

    monkeypatch.setattr(Simulation, "advance", counting)
    timeline = Timeline(engine.load(saved))
    for state in reversed(states):
        timeline.seek(state.generation)
        assert timeline.simulation.checkpoint() == state
    assert sum(replayed) <= 128 * np.log2(128) / 2 + 1


def test_a_forged_count_of_generations_is_refused(muga, saved):
    forge_count(saved)
    status, _, errors = muga("trace", saved, "--generation", 10**11)
    assert status == 2 and "count of generations" in errors


def test_a_replay_ends_once_it_has_used_more_evaluations_than_were_stored(saved):
    forge_count(saved)
    with_manifest(saved, lambda m: m["stretches"][0].update(kept_every=10**12))
    with_array(saved, "stretches/0/seconds", lambda seconds: seconds * 1e15)
    with pytest.raises(NotReplayable):
        Timeline(engine.load(saved)).reach(10**11)


def test_a_hand_out_replaces_only_another_hand_out(muga, saved, tmp_path):
    page = tmp_path / "page.html"
    page.write_text("<html>My notes</html>")
    status, _, errors = muga("trace", saved, "--html", page)
    assert status == 2 and "--force" in errors and page.read_text() == "<html>My notes</html>"
    assert muga("trace", saved, "--html", page, "--force")[0] == 0
    assert muga("trace", saved, "--html", page, "--generation", 2)[0] == 0
    assert "<title>Generation 2 of sphere" in page.read_text("utf-8")
