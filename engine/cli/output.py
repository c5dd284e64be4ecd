"""What subcommands print."""

import json
import re
import shlex
import sys
from collections.abc import Iterable, Mapping
from typing import Any

from engine.support.progress import progress_bar as progress_bar


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def say(text: str) -> None:
    """Tell the user something on standard error, apart from the answer."""
    print(f"muga: {text}", file=sys.stderr)


def command_line(words: Iterable[object]) -> str:
    """A command as it is typed in this system's terminal."""
    quote = _in_double_quotes if sys.platform == "win32" else shlex.quote
    return " ".join(quote(str(word)) for word in words)


def _in_double_quotes(word: str) -> str:
    """Windows knows no other quotes, and allows none in a path."""
    return word if re.fullmatch(r"[\w\\/:.-]+", word) else f'"{word}"'


def print_fields(fields: Mapping[str, Any]) -> None:
    """Print one aligned line for each field that has a value."""
    shown = {name.replace("_", " "): value for name, value in fields.items() if value is not None}
    width = max(map(len, shown))
    for name, value in shown.items():
        print(f"{name:<{width}}  {f'{value:.10g}' if isinstance(value, float) else value}")
