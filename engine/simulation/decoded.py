"""A snapshot for users' own code, in which genes have the form that their functions take."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.simulation.snapshot import Snapshot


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

    def best_text(self, most: int) -> str:
        """Those genes, rounded, in at most that many characters."""
        best = self.best_genes
        if best is None:
            return ""
        if isinstance(best, np.ndarray):
            text = f"[{', '.join(map(_rounded, best[:most].tolist()))}]"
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
