"""Real genes are written with as many digits as their cells have room for."""

from collections.abc import Iterator

from engine.encodings.reals import Reals
from muga_gui.painters.base import GenotypePainter, rounded_texts


class RealPainter(GenotypePainter, of=Reals):
    writes_first_genes = True

    def texts(self, gene: float) -> Iterator[str]:
        if gene.is_integer():
            yield str(int(gene))
        yield from rounded_texts(gene)
