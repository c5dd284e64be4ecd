"""An ordering is written as its numbers, as far as they fit."""

from engine.encodings.permutation import Permutation
from muga_gui.painters.base import GenotypePainter


class PermutationPainter(GenotypePainter, of=Permutation):
    writes_first_genes = True
