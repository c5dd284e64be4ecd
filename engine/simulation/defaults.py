"""The recommended setup for each encoding."""

import tomllib
from functools import cache
from typing import Any

import resources
from engine.core.encodings.base import Encoding


@cache
def _defaults() -> dict[str, Any]:
    return tomllib.loads((resources.FOLDER / "defaults.toml").read_text("utf-8"))


def recommended(encoding: Encoding) -> dict[str, Any]:
    """The tables that a setup starts from."""
    return {**_defaults()["all"], **_defaults()[encoding.name]}
