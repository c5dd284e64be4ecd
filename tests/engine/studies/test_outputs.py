"""No output of a study costs another file, and no failure to write costs the answer."""

import csv
import errno
import json
import os
import re
import shutil
import sqlite3
from pathlib import Path

import pytest
import tomli_w

import engine
from engine.studies.exporting import spreadsheets
from engine.studies.exporting.latex import write_latex
from engine.studies.exporting.report import write_report
from engine.studies.running.runner import StudyRunner
from engine.studies.storage.store import Store

OLD = Path(__file__).with_name("format-1")
WRITERS = spreadsheets.write_runs_csv, spreadsheets.write_curves_csv, write_latex, write_report


@pytest.fixture
def study(small, tmp_path):
    (tmp_path / "study.toml").write_text(tomli_w.dumps(small()))
    return tmp_path / "study.toml"


@pytest.fixture
def held_open(monkeypatch):
    """Makes files of the given names behave as Windows does while Excel has them open."""
    names, replace = set(), os.replace

    def refuse(source, target):
        if Path(target).name in names:
            raise PermissionError(errno.EACCES, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", refuse)
    return names.add


def lines_of(path):
    return len(Path(path).read_text("utf-8").splitlines())


@pytest.mark.parametrize("option", ["--latex", "--curves"])
def test_an_export_is_refused_before_any_run_unless_forced(muga, study, tmp_path, option):
    (mine := tmp_path / "thesis").write_text("years of work")
    status, _, errors = muga("study", study, option, mine, "--out", tmp_path / "out")
    assert (status, mine.read_text()) == (2, "years of work")
    assert "--force" in errors
    assert not (tmp_path / "out").exists()
    assert muga("study", study, option, mine, "--force")[0] == 0
    assert muga("study", study, option, mine)[0] == 0
    assert "onemax" in mine.read_text()


def test_not_even_force_replaces_the_study_or_its_database(muga, study, tmp_path):
    for path in (study, tmp_path / "study.sqlite"):
        status, _, errors = muga("study", study, "--out", tmp_path, "--latex", path, "--force")
        assert status == 2
        assert "needs a file of its own" in errors


def test_each_writer_replaces_only_its_own_kind(results_of, tmp_path):
    results, path = results_of(sweep={"selection.size": [2, 3]}, runs=7), tmp_path / "file"
    for first in WRITERS:
        first(results, path, force=True)
        first(results, path)
        before = path.read_bytes()
        for other in set(WRITERS) - {first}:
            with pytest.raises(engine.InputError, match="already exists"):
                other(results, path)
        assert path.read_bytes() == before


def test_a_paper_that_begins_with_our_tables_is_not_replaced(results_of, tmp_path):
    results, path = results_of(), tmp_path / "paper.tex"
    write_latex(results, path)
    path.write_text(path.read_text("utf-8") + "As the table shows, we win.\n", "utf-8")
    with pytest.raises(engine.InputError, match="already exists"):
        write_latex(results, path)


def test_the_outputs_of_an_earlier_release_are_replaced(muga, tmp_path):
    out = shutil.copytree(OLD, tmp_path / "out")
    assert muga("study", out, "--curves", out / "curves.csv")[0] == 0


@pytest.mark.parametrize("has_database", [False, True])
@pytest.mark.parametrize("name", ["runs.csv", "report.html"])
def test_a_folders_files_replace_others_only_by_force(muga, study, tmp_path, name, has_database):
    (out := tmp_path / "out").mkdir()
    if has_database:
        muga("study", study, "--out", out)
    (out / name).write_text("my notes")
    for arguments in [(study, "--out", out), (out,)][: 1 + has_database]:
        assert muga("study", *arguments)[0] == 2
    assert (out / name).read_text() == "my notes"
    assert muga("study", study, "--out", out, "--force")[0] == 0
    assert "onemax" in (out / name).read_text("utf-8")


def test_an_open_runs_csv_costs_neither_the_answer_nor_another_file(
    muga, study, tmp_path, held_open
):
    out = tmp_path / "out"
    muga("study", study, "--out", out)
    held_open("runs.csv")
    status, text, errors = muga("study", out, "--set", "runs=9", "--latex", tmp_path / "t.tex")
    assert status == 2
    assert "sga against mga" in text
    assert re.search(r"runs.csv: cannot be written.*spreadsheet.*close it", errors)
    assert lines_of(re.search(r"A copy is in (.*)\.", errors)[1]) == 19
    assert "Runs of each: 9" in (out / "report.html").read_text("utf-8")
    assert (tmp_path / "t.tex").exists()


def test_python_returns_the_results_and_warns_of_an_open_file(small, tmp_path, held_open):
    held_open("runs.csv")
    with pytest.warns(UserWarning, match="runs.csv: cannot be written.*A copy is in"):
        assert engine.run_study(engine.load_study(small()), tmp_path).missing == 0


def test_a_study_whose_disk_fills_up_goes_on_in_another_folder(
    muga, small, study, tmp_path, monkeypatch, outcomes
):
    out, claim = tmp_path / "out", Store.claim
    engine.run_study(engine.load_study(small(runs=6)), out)

    def claim_with_little_room(folder, *arguments):
        store = claim(folder, *arguments)
        if folder == out:
            store._execute("PRAGMA max_page_count = 1")  # SQLite then keeps the present size
        return store

    monkeypatch.setattr(Store, "claim", claim_with_little_room)
    status, text, errors = muga("study", study, "--set", "runs=30", "--out", out, "--json")
    assert status == 2
    assert "disk is full" in errors
    copy = Path(re.search(r"A copy is in (.*)\.", errors)[1])
    assert (json.loads(text)["missing_runs"], json.loads(text)["out"]) == (0, str(copy))
    whole = engine.run_study(engine.load_study(small(runs=30)))
    assert outcomes(engine.open_results(copy)) == outcomes(whole)
    assert lines_of(copy / "runs.csv") == 61
    assert engine.open_results(out).missing <= 48


@pytest.fixture
def unfinished(small, tmp_path):
    engine.run_study(engine.load_study(small()), tmp_path / "out")
    database = sqlite3.connect(tmp_path / "out" / "study.sqlite")
    database.execute("DELETE FROM runs WHERE run > 3")
    database.commit()
    database.close()
    return tmp_path / "out"


def test_an_unfinished_folder_is_exported_without_running(muga, unfinished, tmp_path):
    status, text, _ = muga("study", unfinished, "--export-only", "--latex", tmp_path / "t.tex")
    assert (status, lines_of(unfinished / "runs.csv")) == (0, 7)
    assert "10 of its 16 runs have not been made" in text
    assert "not finished" in (tmp_path / "t.tex").read_text("utf-8")


def test_a_folder_that_cannot_go_on_is_still_exported(muga, unfinished, tmp_path, monkeypatch):
    def refuse(*_arguments, **_options):
        raise engine.InputError("Its runs do not replay.")

    monkeypatch.setattr(StudyRunner, "__init__", refuse)
    status, _, errors = muga("study", unfinished, "--curves", tmp_path / "curves.csv")
    assert (status, lines_of(tmp_path / "curves.csv")) == (0, 1 + 6 * 31)
    assert "do not replay" in errors
    status, text, errors = muga("study", unfinished)
    assert status == 2
    assert "sga against mga" in text
    assert "do not replay" in errors


def test_bits_in_runs_csv_are_no_number_and_can_be_pasted(results_of, tmp_path):
    results = results_of(setup={"stop": {"generations": 0}}, runs=30)
    spreadsheets.write_runs_csv(results, tmp_path / "runs.csv")
    with open(tmp_path / "runs.csv", newline="", encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream))
    row = next(row for row in rows if row["best_genotype"].startswith("[0,"))
    assert row["notes"] == ""
    changes = {"population.first": [row["best_genotype"]], "population.size": 1}
    again = engine.run(results.study.cells[0].setup.changed(changes)).summary
    assert list(map(int, again["best_genotype"])) == json.loads(row["best_genotype"])
    assert again["best_fitness"] == float(row["best_fitness"])


def test_the_tables_for_pandas_hold_what_the_csv_files_do(small, tmp_path):
    results = engine.run_study(engine.load_study(small()), jobs=1)
    writers = spreadsheets.write_runs_csv, spreadsheets.write_curves_csv
    for table, write in zip((results.table(), results.history_table()), writers, strict=True):
        write(results, tmp_path / "table.csv", force=True)
        rows = list(csv.DictReader((tmp_path / "table.csv").read_text("utf-8").splitlines()))
        assert {len(column) for column in table.values()} == {len(rows)}
        assert [row["algorithm"] for row in rows] == list(table["algorithm"])
        for name in ("seed", "evaluations", "genetic_diversity"):
            assert [float(row[name]) for row in rows] == list(table[name])
    assert len(repr(results)) < 120
