"""A snapshot for users' own code, in which genes have the form that their functions take."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from textwrap import shorten
from typing import Any, NamedTuple

import numpy as np

from engine.compiler.structs import FloatMatrix
from engine.simulation.snapshot import Snapshot
from engine.simulation.solution_files import (
    is_front_file,
    is_optima_file,
    write_front,
    write_optima,
)
from engine.support.outputs import check_replaceable


@dataclass(frozen=True, eq=False, repr=False)
class Front:
    """The best trade-offs of a run with several objectives, from the best in the first one."""

    _snapshot: Snapshot

    @cached_property
    def genes(self) -> Any:
        """The genes of each solution: a matrix, or a list of dicts for named variables."""
        return self._snapshot.problem.encoding.decode_rows(self._snapshot.front.genes)

    @cached_property
    def objectives(self) -> FloatMatrix:
        """A row for each solution, as the fitness function gave it."""
        return self._snapshot.front.objectives.copy()

    def save(self, path: str | Path, force: bool = False) -> None:
        """Write it as CSV. Without `force`, it replaces no other kind of file."""
        if not force:
            check_replaceable(path, "a front", is_front_file)
        write_front(path, self._snapshot)

    def __len__(self) -> int:
        return len(self._snapshot.front)

    def __repr__(self) -> str:
        return f"<Front of {len(self):,} solutions, with .genes and .objectives>"


class Optimum(NamedTuple):
    genes: Any
    fitness: float


class OptimaList(list[Optimum]):
    """A list of pairs of genes and fitness, best first, that knows how often each was found."""

    def __init__(self, snapshot: Snapshot) -> None:
        problem, found = snapshot.problem, snapshot.optima
        fitness = (problem.sign * found.rows.score + 0.0).tolist()
        super().__init__(map(Optimum, map(problem.encoding.decode, found.rows.genes), fitness))
        self._snapshot = snapshot
        self.copies: list[int] = found.rows.copies.tolist()
        """The times that each was found."""
        self.best: list[Optimum] = self[: int(found.is_best.sum())]
        """Those that are as good as the best."""
        self.chance_of_new = found.chance_of_new
        """The chance that another restart finds a new one, or None if the run cannot tell."""
        self.text = found.text

    def save(self, path: str | Path, force: bool = False) -> None:
        """Write it as CSV. Without `force`, it replaces no other kind of file."""
        if not force:
            check_replaceable(path, "a list of optima", is_optima_file)
        write_optima(path, self._snapshot)


@dataclass(frozen=True, eq=False, repr=False)
class DecodedSnapshot:
    """It has all that a `Snapshot` has, but gives no stored words, which would pass for numbers."""

    stored: Snapshot

    @cached_property
    def genes(self) -> Any:
        """The genes of each row: a matrix, or a list of dicts for named variables."""
        return self.stored.problem.encoding.decode_rows(self.stored.genes)

    @property
    def best_genes(self) -> Any:
        """The best feasible genotype ever seen, or None."""
        words = self.stored.best_genes
        return None if words is None else self.stored.problem.encoding.decode(words)

    @cached_property
    def front(self) -> Front:
        self.stored.front  # noqa: B018 (it refuses a problem with one objective)
        return Front(self.stored)

    @cached_property
    def optima(self) -> OptimaList:
        return OptimaList(self.stored)

    def best_text(self, most: int) -> str:
        """Those genes, rounded, in at most that many characters."""
        best = self.best_genes
        if best is None:
            return ""
        if isinstance(best, np.ndarray):
            text = f"[{', '.join(map(_rounded, best[:most].tolist()))}]"
        elif not isinstance(best, dict):
            return shorten(str(best), most, placeholder=" ...")
        else:
            text = ", ".join(f"{name}={_rounded(value)}" for name, value in best.items())
        return text if len(text) <= most else f"{text[: most - 5].rpartition(',')[0]}, ..."

    def __getattr__(self, name: str) -> Any:
        if name == "stored":  # pickle looks for methods before it sets any field
            raise AttributeError(name)
        return getattr(self.stored, name)

    def __dir__(self) -> list[str]:
        return [*{*super().__dir__(), *dir(self.stored)}]

    def __repr__(self) -> str:
        return f"<Generation {self.stored.generation:,}: {len(self.stored.copies):,} rows>"


def _rounded(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else repr(value)
