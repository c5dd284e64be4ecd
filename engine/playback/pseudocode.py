"""Lines of pseudocode, and the choice of those that fit a setup and what its operators did."""

from collections.abc import Sequence
from typing import NamedTuple

from engine.playback.event import Phase


class CodeLine(NamedTuple):
    depth: int
    text: str
    """It may name `{operator}`, `{size}` or a parameter of the stage's operator."""
    key: str = ""
    """The line is lit by an event that has this among its `lines`."""
    needs: Sequence[str] = ()
    """The line is shown only if all these `circumstances` hold."""


def optional(depth: int, text: str, key: str) -> CodeLine:
    """A line that is shown only if an event carries it out, since operators differ."""
    return CodeLine(depth, text, key, [key])


def inserting(depth: int, *needs: str) -> list[CodeLine]:
    """The two outcomes of an insert in a multiset."""
    return [
        CodeLine(depth, "genotype found: add to its copies", "same row", ["multiset", *needs]),
        CodeLine(depth, "not found: start a new row", "new row", ["multiset", *needs]),
    ]


def fitting(lines: Sequence[CodeLine], phase: Phase) -> list[CodeLine]:
    """The lines that apply to a phase, with its operator's name and parameters filled in."""
    setup, role = phase.scene.setup, str(phase.stage)
    values = dict(setup[role]) if role in setup.components else {}
    values |= {"operator": values.get("name", role), "size": setup["population.size"]}
    keys = {key for event in phase.events for key in event.lines}
    circumstances = {
        "multiset": phase.scene.merging,
        "repairs": phase.scene.problem.repairs,
        "rejects": phase.scene.problem.rejecting,
        "reseeds": values.get("reseed"),
        "no duel": "duel" not in keys,
        "an operator": values["operator"] != "none",
        "a factor": values.get("factor"),
        "no factor": not values.get("factor"),
    } | dict.fromkeys(keys, True)
    return [
        line._replace(text=line.text.format_map(values))
        for line in lines
        if all(map(circumstances.get, line.needs))
    ]
