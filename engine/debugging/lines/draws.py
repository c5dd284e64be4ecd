"""A random generator that notes what it is asked, and what it answers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from engine.debugging.lines.values import Value

_METHODS = {name for name in vars(np.random.Generator) if name[0] != "_"} - {"bit_generator"}
_LONGEST = 24


@dataclass(frozen=True)
class Draw:
    call: str
    """The method and its arguments, such as `integers(1, 8)`."""
    result: str

    def __str__(self) -> str:
        return f"rng.{self.call} → {self.result}"


def _brief(argument: Any) -> str:
    """A long argument, such as an array of chances, must leave room for the result."""
    return Value.of(argument).brief(_LONGEST)


class NotingGenerator(np.random.Generator):
    """It gives the same numbers as the generator that it is made from."""

    def __init__(self, plain: np.random.Generator, note: Callable[[Draw], object]) -> None:
        super().__init__(plain.bit_generator)
        self._plain, self._note = plain, note

    def __getattribute__(self, name: str) -> Any:
        if name not in _METHODS:
            return super().__getattribute__(name)

        def draw(*placed: Any, **named: Any) -> Any:
            given = [_brief(each) for each in placed]
            given += [f"{key}={_brief(each)}" for key, each in named.items()]
            # The plain generator answers, so the draws that one method asks of another are unseen.
            result = getattr(self._plain, name)(*placed, **named)
            shown = (*placed, *named.values())[0] if name == "shuffle" else result
            self._note(Draw(f"{name}({', '.join(given)})", Value.of(shown).text))
            return result

        return draw
