"""The files that 0.1.0 wrote must open in every later release. Never write them again."""

import csv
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


def copy_of(name, tmp_path):
    """A folder that 0.1.1 made, with the study's file and the runs.csv that it wrote."""
    return shutil.copytree(FOLDER / name, tmp_path / name)


@pytest.mark.parametrize("name", ["unstated", "overshot", "reals", "tours"])
def test_folders_of_0_1_1_are_exported_whole(muga, tmp_path, name):
    folder = copy_of(name, tmp_path)
    (folder / "runs.csv").unlink()
    assert muga("study", folder, "--ioh", tmp_path / "ioh")[0] == 0
    old, new = (
        [*csv.DictReader((each / "runs.csv").read_text("utf-8").splitlines())]
        for each in (FOLDER / name, folder)
    )
    for row in (*old, *new):
        row["best_genotype"] = re.sub(r"[][, ]", "", row["best_genotype"])
    assert new == old and (folder / "report.html").exists()


def test_a_file_without_a_format_goes_on_as_its_folder_began(muga, tmp_path):
    folder = copy_of("unstated", tmp_path)
    for runs in (4, 5):
        arguments = folder / "study.toml", "--out", folder, "--set", f"runs={runs}"
        status, _, errors = muga("study", *arguments)
        assert status == 0 and "read as format 1" in errors
    study = engine.open_results(folder).study
    assert study.runs == 5 and study.cells[1].setup["extinction.name"] == "none"


def test_runs_that_overshot_the_budget_cannot_be_joined(muga, tmp_path):
    folder = copy_of("overshot", tmp_path)
    assert muga("study", folder)[0] == 0
    status, _, errors = muga("study", folder, "--set", "runs=3")
    assert status == 2 and "would stop at exactly 1,050" in errors


def test_real_runs_that_no_longer_replay_blame_the_maths_library(muga, tmp_path):
    folder = copy_of("reals", tmp_path)
    with closing(sqlite3.connect(folder / "study.sqlite")) as database, database:
        database.execute("UPDATE runs SET summary = json_set(summary, '$.seed', 5)")
    status, _, errors = muga("study", folder, "--set", "runs=3")
    assert status == 2 and "the system's maths library" in errors
