"""What subcommands print."""

import json
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def say(text: str) -> None:
    """Tell the user something on standard error, apart from the answer."""
    print(f"muga: {text}", file=sys.stderr)


def print_fields(fields: Mapping[str, Any]) -> None:
    """Print one aligned line for each field that has a value."""
    shown = {name.replace("_", " "): value for name, value in fields.items() if value is not None}
    width = max(map(len, shown))
    for name, value in shown.items():
        print(f"{name:<{width}}  {f'{value:.10g}' if isinstance(value, float) else value}")


@contextmanager
def progress_bar(opening: str) -> Iterator[Callable[[float, str], None]]:
    """Yields `show(share done, text)`, which draws on standard error if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda _share, _text: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn

    columns = BarColumn(), TimeRemainingColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(opening, total=None)
        yield lambda share, text: bar.update(task, total=1, completed=share, description=text)
