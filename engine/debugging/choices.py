"""Deciding a draw of the next generation by hand. Each choice is an edit of the timeline."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from engine.core.details import Detail
from engine.core.draws import Draw
from engine.core.trace import Note
from engine.playback.tracing import check_traceable
from engine.setups.choices import DrawId, Stated
from engine.setups.draw_kinds import NO_GENE, Value, checked, value_text
from engine.setups.setup import Setup
from engine.simulation.simulation import Recording, Simulation
from engine.support.errors import InputError, RunError, within
from engine.support.wording import listing
from engine.timeline.timeline import Timeline

Wish = Value | list[int] | None
"""A value, or None for chance. A list has all the positions that mutate in the draw's child."""
_CHOSE = "chose "
_GATES = (Draw.CROSSING, Draw.MUTATING)


class Subject(NamedTuple):
    """What a draw is about: one place in the pool, one pair or one child, or else a whole stage."""

    stage: int
    round: int
    turn: int
    child: int


class Purpose(NamedTuple):
    """What a draw decides. Unlike its number, this stays when earlier draws come or go."""

    subject: Subject
    kind: Draw
    place: int
    """It counts the subject's draws of that kind from 0."""


Key = Purpose | DrawId


def purposes_in(recording: Recording, kinds: Collection[Draw]) -> dict[DrawId, Purpose]:
    """The recorded draws of these kinds, in order."""
    notes, rows = recording.notes, recording.details.rows
    starts = np.flatnonzero(notes[:, 0] == Note.STAGE)
    stages = notes[starts, 1].tolist()
    rounds = [stages[:phase].count(stage) for phase, stage in enumerate(stages)]
    turns = np.append(0, np.isin(notes[:, 0], (Note.CHOOSE, Note.MATE)).cumsum())
    rows = rows[np.isin(rows[:, 1], [*kinds, Detail.SUBJECT])]
    phases = starts.searchsorted(rows[:, 0]) - 1
    turns = turns[rows[:, 0].astype(int)] - turns[starts[phases]]
    found, places, children = {}, Counter[tuple[Subject, Draw]](), dict[int, int]()
    for row, phase, turn in zip(rows.tolist(), phases.tolist(), turns.tolist(), strict=True):
        if row[1] == Detail.SUBJECT:
            children[phase] = int(row[2])
            continue
        kind = Draw(int(row[1]))
        turn += kind == Draw.CROSSING  # It is drawn before its mating is noted.
        subject = Subject(stages[phase], rounds[phase], turn, children.get(phase, -1))
        found[DrawId(kind, int(row[7]))] = Purpose(subject, kind, places[subject, kind])
        places[subject, kind] += 1
    return found


def choose(timeline: Timeline, draw: DrawId, wish: Wish) -> str:
    """Decide a draw of the generation after the cursor, and go on from there as after any edit.

    The generation's other choices stay with their pair or child. Returns a sentence on any that
    no longer have a draw to decide, and were removed.
    """
    check_traceable(timeline.setup)
    timeline.require_code()
    timeline.refresh()
    generation = timeline.generation + 1
    old = timeline.setup.choices[generation]
    stated, removed = _Trials(timeline, draw).with_wish(wish)
    if stated != old:
        timeline.edit(_CHOSE + _label(draw, wish), _stating(timeline, stated))
    if not removed:
        return ""
    return f"That leaves no use for {listing(removed)}, as chosen before."


def is_choice(edit: str) -> bool:
    """Whether the edit with this description was made by `choose`."""
    return edit.startswith(_CHOSE)


def undo(timeline: Timeline) -> None:
    """Take back the last choice that was made for the generation after the cursor."""
    last = timeline.branch.segment_at(timeline.generation)
    if last.start < timeline.generation or not is_choice(last.edit):
        raise InputError("The last change at this generation is not the choice of a draw.")
    timeline.undo_edit()


def _values_of(draw: DrawId, wish: Wish) -> list[Value]:
    if isinstance(wish, list) and draw.kind == Draw.NEXT_GENE:
        given: Sequence[Wish] = [*sorted(set(wish)), NO_GENE]
    else:
        given = [] if wish is None else [wish]
    with within(draw):
        return [value for each in given if (value := checked(draw.kind, each)) is not None]


def _label(draw: DrawId, wish: Wish) -> str:
    if wish is None:
        return f"to leave {draw} to chance"
    if isinstance(wish, list):
        return f"the genes that mutate: {listing(sorted(wish)) or NO_GENE}"
    return f"{draw}: {value_text(wish)}"


def _stating(timeline: Timeline, stated: Stated) -> Setup:
    """The choices are optional, since under another seed their draws may not happen."""
    choices = timeline.setup.choices.with_generation(timeline.generation + 1, stated)
    return timeline.setup.with_choices(choices.made_optional())


class _Trials:
    """Tries the next generation until every choice has the number of the draw that it is for."""

    def __init__(self, timeline: Timeline, draw: DrawId) -> None:
        self._timeline, self._draw = timeline, draw
        self._old = timeline.setup.choices[timeline.generation + 1]
        self._kinds = {draw.kind, *_GATES, *(each.kind for each in self._old)}

    def with_wish(self, wish: Wish) -> tuple[Stated, list[str]]:
        """The generation's choices with this one among them, and those that had to go."""
        draw, old, values = self._draw, self._old, _values_of(self._draw, wish)
        recording, purposes = self._try(old)
        unused = {each for group in recording.passed_over for each in group}
        if draw not in purposes and recording.details.complete:
            raise InputError(f"Generation {recording.after.generation:,} does not make {draw}.")
        # A draw that the recording does not reach, or that is never made, is known by its number.
        wanted = {purposes.get(each, each): value for each, value in old.items()}
        own = purposes.get(draw, draw)
        wanted.pop(own, None)
        if isinstance(own, Purpose) and draw.kind == Draw.NEXT_GENE:
            own = own._replace(place=0) if isinstance(wish, list | None) else own
            wanted = {key: value for key, value in wanted.items() if not _follows(key, own)}
        new = {_later(own, step): value for step, value in enumerate(values)}
        working = {purposes.get(each, each): each for each in old.keys() - unused}
        working = {key: each for key, each in working.items() if key in wanted and key not in new}

        stated, recording, purposes = self._settled(wanted | new, purposes, own)
        causes = {each: text for group, text in recording.passed_over.items() for each in group}
        numbers = {purposes.get(each, each): each for each in stated}
        for key in new.keys() & numbers.keys():
            if numbers[key] in causes:
                raise InputError(causes[numbers[key]])
        lost = [key for key in working if key not in numbers or numbers[key] in causes]
        gone = {numbers.get(key) for key in lost}
        kept = {each: value for each, value in stated.items() if each not in gone}
        return kept, [f"{working[key]} ({value_text(wanted[key])})" for key in lost]

    def _settled(
        self, wanted: dict[Key, Value], purposes: dict[DrawId, Purpose], own: Key
    ) -> tuple[Stated, Recording, dict[DrawId, Purpose]]:
        """Each trial numbers at least one more draw rightly, as no draw depends on a later one."""
        stated = _numbered(wanted, purposes)
        for _ in range(4 * len(wanted) + 8):
            recording, purposes = self._try(stated)
            # A chosen cut needs its pair to be crossed, whatever chance now says.
            needed = {key.subject for key in wanted if isinstance(key, Purpose)}
            for gate in _shut_gates(recording, purposes):
                if gate.subject in needed and gate != own:
                    wanted.setdefault(gate, True)
            if (renumbered := _numbered(wanted, purposes)) == stated:
                return stated, recording, purposes
            stated = renumbered
        raise RunError("This generation differs each time it is made, so no draw can be chosen.")

    def _try(self, stated: Stated) -> tuple[Recording, dict[DrawId, Purpose]]:
        state = self._timeline.simulation.checkpoint()
        recording = Simulation(_stating(self._timeline, stated), state).trace()
        return recording, purposes_in(recording, self._kinds)


def _numbered(wanted: Mapping[Key, Value], purposes: Mapping[DrawId, Purpose]) -> Stated:
    stated = {key: value for key, value in wanted.items() if isinstance(key, DrawId)}
    return stated | {draw: wanted[each] for draw, each in purposes.items() if each in wanted}


def _later(key: Key, steps: int) -> Key:
    if isinstance(key, DrawId):
        return key._replace(number=key.number + steps)
    return key._replace(place=key.place + steps)


def _follows(key: Key, first: Purpose) -> bool:
    return isinstance(key, Purpose) and key[:2] == first[:2] and key.place >= first.place


def _shut_gates(recording: Recording, purposes: Mapping[DrawId, Purpose]) -> list[Purpose]:
    """The draws that kept a pair from being crossed, or a child from being mutated."""
    rows = recording.details.rows
    shut = rows[np.isin(rows[:, 1], _GATES) & (rows[:, 2] == 0)]
    return [purposes[DrawId(Draw(int(row[1])), int(row[7]))] for row in shut]
