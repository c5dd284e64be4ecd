"""The problem of guessing a hidden code, which is OneMax for genes of more than two values."""

from typing import Annotated

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.encodings.integers import Integers
from engine.problems.instances import generator
from engine.support.limits import MAX_LENGTH


@kernel
def _matches(guess: Ints, code: Ints) -> float:
    right = 0
    for position in range(len(guess)):
        right += guess[position] == code[position]
    return right


@problem
def mastermind(
    length: Annotated[int, Param("Pegs in the code.", 1, MAX_LENGTH)] = 30,
    colours: Annotated[int, Param("Values that each peg may have.", 2, 10**6)] = 6,
    instance: Annotated[int, Param("Each number gives another code.", 0, 2**32 - 1)] = 1,
) -> Problem:
    """Guess a hidden code of coloured pegs, knowing only how many pegs are right."""
    code = generator(instance).randint(0, colours, length, np.int64)
    encoding = Integers(length, 0, colours - 1)
    return Problem(
        encoding=encoding,
        fitness=_matches,
        data=(code,),
        optimum=length,
        row_meaning="Each row is one guess: each number is the colour of one peg.",
    )
