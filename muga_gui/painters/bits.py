"""Bits are square cells, which a click flips."""

import numpy as np

from engine.compiler.structs import IntMatrix, Ints
from engine.encodings.bits import Bits
from muga_gui.painters.base import GenotypePainter


class BitPainter(GenotypePainter, of=Bits):
    encoding: Bits
    is_bold = True
    is_pale_behind_text = False
    click_hint = "Click a gene to flip it."
    picture = "Alleles"
    cell_aspect = 1.0
    narrowest_text = "0"

    def clicked(self, words: Ints, position: int) -> Ints:
        return words ^ self.encoding.mask(np.arange(self.encoding.length) == position)

    def sort_order(self, words: IntMatrix) -> Ints:
        packed = np.packbits(self.encoding.bytes_of(words), axis=1)
        return np.argsort(packed.view(f"S{packed.shape[1]}").ravel(), kind="stable")
