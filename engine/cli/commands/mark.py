"""The `muga mark` command."""

from pathlib import Path
from typing import Annotated

import typer

from engine.cli import options, output
from engine.support.files import WriteError


def command(
    source: options.ExerciseSource,
    answers: Annotated[
        list[Path],
        typer.Argument(
            metavar="ANSWERS...",
            help="Tables with the columns student, question and answer, or folders of them.",
        ),
    ],
    out: Annotated[Path, typer.Option(metavar="MARKS.csv", help="The table of marks.")],
    students: Annotated[
        Path | None,
        typer.Option(metavar="ROSTER", help="Mark these students, and report any others."),
    ] = None,
    class_code: options.ClassCode = "",
    plugins: options.Plugins = None,
    force: options.Force = False,
) -> None:
    """Mark homework, and say which questions the class found hard."""
    from engine.support.outputs import check_output, write_or_rescue
    from engine.teaching.exercises.exercise import read_exercise
    from engine.teaching.exercises.marking import is_marks_table, mark
    from engine.teaching.exercises.students import Roster
    from engine.teaching.exercises.tasks import Homework

    options.use_plugins(plugins)
    exercise, roster = read_exercise(source), Roster(students) if students else None
    options.check_apart({"--out": out}, [source, *answers, *filter(None, [students])])
    check_output(out, "a table of marks", is_marks_table, force)
    with output.progress_bar("preparing kernels", delay=1) as show:
        homework = Homework(exercise, class_code)
        marks = mark(homework, answers, roster, lambda share: show(share, "marking"))
    written, message = write_or_rescue(out, marks.write)
    for note in marks.all_notes:
        output.say(note)
    print(marks.summary)
    output.print_fields({each.question: str(each) for each in marks.difficulties})
    if written != out:
        raise WriteError(message)
