"""Says where in a study an error lies."""

from collections.abc import Iterator
from contextlib import contextmanager

from engine.core.errors import InputError


@contextmanager
def within(place: object) -> Iterator[None]:
    """The error keeps its type, so that the window can still offer to load a missing plug-in."""
    try:
        yield
    except InputError as error:
        error.args = (f"{place}: {error}",)
        raise error from None
