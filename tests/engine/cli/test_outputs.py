"""No output costs the user a file, and no failure costs the answer."""

import errno
import json
import os
import re

import pytest

import engine
from engine.cli.commands import run as run_command
from engine.timeline.timeline import Timeline


def until(generation, seed=1):
    return "mga-knapsack", "--set", f"stop.generations={generation}", "--set", f"seed={seed}"


def end_of(path):
    return engine.load(path).past.generation


@pytest.mark.parametrize("other", [until(20, seed=2), until(5)])
def test_save_keeps_off_another_run_and_a_longer_one(muga, tmp_path, other):
    saved = tmp_path / "run.muga"
    muga("run", *until(10), "--save", saved)
    before = saved.read_bytes()
    status, output, error = muga("run", *other, "--save", saved)
    assert (status, output, saved.read_bytes()) == (2, "", before) and "--force" in error
    assert muga("run", *other, "--save", saved, "--force")[0] == 0
    assert saved.read_bytes() != before


@pytest.mark.parametrize("generations", [10, 30])
def test_save_replaces_the_same_run_when_it_is_no_further_on(muga, tmp_path, generations):
    saved = tmp_path / "run.muga"
    muga("run", *until(10), "--save", saved)
    assert muga("run", *until(generations), "--save", saved)[0] == 0
    assert end_of(saved) == generations


@pytest.mark.parametrize("content", [b"value,weight\n3,2\n", b"SQLite format 3\0", b"PK\3\4"])
@pytest.mark.parametrize("option", ["--history", "--save"])
def test_an_output_keeps_off_a_file_of_another_kind(muga, tmp_path, option, content):
    (path := tmp_path / "mine").write_bytes(content)
    status, output, error = muga("run", *until(3), option, path)
    assert (status, output, path.read_bytes()) == (2, "", content) and "--force" in error
    assert muga("run", *until(3), option, path, "--force")[0] == 0
    assert muga("run", *until(3), option, path)[0] == 0


def test_python_saves_over_no_other_kind_of_file(tmp_path):
    result = engine.run(engine.load("mga-knapsack", {"stop.generations": 3}))
    (path := tmp_path / "items.csv").write_text("value,weight")
    with pytest.raises(engine.InputError, match="force=True"):
        result.save(path)
    result.save(path, force=True)
    assert end_of(path) == 3


def test_python_keeps_a_copy_of_another_run_that_it_replaces(tmp_path):
    first, second = (engine.load("mga-mz1", {"stop.generations": n, "seed": n}) for n in (3, 4))
    engine.run(first).save(path := tmp_path / "run.muga")
    with pytest.warns(UserWarning, match="held another run") as caught:
        engine.run(second).save(path)
    copy = str(caught[0].message).partition("now in ")[2].removesuffix(".")
    assert (end_of(path), end_of(copy)) == (4, 3)
    with pytest.raises(engine.InputError, match="is not a setup"):
        first.save(path)


def test_a_history_that_the_user_has_added_to_is_kept(muga, tmp_path):
    muga("run", *until(3), "--history", path := tmp_path / "history.csv")
    path.write_text(path.read_text().replace("\n", ",my notes\n", 1))
    assert muga("run", *until(3), "--history", path)[0] == 2


def test_a_study_given_to_run_is_named(muga, tmp_path):
    (path := tmp_path / "study.toml").write_text("runs = 3\n[problems.sphere]")
    assert "muga study" in muga("run", path)[2]


def test_a_file_that_changed_after_a_failure_is_noticed_whatever_its_name(muga, tmp_path):
    (tmp_path / "data").mkdir()
    (prices := tmp_path / "data" / "prices_a.csv").write_text("25")
    (plugin := tmp_path / "shop.py").write_text(
        "import engine, os\n"
        "@engine.problem(engine.Bits(20))\n"
        "def shop(genes, case='a'):\n"
        "    name = os.path.join(os.path.dirname(__file__), 'data', f'prices_{case}.csv')\n"
        "    price = int(open(name).read())\n"
        "    return price * int(genes.sum()) / (price < 25 or int(genes.sum() < 18))\n"
    )
    (setup := tmp_path / "setup.toml").write_text("seed = 1\n[problem]\nname = 'shop'")
    options = "--plugin", plugin, "--set", "stop.generations=60", "--json"
    assert muga("run", setup, *options, "--save", tmp_path / "run.muga")[0] == 1
    prices.write_text("3")
    assert json.loads(muga("run", tmp_path / "run.muga", *options)[1])["best_fitness"] == 60


@pytest.fixture
def held_open(tmp_path, monkeypatch):
    """Files in this folder cannot be replaced, as on Windows while Excel has them open."""
    replace = os.replace

    def refusing(draft, target):
        if target.parent == tmp_path:
            raise PermissionError(errno.EACCES, "Permission denied")
        replace(draft, target)

    return lambda: monkeypatch.setattr(os, "replace", refusing)


def test_files_that_are_held_open_cost_neither_the_answer_nor_the_run(
    muga, tmp_path, held_open, monkeypatch
):
    outputs = "--save", tmp_path / "run.muga", "--history", tmp_path / "history.csv"
    muga("run", *until(5), *outputs)
    held_open()
    advance = Timeline.advance
    monkeypatch.setattr(run_command, "_SAVE_EVERY_SECONDS", 0)
    monkeypatch.setattr(Timeline, "advance", lambda timeline: advance(timeline, 10))
    status, output, error = muga("run", *until(40), *outputs, "--json")
    assert (status, json.loads(output)["generations"]) == (2, 40)
    assert "close it there" in error and "The run goes on" in error
    *_, history, run = re.findall(r"A copy is in (\S+?\.(?:muga|csv))\.", error)
    assert end_of(run) == 40 and end_of(tmp_path / "run.muga") == 5
    with open(history, encoding="utf-8") as lines:
        assert len(lines.readlines()) == 42


@pytest.mark.parametrize("kind", [RuntimeError, KeyboardInterrupt])
def test_an_exception_carries_the_run_so_far(kind):
    calls = iter(range(10**6))

    @engine.problem(engine.Bits(30))
    def fragile(genes):
        if next(calls) == 400:
            raise kind
        return genes.sum()

    setup = engine.load({"seed": 1, "problem": {"name": "fragile"}, "stop": {"generations": 30}})
    with pytest.raises(kind) as caught:
        engine.run(setup)
    so_far = caught.value.result
    assert 0 < so_far.summary["generations"] < 30 and so_far.summary["best_fitness"] > 15
    finished, whole = engine.run(so_far.past.setup), engine.run(setup)
    assert finished.summary | {"seconds": 0} == whole.summary | {"seconds": 0}


def test_a_problem_file_runs_as_it_is(muga, tmp_path):
    (path := tmp_path / "cities.csv").write_text("x,y\n0,0\n30,40\n30,0\n0,40\n")
    assert json.loads(muga("run", path, "--json")[1])["best_fitness"] == 140


def test_notes_go_to_standard_error(muga):
    wrong = "problem.name=formula", "problem.expression=x^2-10", "problem.optimum=0"
    status, output, error = muga("run", "multiset-rastrigin", *(f"--set={key}" for key in wrong))
    assert status == 0 and "is wrong" in error and "gap" not in output
