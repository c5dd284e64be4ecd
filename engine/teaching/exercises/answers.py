"""The types of answer. Each writes itself for the key, and reads what people type."""

import re
import unicodedata
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from engine.encodings.trees import Tree
from engine.problems.files.numbers import BadNumber, parse_numbers, unit_of
from engine.support.errors import InputError
from engine.support.wording import count

MAX_TYPED = 2000
_SIGNS = str.maketrans("−–—‐‒×·∗✕÷⁄", "-----****//")
_BRACKETS = re.compile(r"[][(){}<>⟨⟩\"“”]")
_NAMED = re.compile(r"\b[a-z]\w* ?[=:] ?")
"""A name before a value, as in "x = 13"."""
_COUNTED = re.compile(r" (times?|copies|copy|bits?|rows?|places?|generations?|evaluations?)$")


class Unreadable(InputError):
    """What was typed is no answer of the type that is asked for, so it is not right or wrong."""


def shown(value: float) -> str:
    """A number as a question quotes it: to four decimal places, or four digits if it is small."""
    value = round(float(value), 12) + 0.0
    return np.format_float_positional(value, 4, fractional=abs(value) >= 0.1, trim="-")


class Answer(ABC):
    @property
    @abstractmethod
    def text(self) -> str:
        """The answer as the key gives it."""

    @property
    def quoted(self) -> str:
        """The value as a question gives it, when another one is asked for."""
        return self.text

    @property
    @abstractmethod
    def form(self) -> str:
        """A sentence on how to write it, which does not give it away."""

    @abstractmethod
    def _matches(self, typed: str) -> bool | None:
        """None means that the text cannot be read."""

    def accepts(self, typed: str) -> bool:
        """Whether the text is right. It raises `Unreadable` if the text has another form."""
        plain = unicodedata.normalize("NFKC", typed[:MAX_TYPED]).translate(_SIGNS).casefold()
        plain = " ".join(plain.split()).strip("'’ ").removesuffix(".")
        verdict = self._matches(plain) if plain and len(typed) <= MAX_TYPED else None
        if verdict is None:
            raise Unreadable(f"{typed.strip()[:40]!r} cannot be read as an answer. {self.form}")
        return verdict


def _readings(text: str) -> list[float]:
    """The numbers that a text may mean. Nothing tells whether 1,234 has a decimal comma."""
    if text.endswith("%"):
        return [value / 100 for value in _readings(text.rstrip("% "))]
    if text.count("/") == 1:
        above, below = (_readings(part.strip()) for part in text.split("/"))
        return [each / divisor for each in above for divisor in below if divisor]
    found = []
    for mark in ".," if not unit_of(text) else "":
        with suppress(BadNumber):
            found.append(float(parse_numbers([text], [f"0{mark}5"], mark)[0]))
    return found


@dataclass(frozen=True)
class Numbers(Answer):
    """One number, or several in order."""

    values: Sequence[float]
    decimals: int = 0
    """With 0 they are whole numbers, which must be exact."""

    @property
    def text(self) -> str:
        texts = [f"{round(value, self.decimals) + 0:.{self.decimals}f}" for value in self.values]
        return self._joined(texts)

    @property
    def quoted(self) -> str:
        return self._joined([*map(shown, self.values)])

    @property
    def form(self) -> str:
        amount, places = len(self.values), count(self.decimals, "decimal place")
        if amount == 1:
            return f"Write a number, to {places}." if self.decimals else "Write a whole number."
        what = f"numbers to {places}" if self.decimals else "whole numbers"
        return f"Write {amount} {what}, in order, with spaces between them."

    def _joined(self, texts: Sequence[str]) -> str:
        return f"({', '.join(texts)})" if self.decimals and len(texts) > 1 else " ".join(texts)

    def _matches(self, typed: str) -> bool | None:
        typed = re.sub(r"^- ", "-", _NAMED.sub("", _BRACKETS.sub(" ", typed)).strip(" =≈~"))
        typed = _COUNTED.sub("", typed)
        lists = [[*map(_readings, parts)] for parts in self._splits(typed)]
        lists = [each for each in lists if len(each) == len(self.values) and all(each)]
        if not lists:
            return None
        # Less than one unit of the last place allows for rounding either way, or on the way.
        margin = 0.9999 / 10**self.decimals if self.decimals else 1e-9
        return any(
            all(
                any(abs(reading - value) < margin for reading in readings)
                for readings, value in zip(each, self.values, strict=True)
            )
            for each in lists
        )

    def _splits(self, typed: str) -> list[list[str]]:
        """The ways to part the text into numbers, since a comma may part them or lie in one."""
        if len(self.values) == 1:
            return [[typed]]
        typed = typed.replace(" and ", " ")
        ways = [re.split(r"[\s;|,]+", typed), re.split(r"(?:[\s;|]|,(?!\d))+", typed)]
        if not self.decimals and not re.search(r"(^|[\s,;])-\d", typed):
            ways += [re.split(r"[\s→-]+", typed), [*typed.replace(" ", "")]]  # 3-0-2-1 and 3021
        return [[*filter(None, parts)] for parts in ways]


def whole(*values: float) -> Numbers:
    return Numbers([int(value) for value in values])


def real(*values: float, decimals: int = 2) -> Numbers:
    return Numbers([float(value) for value in values], decimals)


@dataclass(frozen=True)
class BitStrings(Answer):
    """One genotype of bits, or several in order."""

    genotypes: Sequence[str]

    @property
    def text(self) -> str:
        return " ".join(self.genotypes)

    @property
    def form(self) -> str:
        amount, bits = len(self.genotypes), count(len(self.genotypes[0]), "bit")
        return f"Write {bits}." if amount == 1 else f"Write {amount} genotypes of {bits}, in order."

    def _matches(self, typed: str) -> bool | None:
        bits = re.sub(r"[\s,;|/-]|and", "", _NAMED.sub("", _BRACKETS.sub("", typed)))
        wanted = "".join(self.genotypes)
        if re.fullmatch("0|1[01]*", typed) and len(self.genotypes) == 1:
            bits = bits.zfill(len(wanted))  # A spreadsheet takes 00110 for the number 110.
        return bits == wanted if len(bits) == len(wanted) and not bits.strip("01") else None


@dataclass(frozen=True)
class Labels(Answer):
    """Rows, by labels such as P3."""

    labels: Sequence[str]
    among: Sequence[str]
    """The labels of all the rows that the question shows."""
    order: str = "any"
    """It is "any" for a set, "given" for a list, and "one" for a single row."""

    @property
    def text(self) -> str:
        return " ".join(self.labels)

    @property
    def form(self) -> str:
        letters = " or ".join(dict.fromkeys(label[0] for label in self.among))
        if self.order == "one":
            return f"Write the row's label: {letters} and its number."
        order = "in any order" if self.order == "any" else "in order"
        return f"Write the rows' labels, {order}. A label is {letters} and a number."

    def _matches(self, typed: str) -> bool | None:
        typed = re.sub(r"\b(and|rows?)\b|[,;|→&+-]", " ", _BRACKETS.sub(" ", typed)).upper()
        if not re.fullmatch(r"( *+[A-Z]? ?[0-9]++)+ *", typed):
            return None
        letters = {label[0] for label in self.among}
        usual = letters.pop() if len(letters) == 1 else ""
        pairs = re.findall(r"([A-Z]?) ?([0-9]+)", typed)
        given = [f"{letter or usual}{int(number)}" for letter, number in pairs]
        if not set(given) <= set(self.among) or (self.order == "one" and len(given) > 1):
            return None
        return set(given) == set(self.labels) if self.order == "any" else given == [*self.labels]


@dataclass(frozen=True)
class Multiset(Answer):
    """A small table of genotypes of bits, each with its copies. The rows' order does not count."""

    copies: Mapping[str, int]

    @property
    def text(self) -> str:
        return ", ".join(f"{genotype} x{copies}" for genotype, copies in self.copies.items())

    @property
    def form(self) -> str:
        zeros, ones = (bit * self._length for bit in "01")
        return f"Write each genotype once, with its copies, as in {zeros} x2, {ones} x1."

    @property
    def _length(self) -> int:
        return len(next(iter(self.copies)))

    def _matches(self, typed: str) -> bool | None:
        typed = re.sub(r"copy|copies|and|[x*:=,;|^→/-]", " ", _BRACKETS.sub(" ", typed))
        if not re.fullmatch(r"[0-9 ]+", typed) or not (words := typed.split()):
            return None
        if len(words[0]) != self._length:  # The copies come first, as in Manso and Correia's paper.
            words.reverse()
        rows: list[list[str]] = []
        for word in words:
            if len(word) == self._length and not word.strip("01"):
                rows.append([word])
            elif rows and len(rows[-1]) == 1 and len(word) < self._length:
                rows[-1].append(word)
            else:
                return None
        given = [(genotype, int(copies[0]) if copies else 1) for genotype, *copies in rows]
        return sorted(row for row in given if row[1]) == sorted(self.copies.items())


@dataclass(frozen=True)
class Expression(Answer):
    """A tree. A formula of equal value and another shape is another genotype."""

    tree: Tree

    @property
    def text(self) -> str:
        return _bracketed(self.tree, is_root=True)

    @property
    def form(self) -> str:
        return "Write a formula with brackets round each subtree. Do not simplify or reorder it."

    def _matches(self, typed: str) -> bool | None:
        try:
            given = Tree.parse(typed.translate(str.maketrans("[]{}", "()()")))
        except InputError:
            return None
        return given == Tree.parse(self.text.casefold())


def _bracketed(tree: Tree, is_root: bool = False) -> str:
    """Every operation has its brackets, so that no rule of precedence is needed to see the tree."""
    parts = [_bracketed(child) for child in tree.children]
    if not parts:
        return tree.text()
    if str(tree.label).isidentifier():
        return f"{tree.label}({', '.join(parts)})"
    text = f" {tree.label} ".join(parts)
    return text if is_root else f"({text})"
