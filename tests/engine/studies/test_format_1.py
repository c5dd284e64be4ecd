"""The files that 0.1.0 wrote must open in every later release. Never write them again."""

import re
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import engine

FOLDER = Path(__file__).with_name("format-1")


@pytest.fixture
def folder(tmp_path):
    shutil.copy(FOLDER / "study.sqlite", tmp_path)
    return tmp_path


def test_the_folder_holds_the_study_of_its_file(folder):
    kept, read = engine.open_results(folder).study, engine.load_study(FOLDER / "study.toml")
    assert [cell.name for cell in kept.cells] == [cell.name for cell in read.cells]
    assert kept.experiments[0].claims == read.experiments[0].claims
    assert engine.run(kept.setup_of(kept.cells[0], 1)).summary["optimum"] == 15


def test_a_finished_folder_is_exported_whole(muga, folder):
    assert muga("study", folder, "--curves", folder / "curves.csv")[0] == 0
    assert (folder / "curves.csv").read_text() == (FOLDER / "curves.csv").read_text()
    bits_as_lists = re.sub(
        r"(?m),([01]+),$",
        lambda bits: f',"[{",".join(bits[1])}]",',
        (FOLDER / "runs.csv").read_text(),
    )
    assert (folder / "runs.csv").read_text() == bits_as_lists
    page = (folder / "report.html").read_text("utf-8")
    assert "<h4>One run</h4>" in page
    assert "MuGA 0.1.0" in page


def test_it_takes_more_runs_since_its_own_replay_the_same(muga, folder):
    before = engine.open_results(folder)
    before = [dict(before.ended(cell)) for cell in before.study.cells]
    assert muga("study", folder, "--set", "runs=3")[0] == 0
    after = engine.open_results(folder)
    assert after.study.runs == 3 and not after.missing and not after.failures
    for cell, old in zip(after.study.cells, before, strict=True):
        assert {run: after.ended(cell)[run] for run in old} == old
    assert after.store.versions["MuGA"] == f"0.1.0 and {engine.__version__}"


def test_its_own_file_continues_it(muga, folder):
    assert muga("study", FOLDER / "study.toml", "--out", folder, "--set", "runs=3")[0] == 0


def test_it_takes_none_if_its_runs_would_come_out_otherwise(muga, folder):
    with closing(sqlite3.connect(folder / "study.sqlite")) as database, database:
        database.execute("UPDATE runs SET summary = json_set(summary, '$.seed', 5)")
    before = (folder / "study.sqlite").read_bytes()
    status, _, errors = muga("study", folder, "--set", "runs=3")
    assert status == 2 and "runs of MuGA 0.1.0" in errors and "no longer replays" in errors
    assert (folder / "study.sqlite").read_bytes() == before
