"""The words that stand for a setup's names and keys in the window."""

import tomllib
from functools import cache

import resources


@cache
def _labels() -> dict[str, dict[str, str]]:
    return tomllib.loads((resources.FOLDER / "labels.toml").read_text("utf-8"))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def in_words(name: str) -> str:
    return capitalised(name.replace("_", " ").replace("-", " "))


def name_label(table: str, name: str) -> str:
    """The title of a problem, an algorithm or an operator."""
    return _labels()["names"].get(f"{table}.{name}") or in_words(name)


def key_label(table: str, component: str, key: str) -> str:
    keys = _labels()["keys"]
    return keys.get(f"{table}.{component}.{key}") or keys.get(f"{table}.{key}") or in_words(key)


def genes_labels() -> dict[str, str]:
    """A heading for each encoding's problems, in the order in which a course meets them."""
    return _labels()["genes"]


def mid_sentence(label: str) -> str:
    """A label with a small first letter, unless its first word is one such as PMX or OneMax."""
    word = label.partition(" ")[0]
    is_name = word[1:] != word[1:].lower() or word == "Gaussian"
    return label if is_name else label[:1].lower() + label[1:]
