"""The two ways in which the engine refuses."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

OUT_OF_MEMORY = "There is not enough memory. Use a smaller population or a shorter genome."


class InputError(ValueError):
    """A setup, a value or a file cannot be used. The message names the cause and the cure."""

    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = key
        """The setup key at fault, such as `mutation.probability`, if there is one."""


class RunError(RuntimeError):
    """A generation failed. The simulation stays at the last complete one."""


@contextmanager
def within(place: object) -> Iterator[None]:
    """Say where bad input lies. The error keeps its class, which may ask for a plug-in."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)
        raise error from None


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name and lists the rest."""
    names = list(known)
    if not names:
        return "None is accepted here."
    nearest = get_close_matches(name, names, n=1)
    guess = f"Did you mean '{nearest[0]}'? " if nearest else ""
    return f"{guess}Accepted: {', '.join(names)}."
