"""A folder that format 2 wrote must open in every later release. Never write it again."""

import csv
import shutil
from pathlib import Path

FOLDER = Path(__file__).with_name("format-2")


def runs_in(folder):
    with (folder / "runs.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_it_takes_more_runs_and_keeps_all_that_it_held(muga, tmp_path):
    shutil.copy(FOLDER / "study.sqlite", tmp_path)
    assert muga("study", tmp_path, "--set", "runs=3")[0] == 0
    runs = runs_in(tmp_path)
    assert len(runs) == 6
    for old in runs_in(FOLDER):
        assert any(old.items() <= run.items() for run in runs)
