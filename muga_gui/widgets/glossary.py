"""Explains the field's terms where they stand, in the words of the manual's glossary."""

import html
import re
from functools import cache, lru_cache
from typing import NamedTuple

import resources


class Mention(NamedTuple):
    start: int
    end: int
    term: str


@cache
def meanings() -> dict[str, str]:
    """Each term in lower case, with its meaning."""
    lines = (resources.MANUAL / "glossary.md").read_text("utf-8").splitlines()
    rows = [line.strip("| ").split(" | ") for line in lines if line.startswith("| ")]
    return {term.lower(): meaning for terms, meaning in rows[1:] for term in terms.split(", ")}


@cache
def _pattern() -> re.Pattern[str]:
    longest_first = sorted(meanings(), key=len, reverse=True)
    return re.compile(rf"(?<![\w-])({'|'.join(longest_first)})s?\b", re.IGNORECASE)


@lru_cache(maxsize=64)
def mentions(text: str) -> tuple[Mention, ...]:
    """The first mention of each term in a text."""
    found: dict[str, Mention] = {}
    for match in _pattern().finditer(text):
        found.setdefault(match[1].lower(), Mention(*match.span(), match[1].lower()))
    return tuple(found.values())


def explanations(text: str) -> str:
    """A tooltip that explains every term in a text. It is empty if there is none."""
    return "".join(
        f"<p><b>{html.escape(text[start].upper() + text[start + 1 : end])}.</b> "
        f"{html.escape(meanings()[term])}</p>"
        for start, end, term in mentions(text)
    )
