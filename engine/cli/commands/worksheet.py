"""The `muga worksheet` command."""

from pathlib import Path
from typing import Annotated

import typer

from engine.cli import options, output
from engine.support.errors import InputError


def command(
    source: options.ExerciseSource,
    students: Annotated[
        Path, typer.Option(metavar="ROSTER", help="A table with a column headed student.")
    ],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder for the sheets and key.")],
    class_code: options.ClassCode = "",
    plugins: options.Plugins = None,
    force: options.Force = False,
) -> None:
    """Write a printable sheet of homework for each student, and the key."""
    from engine.support.outputs import check_output
    from engine.teaching.exercises.exercise import read_exercise
    from engine.teaching.exercises.sheets import Sheets
    from engine.teaching.exercises.students import Roster
    from engine.teaching.exercises.tasks import Homework

    options.use_plugins(plugins)
    exercise, roster = read_exercise(source), Roster(students)
    if out.exists() and not out.is_dir():
        raise InputError(f"{out}: is a file. --out takes a folder.")
    sheets = Sheets(exercise, roster.students, out)
    for path, what, is_own in sheets.outputs:
        if path.exists():
            options.check_apart({"--out": path}, [source, students])
            check_output(path, what, is_own, force)
    with output.progress_bar("preparing kernels", delay=1) as show:
        notes = sheets.write(Homework(exercise, class_code), lambda share: show(share, "sheets"))
    for note in (*roster.notes, *notes):
        output.say(note)
    print(sheets.summary)
