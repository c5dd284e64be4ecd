"""A played generation as plain data and as lines of text."""

from collections.abc import Iterator, Sequence
from typing import Any

from engine.playback.boundaries import StageEnd, StageStart
from engine.playback.event import Event
from engine.playback.figures import NumberTable
from engine.playback.player import Playback
from engine.playback.steps.explaining import MAX_STEPS
from engine.playback.steps.work import Step
from engine.playback.tables import Entry
from engine.simulation.snapshot import finite

_STEPS_IN_ALL, _LEAST_STEPS = 200_000, 10


def with_steps(
    playback: Playback, events: Sequence[Event], most: int = MAX_STEPS
) -> Iterator[tuple[Event, list[Step]]]:
    """Each event with its inner steps, less any that only repeats it. This moves the cursor.

    The more events there are, the sooner one last step stands for the rest of each.
    """
    most = min(most, max(_LEAST_STEPS, _STEPS_IN_ALL // max(1, len(events))))
    for event in events:
        playback.seek(event.index)
        steps = playback.inner_steps.of(event, most)
        yield event, steps[:-1] if steps and steps[-1].text == event.text else steps


def _step_data(step: Step) -> dict[str, Any]:
    draws = [
        {"kind": each.kind.name.lower(), "value": each.value, "chosen": each.chosen}
        for each in step.draws
    ]
    changes = [
        {"child": side, "positions": positions.tolist(), "genes": genes.tolist()}
        for side, positions, genes in step.changes
    ]
    return {"text": step.text, "draws": draws, "changes": changes}


def as_data(playback: Playback, events: Sequence[Event]) -> dict[str, Any]:
    scene = playback.scene

    def row(entry: Entry) -> dict[str, Any]:
        found: dict[str, Any] = {"fitness": finite(scene.problem.sign * entry.score)}
        if scene.objective_names:
            objectives = [*map(finite, scene.objectives_of([entry])[0])]
            found = {"fitness": None, "objectives": objectives, "front": scene.front_of(entry)}
        return {
            "label": entry.label,
            "copies": entry.copies,
            "genotype": scene.encoding.plain(entry.genes),
            **found,
            **({"violation": finite(entry.violation)} if scene.problem.is_constrained else {}),
        }

    return {
        "generation": playback.generation,
        **({"island": scene.island} if scene.island else {}),
        "seed": scene.setup.seed,
        "notes": [*playback.recording.passed_over.values()],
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
                **({"steps": [*map(_step_data, steps)]} if steps else {}),
            }
            for event, steps in with_steps(playback, events)
        ],
    }


def _table_lines(table: NumberTable) -> Iterator[str]:
    lines = table.headings, *table.rows, *table.totals
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        yield " " * 16 + "  ".join(map(str.rjust, line, widths))


def as_lines(playback: Playback, events: Sequence[Event]) -> Iterator[str]:
    scene, phase = playback.scene, None

    def table(generation: int, entries: list[Entry]) -> Iterator[str]:
        where = f", ISLAND {scene.island}" * bool(scene.island)
        yield f"GENERATION {generation:,}{where} (seed {scene.setup.seed})"
        yield f"{'row':>7}  {'copies':>6}  {scene.fitness_noun:>12}  genotype"
        for entry in entries:
            genotype = scene.encoding.text(entry.genes)
            yield f"{entry.label:>7}  {entry.copies:>6}  {scene.fitness(entry):>12}  {genotype}"

    yield from table(playback.generation - 1, scene.parents)
    for event, steps in with_steps(playback, events):
        if event.phase is not phase:
            phase = event.phase
            yield ""
            yield phase.title.upper()
        yield f"{event.index:>7}  {event.text}" + " (by choice)" * playback.has_choice(event)
        for number, step in enumerate(steps, 1):
            yield f"{number:>12}. {step.text}"
            # A stage's tables hold the numbers that its events work from.
            if isinstance(event, StageStart | StageEnd) and (numbers := step.figure.table):
                yield from _table_lines(numbers)
    yield ""
    yield from table(playback.generation, playback.survivors)
