"""A study goes on while it behaves as it did, and its folder opens without its plug-in."""

import shutil
import sqlite3
from contextlib import closing

import pytest

import engine
from engine.plugins.loading import plugins, unload_plugin
from engine.plugins.requirements import PluginNeeded
from engine.studies.design.reading import with_runs
from engine.studies.running.runner import StudyRunner

PLUGIN = """
from pathlib import Path
import numpy as np
import engine

SCALE = np.loadtxt(Path(__file__).with_name("scale.csv"))

@engine.problem({encoding}, goal="min", optimum=0, noisy={noisy})
def mine(genes):
    return SCALE * abs(genes) @ np.arange(len(genes)) + {noise}

@engine.mutation(engine.Bits, engine.Reals, engine.Permutation)
def turn(genes, rng):
    return np.roll(genes, 1)
"""
STUDY = {
    "setup": {"population": {"size": 10}, "stop": {"generations": 5}},
    "problems": {"mine": {}},
    "algorithms": {"plain": {}, "turning": {"mutation": {"name": "turn"}}},
}


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def run(tmp_path, out):
    """Writes and loads the plug-in, and runs the study into its folder."""

    def run(runs, scale=10, edit=("", ""), encoding="engine.Bits(60)", noise="0"):
        (tmp_path / "scale.csv").write_text(str(scale))
        text = PLUGIN.format(encoding=encoding, noise=noise, noisy=noise != "0")
        (tmp_path / "mine.py").write_text(text.replace(*edit, 1))
        engine.load_plugin(tmp_path / "mine.py")
        return engine.run_study(engine.load_study(STUDY | {"runs": runs}), out, jobs=1)

    return run


pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize("runs", [2, 3])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"scale": 2}, "the problem 'mine' now gives"),
        ({"edit": ("genes, 1", "genes, 2")}, "turning, run 1 no longer replays"),
        ({"edit": ("return SCALE", "return 1 / 0 + SCALE")}, "now fails.*ZeroDivisionError"),
        ({"encoding": "engine.Bits(61)"}, "another encoding"),
    ],
)
def test_a_study_that_behaves_otherwise_refuses_and_names_the_cause(run, out, change, cause, runs):
    run(2)
    before = (out / "study.sqlite").read_bytes()
    with pytest.raises(engine.InputError, match=cause):
        run(runs, **change)
    assert (out / "study.sqlite").read_bytes() == before
    assert not engine.open_results(out).missing


def test_a_changed_comment_does_not_stop_it(run, out, outcomes):
    run(2)
    continued = outcomes(run(3, edit=("import engine", "import engine  # a comment")))
    shutil.rmtree(out)
    assert continued == outcomes(run(3))


def test_noise_that_cannot_be_replayed_is_told_from_a_change(run):
    noise = "np.random.default_rng().uniform()"
    run(3, noise=noise)
    assert not run(4, noise=noise).missing
    with pytest.raises(engine.InputError, match="values far from those"):
        run(5, noise=noise, scale=2)


def test_a_different_setup_is_named(small, out):
    engine.run_study(engine.load_study(small(runs=1)), out)
    with pytest.raises(engine.InputError, match=r"population\.size was 16, and is now 20"):
        engine.run_study(engine.load_study(small(runs=2), {"population.size": 20}), out)


@pytest.mark.parametrize("is_described", [True, False])
@pytest.mark.parametrize(
    "encoding", ["engine.Bits(60)", "engine.Reals(3, -5, 5)", "engine.Permutation(9)"]
)
def test_a_folder_is_exported_without_its_plugin(muga, run, out, tmp_path, encoding, is_described):
    run(2, encoding=encoding)
    table = (out / "runs.csv").read_text()
    unload_plugin(tmp_path / "mine.py")
    for path in (tmp_path / "mine.py", out / "runs.csv", out / "report.html"):
        path.unlink()
    if not is_described:
        with closing(sqlite3.connect(out / "study.sqlite")) as database, database:
            database.execute("DELETE FROM facts WHERE name = 'problems'")
    assert muga("study", out, "--latex", tmp_path / "tables.tex")[0] == 0
    assert (out / "runs.csv").read_text() == table and (out / "report.html").exists()
    problem = engine.open_results(out).study.cells[0].setup.problem
    assert (problem.goal, problem.optimum) == ("min", 0) and not plugins()


def test_going_on_asks_for_the_plugin_beside_a_moved_folder(run, out, tmp_path, tmp_path_factory):
    run(1)
    unload_plugin(tmp_path / "mine.py")
    moved = tmp_path_factory.mktemp("elsewhere")
    for name in ("out", "mine.py"):
        shutil.move(tmp_path / name, moved)
    with pytest.raises(PluginNeeded) as caught:
        engine.run_study(with_runs(engine.open_results(moved / "out").study, 2), moved / "out")
    assert caught.value.file == moved / "out"
    assert [need.path for need in caught.value.needs] == [moved / "mine.py"]


LATE = """
import engine
from late_helper import LAST

@engine.mutation(engine.Bits)
def late(genes, rng, generation):
    genes[: 1 if generation < 45 else {genes}] ^= 1
    return genes
"""


@pytest.mark.parametrize(("genes", "last"), [("2", 1), ("LAST", 2)])
def test_an_edit_that_shows_late_is_found_even_in_an_imported_module(tmp_path, out, genes, last):
    def run(runs, genes, last):
        (tmp_path / "late_helper.py").write_text(f"LAST = {last}")
        (tmp_path / "late.py").write_text(LATE.format(genes=genes))
        engine.load_plugin(tmp_path / "late.py")
        setup = {"mutation": {"name": "late"}, "replacement": {"name": "generational"}}
        study = {"setup": setup | {"stop": {"generations": 50}}, "problems": {"onemax": {}}}
        return engine.run_study(engine.load_study(study | {"runs": runs}), out, jobs=1)

    run(1, "LAST", 1)
    with pytest.raises(engine.InputError, match=r"no longer replays.*from generation 4[56] on"):
        run(2, genes, last)
    assert not run(2, "1", 1).missing


def test_a_run_that_ended_within_a_generation_replays_whole(run, monkeypatch):
    monkeypatch.setitem(STUDY, "setup", {"population": {"size": 10}, "stop": {"evaluations": 57}})
    run(1, encoding="engine.Integers(8, 0, 9)", edit=("engine.Bits,", "engine.Integers,"))
    edit = ("engine.Bits,", "engine.Integers ,")
    results = run(2, encoding="engine.Integers(8, 0, 9)", edit=edit)
    assert results.values(results.study.cells[0], "evaluations").tolist() == [57, 57]
    reopened = with_runs(engine.open_results(results.store.folder).study, 3)
    assert not engine.run_study(reopened, results.store.folder, jobs=1).missing


def test_the_check_can_be_cancelled(small, out):
    def cancel(text):
        raise engine.InputError(text)

    engine.run_study(engine.load_study(small(runs=1)), out)
    with pytest.raises(engine.InputError, match="Checking a stored run"):
        StudyRunner(engine.load_study(small(runs=2)), out, watch=cancel)
    assert not engine.run_study(engine.load_study(small(runs=2)), out).missing
