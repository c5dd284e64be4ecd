import csv
import json
import shlex
import signal
import sys

import pytest

import engine
from engine.simulation.history import History
from engine.timeline.saved import recovery
from engine.timeline.timeline import Timeline


def until(generation):
    return "--set", f"stop.generations={generation}"


def generations_in(path):
    with open(path, encoding="utf-8-sig", newline="") as stream:
        return [int(row["generation"]) for row in csv.DictReader(stream)]


def summary_of(output):
    return json.loads(output) | {"seconds": None}


def test_a_continued_run_gives_the_summary_and_history_of_an_uninterrupted_one(muga, tmp_path):
    saved, whole, resumed = (tmp_path / name for name in ("run.muga", "whole.csv", "resumed.csv"))
    sparse = "mga-knapsack", "--set", "record.every=7"
    expected = muga("run", *sparse, *until(60), "--history", whole, "--json")[1]
    muga("run", *sparse, *until(25), "--save", saved)
    status, output, _ = muga("run", saved, *until(60), "--history", resumed, "--json")
    assert (status, summary_of(output)) == (0, summary_of(expected))
    assert resumed.read_text() == whole.read_text()
    assert generations_in(whole) == [*range(0, 60, 7), 60]
    assert "already stopped (generations)" in muga("run", saved)[2]


def test_the_history_file_is_never_thinned_without_a_word(muga, tmp_path, monkeypatch):
    monkeypatch.setattr(History.__init__, "__defaults__", (50,))
    saved, table = tmp_path / "run.muga", tmp_path / "history.csv"
    _, _, error = muga("run", "mga-knapsack", *until(400), "--history", table, "--save", saved)
    assert (generations_in(table), error) == (list(range(401)), "")
    _, _, error = muga("run", saved, *until(420), "--history", table)
    assert generations_in(table) == [*range(0, 400, 16), *range(400, 421)]
    assert "one generation in 16" in error


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_is_saved_and_continues(muga, tmp_path, monkeypatch, named, number):
    advance, table = Timeline.advance, tmp_path / "history.csv"

    def interrupted(timeline):
        done = advance(timeline, 10)
        if timeline.generation > 20:
            signal.raise_signal(number)
        return done

    saving = ["--save", tmp_path / "my run.muga"] * named
    with monkeypatch.context() as patched:
        patched.setattr(Timeline, "advance", interrupted)
        status, output, error = muga(
            "run", "mga-knapsack", *until(80), "--history", table, "--json", *saving
        )
    reached = json.loads(output)
    assert (status, reached["stop_reason"]) == (130, "interrupted")
    assert generations_in(table) == list(range(reached["generations"] + 1))
    assert len(recovery.kept("interrupted")) == (not named)
    words = shlex.split(error.partition("To continue it:")[2], posix=sys.platform != "win32")
    command = [word.strip('"') for word in words[1:]]
    expected = muga("run", "mga-knapsack", *until(80), "--json")[1]
    assert summary_of(muga(*command, "--json")[1]) == summary_of(expected)


def test_a_run_that_fails_keeps_its_history_and_is_saved(muga, tmp_path):
    calls = iter(range(10**6))

    @engine.problem(engine.Bits(30))
    def fragile(genes):
        return genes.sum() if next(calls) < 400 else float("nan")

    setup, saved, table = (tmp_path / name for name in ("s.toml", "run.muga", "history.csv"))
    setup.write_text("seed = 1\n[problem]\nname = 'fragile'\n[stop]\ngenerations = 500")
    status, _, error = muga("run", setup, "--save", saved, "--history", table)
    assert status == 1 and "nan" in error.lower()
    assert generations_in(table)[-1] == engine.load(saved).past.generation > 0


def test_outputs_never_overwrite_the_setup_or_each_other(muga, tmp_path):
    setup, saved = tmp_path / "setup.toml", tmp_path / "run.muga"
    setup.write_text(text := "[problem]\nname = 'onemax'")
    for options in (("--save", setup), ("--history", setup), ("--save", saved, "--history", saved)):
        assert muga("run", setup, *options)[0] == 2
    assert setup.read_text() == text and not saved.exists()


@pytest.mark.parametrize(
    "command",
    [
        "run setup.toml --history items.csv",
        "run setup.toml --plugin mine.py --history mine.py",
        "trace setup.toml --html setup.toml",
        "study study.toml --curves items.csv",
        "study study.toml --latex study.toml",
        "study study.toml --out out --curves out/runs.csv",
    ],
)
def test_no_option_writes_over_a_file_that_is_in_use(muga, tmp_path, monkeypatch, command):
    texts = {
        "items.csv": "value,weight\n3,2\n4,5\n",
        "setup.toml": "[problem]\nname = 'knapsack'\nfile = 'items.csv'\ncapacity = 5",
        "study.toml": "[algorithms.a]\nbase = 'setup.toml'",
        "mine.py": "import engine\n@engine.problem(engine.Bits(3))\ndef f(genes): return 1",
    }
    monkeypatch.chdir(tmp_path)
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    status, _, error = muga(*command.split())
    assert status == 2 and "needs a file of its own" in error
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == texts
