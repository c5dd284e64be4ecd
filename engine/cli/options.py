"""Options that several subcommands share."""

import os
import re
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from engine.support.errors import InputError

SetupSource = Annotated[
    str,
    typer.Argument(metavar="SETUP", help="A preset, a setup, a problem file or a saved run."),
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set", metavar="KEY=VALUE", help="Set one key, as in mutation.probability=0.02."
    ),
]
Plugins = Annotated[
    list[Path] | None,
    typer.Option("--plugin", metavar="FILE", help="Run a plug-in file and offer its components."),
]
Force = Annotated[
    bool, typer.Option("--force", help="Let an output replace a file that is not its own.")
]
ExerciseSource = Annotated[
    str, typer.Argument(metavar="EXERCISE", help="An exercise file, or a name: one-generation.")
]
ClassCode = Annotated[
    str, typer.Option("--class", metavar="CODE", help="Each class code gives other numbers.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


def parse_settings(settings: list[str] | None) -> dict[str, Any]:
    """Each value is read as TOML, or else taken as text, so that names need no quotes."""
    overrides = {}
    for setting in settings or ():
        key, equals, text = (part.strip() for part in setting.partition("="))
        if not equals or not key:
            raise InputError(f"--set takes KEY=VALUE, as in seed=7, not {setting!r}.")
        value = _value_of(text)
        overrides[key] = text if key.endswith(".file") and not isinstance(value, str) else value
    return overrides


def _value_of(text: str) -> Any:
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    # TOML accepts 0.5 and 5.0, but not .5 or 5..
    if re.fullmatch(r"[+-]?(\.\d+|\d+\.)(e[+-]?\d+)?", text):
        return float(text)
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text


def use_plugins(paths: list[Path] | None) -> None:
    for path in paths or ():
        from engine.plugins.loading import load_plugin

        load_plugin(path)


def check_apart(outputs: Mapping[str, Path | None], inputs: Iterable[str | Path]) -> None:
    """Refuse an option whose file is one that is read, or that another option writes."""
    taken = {os.path.realpath(path) for path in inputs}
    for option, path in outputs.items():
        if path is None:
            continue
        if (place := os.path.realpath(path)) in taken:
            raise InputError(f"{path}: is already in use here. {option} needs a file of its own.")
        taken.add(place)
