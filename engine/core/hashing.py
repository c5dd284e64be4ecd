"""Telling stored rows apart."""

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.compiler.words import shift_right, wrapping_add
from engine.core.random import SALT, STEP, fold

_LONG_ROW = 32  # words


@kernel
def same_words(first: Ints, second: Ints) -> bool:
    """Rows whose hashes agree hardly ever differ, so leaving early would gain nothing."""
    different = 0
    for word in range(len(first)):
        different |= first[word] ^ second[word]
    return different == 0


@kernel
def hash_words(genes: Ints) -> int:
    """Each word is mixed by itself, so the processor can work on several at a time."""
    total = salt = 0
    for word in genes:
        salt = wrapping_add(salt, STEP)
        total = wrapping_add(total, fold(word ^ salt, SALT))
    return shift_right(fold(total, STEP), 1)


@kernel
def quick_hash(genes: Ints) -> int:
    """Another hash, which the processor works out for several words of a long row at once.

    It cannot replace `hash_words`, since saved runs identify batches of evaluations by that.
    """
    if len(genes) < _LONG_ROW:
        return hash_words(genes)
    total = salt = 0
    for place in range(len(genes)):
        salt = wrapping_add(salt, STEP)
        mixed = genes[place] ^ salt
        mixed = (mixed ^ shift_right(mixed, 32)) * STEP
        mixed = (mixed ^ shift_right(mixed, 29)) * STEP
        total = wrapping_add(total, mixed ^ shift_right(mixed, 32))
    return shift_right(total, 1)
