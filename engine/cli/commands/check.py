"""`muga check`."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from engine.cli import options, output


def command(
    plugin: Annotated[Path, typer.Argument(metavar="PLUGIN", help="A Python file.")],
    bounds: Annotated[
        tuple[float, float] | None,
        typer.Option(
            metavar="LOWER UPPER",
            help="Of real genes. Otherwise those of the file's problem, or -5.12 and 5.12.",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Another seed tries other parents.")] = 0,
    as_json: options.AsJson = False,
) -> None:
    """Test a plug-in's operators and problems against their contracts."""
    from engine.bench import check_components
    from engine.core.encodings.reals import Reals
    from engine.plugins.loading import load_plugin

    encodings = [Reals(1, *bounds)] if bounds else []
    reports = []
    # What the plug-in prints must not mix with the report.
    with redirect_stdout(sys.stderr), output.progress_bar("preparing kernels") as show:
        found = load_plugin(plugin)
        for report in check_components(found, encodings, seed):
            reports.append(report)
            show(len(reports) / len(found), f"checked {report.component.name}")
    failing = [report.component.name for report in reports if report.failures]
    if as_json:
        output.print_json({"passed": not failing, "components": [r.plain() for r in reports]})
    else:
        verdict = f"Failed: {', '.join(failing)}." if failing else "Nothing failed."
        print(*(report.text() for report in reports), verdict, sep="\n\n")
    if failing:
        raise typer.Exit(1)
