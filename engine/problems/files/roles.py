"""What a column may hold, and how well a heading suits that role."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

from engine.problems.files.tables import Row, without_unit

_DERIVED = {"per", "ratio", "density"}


class Affinity(IntEnum):
    """How well a header suits a role."""

    NONE = 0
    PHRASE = 1  # The heading has one of the role's headers among its words.
    LOOSE = 2
    EXACT = 3


@dataclass(frozen=True)
class ColumnRole:
    """What a column may hold, and its headers: lower case, singular, and without accents."""

    name: str
    headers: tuple[str, ...]
    loose_headers: tuple[str, ...] = ()
    """These count only if no column has one of the `headers`."""
    required: bool = True

    def affinity(self, header: str) -> Affinity:
        return _affinity(self, header[:200])


@lru_cache(maxsize=4096)  # Every kind of file looks for its header in the same rows.
def _affinity(role: ColumnRole, header: str) -> Affinity:
    phrase = _singular(" ".join(words_of(header)))
    if phrase in map(_singular, role.headers):
        return Affinity.EXACT
    if phrase in map(_singular, role.loose_headers):
        return Affinity.LOOSE
    has_word = any(len(word) > 1 and word in role.headers for word in phrase.split())
    return Affinity(has_word and not is_derived(header))


def is_derived(header: str) -> bool:
    """Whether the column is worked out from others, as "value per kg" is."""
    return "/" in header or not _DERIVED.isdisjoint(_singular(" ".join(words_of(header))).split())


@lru_cache(maxsize=4096)
def _singular(header: str) -> str:
    return " ".join(word.removesuffix("s") or word for word in header.split())


def words_of(header: str) -> list[str]:
    """The words of a heading, without accents, case, punctuation or a unit in brackets."""
    bare = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]{3})", " ", without_unit(header))
    letters = unicodedata.normalize("NFKD", bare.casefold())
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def best_columns(header: Row, roles: Sequence[ColumnRole]) -> dict[str, list[int]]:
    """The columns that best suit each role. A column counts only for the role it suits best."""
    suited: dict[str, dict[int, int]] = {role.name: {} for role in roles}
    for place, cell in enumerate(header.cells[:1000]):
        affinities = [role.affinity(cell) for role in roles]
        best = max(affinities)
        takers = [role for role, each in zip(roles, affinities, strict=True) if each == best]
        # "Item weight" is a weight, not a name.
        takers = [role for role in takers if role.required] or takers
        if best and len(takers) == 1:
            suited[takers[0].name][place] = best
    return {
        name: [place for place, each in places.items() if each == max(places.values())]
        for name, places in suited.items()
    }
