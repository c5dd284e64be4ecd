"""A played generation as plain data and as lines of text."""

from collections.abc import Iterator, Sequence
from typing import Any

from engine.playback.event import Event
from engine.playback.player import Playback
from engine.playback.tables import Entry
from engine.simulation.snapshot import finite


def as_data(playback: Playback, events: Sequence[Event]) -> dict[str, Any]:
    scene = playback.scene

    def row(entry: Entry) -> dict[str, Any]:
        return {
            "label": entry.label,
            "copies": entry.copies,
            "genotype": scene.encoding.plain(entry.genes),
            "fitness": finite(scene.problem.sign * entry.score),
            **({"violation": finite(entry.violation)} if scene.problem.is_constrained else {}),
        }

    return {
        "generation": playback.generation,
        "seed": scene.setup.seed,
        "before": [row(entry) for entry in scene.parents],
        "after": [row(entry) for entry in playback.survivors],
        "events": [
            {
                "index": event.index,
                "stage": event.stage,
                "kind": event.kind,
                "text": event.text,
                "rows": list(dict.fromkeys(entry.label for entry in event.entries)),
                **event.facts(),
            }
            for event in events
        ],
    }


def as_lines(playback: Playback, events: Sequence[Event]) -> Iterator[str]:
    scene, phase = playback.scene, None

    def table(generation: int, entries: list[Entry]) -> Iterator[str]:
        yield f"GENERATION {generation:,} (seed {scene.setup.seed})"
        yield f"{'row':>7}  {'copies':>6}  {'fitness':>12}  genotype"
        for entry in entries:
            genotype = scene.encoding.text(entry.genes)
            yield f"{entry.label:>7}  {entry.copies:>6}  {scene.fitness(entry):>12}  {genotype}"

    yield from table(playback.generation - 1, scene.parents)
    for event in events:
        if event.phase is not phase:
            phase = event.phase
            yield ""
            yield phase.title.upper()
        yield f"{event.index:>7}  {event.text}"
    yield ""
    yield from table(playback.generation, playback.survivors)
