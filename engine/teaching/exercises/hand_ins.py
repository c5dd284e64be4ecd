"""Files of answers: what a student hands in, the key, and the blank form."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from engine.problems.files.tables import clean_name
from engine.support.csv_files import EXCEL_ENCODING, csv_file
from engine.support.errors import InputError
from engine.support.files import spreadsheet_text
from engine.teaching.exercises.students import records
from engine.teaching.exercises.tasks import Task

COLUMNS = ("student", "question", "answer")
VERSION = "version"
MAX_FILES = 20_000
MAX_LINES = 300_000
"""The key of the largest exercise for the largest class has 250,001."""
_LITTER = re.compile(r"\..*|~\$.*|__MACOSX|thumbs\.db|desktop\.ini", re.IGNORECASE)
"""The files that systems and spreadsheets leave in folders."""


class Given(NamedTuple):
    """One answer, as it was handed in."""

    place: str
    student: str
    question: str
    answer: str
    version: str = ""
    """The `fingerprint` of the task that the student saw, if the window wrote the file."""


def cell(text: str) -> str:
    """Text for a CSV file. A negative number is no formula, and so needs no mark."""
    return text if re.fullmatch(r"-[0-9.]+", text) else spreadsheet_text(text)


def write_table(path: Path, headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A byte-order mark is written only if Excel needs it, since it trips up many scripts."""
    lines = [[*map(cell, row)] for row in (headings, *rows)]
    is_ascii = all(text.isascii() for line in lines for text in line)
    with csv_file(path, "utf-8" if is_ascii else EXCEL_ENCODING) as writer:
        writer.writerows(lines)


def write_hand_in(path: Path, student: str, answers: Iterable[tuple[Task, str]]) -> None:
    rows = ([student, task.question.name, typed, task.fingerprint] for task, typed in answers)
    write_table(path, [*COLUMNS, VERSION], rows)


def read_hand_in(path: Path) -> list[Given]:
    found = []
    for place, cells, surplus in records(path, COLUMNS, MAX_LINES):
        # Someone who types the file by hand may not put an answer with commas in quotation marks.
        answer = cells["answer"] + surplus * ([*cells][-1] == "answer")
        student = clean_name(cells["student"])
        found.append(Given(place, student, cells["question"], answer, cells.get(VERSION, "")))
    return found


def files_in(sources: Iterable[Path]) -> list[Path]:
    """The files that are named, and those in the folders and their subfolders, each once."""
    found: dict[str, Path] = {}
    for source in sources:
        if not source.exists():
            raise InputError(f"{source}: there is no such file or folder.")
        for path in _files_below(source) if source.is_dir() else [source]:
            found.setdefault(os.path.realpath(path), path)
            if len(found) > MAX_FILES:
                raise InputError(f"{source}: holds more than the limit of {MAX_FILES:,} files.")
    return [*found.values()]


def _files_below(folder: Path) -> Iterator[Path]:
    closed: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=closed.append):
        folders[:] = sorted(name for name in folders if not _LITTER.fullmatch(name))
        paths = (Path(parent, name) for name in sorted(names) if not _LITTER.fullmatch(name))
        yield from (path for path in paths if not path.is_fifo())  # Reading a pipe would wait.
    # A folder that cannot be listed cannot be read as a file either, and so is reported.
    yield from (Path(error.filename) for error in closed)
