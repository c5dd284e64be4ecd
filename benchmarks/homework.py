"""Writing sixty sheets, and marking sixty hand-ins, with the commands from start to exit."""

import csv
import os
import subprocess
import sys
import tempfile
import time
from itertools import groupby
from pathlib import Path

from engine.teaching.exercises.exercise import shipped_exercises

STUDENTS = 60


def timed(*arguments):
    """The CPU time, which Windows does not report, and the time on the clock."""
    before, began = sum(os.times()[2:4]), time.perf_counter()
    line = [sys.executable, "-m", "engine.cli", *map(str, arguments)]
    subprocess.run(line, check=True, capture_output=True)
    return f"{sum(os.times()[2:4]) - before:.1f} | {time.perf_counter() - began:.1f}"


def hand_in(key, folder):
    """Split the key into a file for each student."""
    folder.mkdir()
    headings, *rows = csv.reader(key.read_text("utf-8-sig").splitlines())
    for student, own in groupby(rows, lambda row: row[0]):
        with open(folder / f"{student}.csv", "w", encoding="utf-8", newline="") as stream:
            csv.writer(stream).writerows([headings, *own])


def main():
    print(
        "| Exercise | Writing, CPU s | Clock s | Marking, CPU s | Clock s |\n|---|---|---|---|---|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        roster = Path(scratch, "roster.csv")
        roster.write_text("student\n" + "".join(f"{n:06d}\n" for n in range(STUDENTS)))
        for exercise in shipped_exercises():
            out = Path(scratch, exercise.name)
            writing = "worksheet", exercise.name, "--students", roster, "--out", out
            timed(*writing)  # The first use compiles the kernels.
            hand_in(out / "key.csv", out / "in")
            marking = "mark", exercise.name, out / "in", "--out", out / "marks.csv"
            print(f"| `{exercise.name}` | {timed(*writing)} | {timed(*marking)} |", flush=True)


if __name__ == "__main__":
    main()
