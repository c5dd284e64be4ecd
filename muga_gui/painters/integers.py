"""Integers get cells as wide as their bounds need. Long ones are rounded if room is short."""

from collections.abc import Iterator

from engine.encodings.integers import Integers
from muga_gui.painters.base import GenotypePainter, rounded_texts


class IntegerPainter(GenotypePainter, of=Integers):
    writes_first_genes = True

    @property
    def cell_aspect(self) -> float:
        return 0.8 + 0.5 * len(self.encoding.widest_gene_text)

    @property
    def narrowest_text(self) -> str:
        return min(self.encoding.widest_gene_text, "-9e14", key=len)

    def texts(self, gene: float) -> Iterator[str]:
        yield str(gene)
        yield from rounded_texts(gene)
