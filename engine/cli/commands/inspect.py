"""The command `muga inspect`, which shows how a problem file is read."""

from pathlib import Path
from typing import Annotated

import typer

from engine.cli import options, output
from engine.support.errors import InputError


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A problem file, of any name.")],
    capacity: Annotated[
        float | None, typer.Option(metavar="C", help="A knapsack's capacity, before the file's.")
    ] = None,
    capacities: Annotated[
        str | None, typer.Option(metavar="C,C", help="The same for items with several weights.")
    ] = None,
    colours: Annotated[
        int | None, typer.Option(metavar="K", help="The colours for a graph.")
    ] = None,
    instance: Annotated[
        int | None, typer.Option(metavar="N", help="Which instance or sheet, counted from 1.")
    ] = None,
    columns: Annotated[
        str | None,
        typer.Option(metavar="name,value,weight", help="What each column holds; - skips one."),
    ] = None,
    target: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="The column for a formula to predict.")
    ] = None,
    tour: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A tour of the cities, to measure.")
    ] = None,
    as_json: options.AsJson = False,
) -> None:
    """Print what was read from a problem file."""
    from engine.problems.files.kinds import fact_lines, inspect_file
    from engine.support.files import DataFile

    given = {
        "capacity": capacity,
        "capacities": None if capacities is None else _numbers(capacities),
        "colours": colours,
        "instance": instance,
        "columns": None if columns is None else (columns,),
        "target": target,
        "tour": None if tour is None else DataFile.read(tour),
    }
    _, facts = inspect_file(DataFile.read(file), given)
    if as_json:
        output.print_json(facts)
    else:
        print(*fact_lines(facts), sep="\n")


def _numbers(text: str) -> list[float]:
    try:
        return [float(each) for each in text.split(",")]
    except ValueError:
        raise InputError(f"--capacities takes numbers such as 50,30, not {text[:60]!r}.") from None
