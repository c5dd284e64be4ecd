import engine
from engine.timeline.saved.comparing import continues
from engine.timeline.saved.writing import save
from engine.timeline.timeline import Timeline

SETUP = {"seed": 1, "problem": {"name": "onemax"}, "stop": {"generations": 10}}


def past_of(source=SETUP, **changes):
    changes = {key.replace("_", "."): value for key, value in changes.items()}
    return engine.run(engine.load(source, changes)).past


def test_a_run_continues_its_own_beginning_only(tmp_path):
    path = tmp_path / "r.muga"
    save(past_of(), path)
    assert continues(past_of(), path)
    assert continues(past_of(stop_generations=20), path)
    assert continues(past_of(path, stop_generations=20, population_size=30), path)
    assert not continues(past_of(stop_generations=9), path)
    assert not continues(past_of(stop_generations=20, seed=2), path)
    assert not continues(past_of(stop_generations=20, population_size=30), path)


def test_a_file_with_another_branch_or_edit_is_not_continued(tmp_path):
    path, timeline = tmp_path / "r.muga", Timeline(engine.load(SETUP))
    timeline.reach(10)
    timeline.seek(5)
    timeline.extinguish()
    save(timeline.past(), path)
    assert continues(timeline.past(), path)
    assert not continues(past_of(stop_generations=20), path)


def test_other_files_are_not_continued(tmp_path):
    (tmp_path / "notes.muga").write_text("my notes")
    assert not continues(past_of(), tmp_path / "notes.muga")
    assert not continues(past_of(), tmp_path / "missing.muga")
