"""The steps of selection: the chances, the draws, and the counts that came of them."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from engine.core.details import Detail
from engine.core.draws import Draw
from engine.core.trace import Stage
from engine.playback.boundaries import StageEnd, StageStart
from engine.playback.events.selection import Choice, Tournament
from engine.playback.figures import Fate, Figure, Ruler
from engine.playback.steps.chance import toss_picture
from engine.playback.steps.drawn import Drawn
from engine.playback.steps.niches import niches_of
from engine.playback.steps.pictures import short, table_of
from engine.playback.steps.ranking import Ranking
from engine.playback.steps.wheel import Wheel
from engine.playback.steps.work import Step, Work, explains
from engine.playback.tables import Entry, Place
from engine.support.wording import count, listing, span

_ENTRANTS_DRAWN = 4


def _choices(work: Work) -> list[Choice]:
    return [event for event in work.phase.events if isinstance(event, Choice)]


def _ranking(work: Work) -> Ranking:
    return Ranking(work, work.scene.parents)


def _weights_text(work: Work, wheel: Wheel) -> str:
    """Where the weights come from, before any sharing or clearing."""
    origins = work.in_stage(Detail.ORIGIN)
    if wheel.is_even or (len(origins) and not (wheel.scores > origins[0, 0]).any()):
        return "No row weighs anything, so every individual gets the same weight."
    if not len(origins):
        return "Each row above the cut-off weighs 1, and rows that tie at it share what is left."
    if np.array_equal(wheel.scores - origins[0, 0], wheel.fitness):
        return "A row's weight is its fitness."
    if any(parent.violation for parent in work.scene.parents):
        return "Weights follow the fitness, less an allowance for breaking a constraint."
    origin = short(work.scene.problem.sign * origins[0, 0], 6)
    side = "above" if work.scene.problem.goal == "max" else "below"
    return f"A row's weight is how far its fitness lies {side} {origin}."


@explains((StageStart, Stage.SELECTION))
def _chances(work: Work, _event: StageStart) -> Iterator[Step]:
    wheel, ranking = work.once_a_stage(Wheel), work.once_a_stage(_ranking)
    places, parents = len(work.once_a_stage(_choices)), work.scene.parents
    for _, kept, *_ in work.in_stage(Detail.CUTOFF).tolist():
        text = (
            f"The {len(parents):,} rows are ranked, and only the best {kept:.0f} may breed. The "
            f"cut-off is at fitness {work.scene.fitness(ranking.at(int(kept) - 1))}."
        )
        yield work.step("The cut-off", text, partial(ranking.figure, (), int(kept)))
    weights_text = _weights_text(work, wheel) if wheel.is_spun else ""
    if niches := niches_of(work):
        if (power := niches.values["power"]) != 1:
            weights_text += f" Its share of the greatest is then raised to the power {power:g}."
        yield from niches.opening(work, weights_text)
        weights_text = f"Each row has the weight that {work.scene.operator('selection')} left it."
    if wheel.is_spun:
        widest, width = int(wheel.shares.argmax()), "weight times copies"
        text = (
            f"{weights_text} Its slot on the wheel is its "
            f"{width if work.scene.merging else 'weight'}, as a share of the total. So "
            f"{parents[widest].label} has {short(wheel.widths[widest], 6)} ÷ "
            f"{short(wheel.total, 6)} = {short(wheel.shares[widest])} of a turn."
        )
        yield work.step(
            "The wheel",
            text,
            lambda: work.figure(table=wheel.slots_table(), canvases=[wheel.drawing()]),
        )
    elif wheel.is_known:
        best, worst = ranking.at(0), ranking.at(-1)
        text = (
            f"This selection spins no wheel, but each row has a chance of filling a place. It is "
            f"{wheel.shares[best.row]:.1%} for the best, {best.label}, and "
            f"{wheel.shares[worst.row]:.1%} for the worst, {worst.label}."
        )
        shares = "share", lambda row: f"{wheel.shares[row]:.1%}"
        yield work.step("Ranks and chances", text, partial(ranking.figure, (), None, shares))
    if wheel.is_known:
        text = (
            f"The pool has {count(places, 'place')}, so a row is expected to be chosen {places:,} "
            "times its share."
        )
        yield work.step(
            "The expected counts", text, lambda: work.figure(table=wheel.counts_table(places))
        )
    if pointers := work.once_a_stage(_Pointers):
        yield from pointers.opening(work, wheel)


@explains((StageEnd, Stage.SELECTION))
def _counts(work: Work, _event: StageEnd) -> Iterator[Step]:
    wheel, choices = work.once_a_stage(Wheel), work.once_a_stage(_choices)
    counts = np.bincount([choice.winner.row for choice in choices], minlength=len(wheel.ends))
    most = int(counts.argmax())
    due = f", where {len(choices) * wheel.shares[most]:.2f} was expected" * wheel.is_known
    text = (
        f"{work.scene.parents[most].label} was chosen {count(counts[most], 'time')}{due}. "
        f"{count(int((counts == 0).sum()), 'row was', 'rows were')} never chosen."
    )
    if wheel.copies.max() > 1:
        text += " The mean and the maximum are for one individual, not for a row with its copies."
    yield work.step(
        "Expected and actual counts",
        text,
        lambda: work.figure(table=wheel.counts_table(len(choices), counts)),
    )


def _landing(
    work: Work, pointer: float, title: str, text: str, others: Sequence[float] = ()
) -> Step:
    wheel = work.once_a_stage(Wheel)
    row = wheel.row_at(pointer)
    parent, digits = work.scene.parents[row], max(4, len(str(len(wheel.ends))) + 2)
    slot = f"{short(wheel.start_of(row), digits)} to {short(wheel.ends[row], digits)}"
    return work.step(
        f"{title}: {parent.label}",
        f"{text} {short(pointer, digits)}. That lies in the slot from {slot}, which belongs to "
        f"{work.scene.name(parent)}.",
        lambda: work.figure(
            table=wheel.slots_table([row]), canvases=[wheel.drawing(others, pointer)]
        ),
        parent,
    )


class _Pointers:
    """The one spin of stochastic universal sampling, and the shuffle of what it chose."""

    def __init__(self, work: Work) -> None:
        self.rows = work.in_stage(Detail.POINTER)[:, 1].astype(int)
        if len(self.rows) < len(work.once_a_stage(_choices)):  # A huge pool is not noted whole.
            self.rows = self.rows[:0]
        if not len(self.rows):
            return
        self.spin = Drawn.of(Draw.SPIN, work.in_stage(Draw.SPIN)[0].tolist())
        self.shuffle = [
            Drawn.of(Draw.SHUFFLE, each) for each in work.in_stage(Draw.SHUFFLE).tolist()
        ]
        self.turns = ((np.arange(len(self.rows)) + self.spin.value) / len(self.rows)).tolist()
        self.by_place = [0] * len(self.rows)
        for pointer, drawn in enumerate(self.shuffle):
            self.by_place[pointer], self.by_place[drawn.whole] = self.by_place[drawn.whole], pointer

    def __bool__(self) -> bool:
        return len(self.rows) > 0

    def opening(self, work: Work, wheel: Wheel) -> Iterator[Step]:
        total, spin = len(self.rows), work.use(self.spin).value
        text = (
            f"The wheel is spun once, and {total:,} pointers stand evenly round it. The random "
            f"number {short(spin)} puts the first at {short(spin)} ÷ {total} = "
            f"{short(spin / total)} of a turn."
        )
        yield work.step(
            "One spin, many pointers",
            text,
            lambda: work.figure(table=wheel.slots_table(), canvases=[wheel.drawing(self.turns)]),
        )
        draws = listing([work.use(each).whole for each in self.shuffle])
        text = (
            "Neighbours on the wheel would always mate, so the pool is shuffled. Pointer k draws "
            f"a place from 0 to k, and whoever was there moves to place k. They draw {draws}."
        )

        def cells(pointer: int) -> list[str]:
            label, drawn = work.scene.parents[self.rows[pointer]].label, self.shuffle[pointer].whole
            place = f"{Place.POOL}{self.by_place.index(pointer)}"
            return [str(pointer), f"{self.turns[pointer]:.3f}", label, str(drawn), place]

        headings = ["pointer", "stands at", "row", "draws", "ends as"]
        yield work.step(
            "The shuffle", text, lambda: work.figure(table=table_of(headings, total, cells))
        )

    def landing(self, work: Work, choice: Choice) -> Step:
        pointer = self.by_place[choice.chosen.row]
        text = (
            f"The shuffle gave {choice.chosen.label} to pointer {pointer}, which stands at "
            f"({pointer} + {short(self.spin.value)}) ÷ {len(self.rows)} ="
        )
        work.waiting_draws = []  # They were made for the whole pool, as the stage began.
        return _landing(work, self.turns[pointer], f"Pointer {pointer}", text, self.turns)


def _first_indexes(work: Work) -> np.ndarray:
    return np.cumsum(work.scene.parent_copies) - work.scene.parent_copies


def _entrant_steps(work: Work, entrants: list[Entry]) -> Iterator[Step]:
    """A step for each waiting draw of an index. It adds the rows to `entrants`."""
    scene, firsts, indexes = work.scene, work.once_a_stage(_first_indexes), list[int]()

    def figure(drawn: int) -> Figure:
        shown = range(max(0, drawn - _ENTRANTS_DRAWN), drawn)
        strips = [scene.strip(entrants[each], f"index {indexes[each]}") for each in shown]
        ruler = Ruler(Place.PARENTS, scene.parent_copies, indexes[:drawn])
        return scene.figure(("drawn", strips), ruler=ruler)

    draws = [each for each in work.waiting_draws if each.kind == Draw.ENTRANT]
    work.waiting_draws = [each for each in work.waiting_draws if each.kind != Draw.ENTRANT]
    for drawn in draws:
        entrant = scene.parents[int(np.searchsorted(firsts, drawn.whole, "right")) - 1]
        entrants.append(entrant)
        indexes.append(work.use(drawn).whole)
        held = f", which holds {span(firsts[entrant.row], entrant.copies)}" * (entrant.copies > 1)
        yield work.step(
            f"Index {drawn.whole}: {entrant.label}",
            f"An index {drawn.range_text} is drawn: {drawn.whole}. It belongs to "
            f"{scene.name(entrant)}{held}. {scene.standing(entrant)}",
            partial(figure, len(entrants)),
            entrant,
        )


@explains(Detail.RANKED)
def _ranked(work: Work) -> Iterator[Step]:
    scene, pair = work.scene, list[Entry]()
    yield from _entrant_steps(work, pair)
    [coin], ranks = work.take(Draw.FITTER), work.once_a_stage(_ranking).ranks
    better, worse = pair if scene.key(pair[0]) > scene.key(pair[1]) else pair[::-1]
    winner = better if coin.value else worse
    standing = (
        f"{better.label} has rank {ranks[better.row]}, and {worse.label} rank {ranks[worse.row]}."
    )
    if ranks[better.row] == ranks[worse.row]:
        standing = f"Both have rank {ranks[better.row]}, so the second counts as the fitter."

    def figure() -> Figure:
        fates = (Fate.WINS, Fate.LOSES) if coin.value else (Fate.LOSES, Fate.WINS)
        strips = [
            scene.strip(each, f"rank {ranks[each.row]}", verdict=fate)
            for each, fate in zip((better, worse), fates, strict=True)
        ]
        return work.figure(("", strips), canvases=[toss_picture(coin, "the fitter", "the other")])

    which = "fitter" if coin.value else "other"
    text = f"{standing} {coin.toss} the {which} is taken: {winner.label}."
    yield work.step(f"{winner.label} is taken", text, figure, winner)


@explains(Choice)
def _choice(work: Work, choice: Choice) -> Iterator[Step]:
    scene, entrants = work.scene, list[Entry]()
    if pointers := work.once_a_stage(_Pointers):
        yield pointers.landing(work, choice)
    if niches := niches_of(work):
        yield niches.of_row(work, choice.winner.row)
    for spin in work.take(Draw.SPIN):
        yield _landing(work, spin.value, "The spin", "The wheel is spun, and stops at")
    for drawn in work.take(Draw.ROW):
        parent = scene.parents[drawn.whole]
        text = f"A row {drawn.range_text} is drawn, whatever its copies: {parent.label}."
        yield work.step(f"Row {drawn.whole}", text, lambda: choice.figure, parent)
    for waiting, *_ in work.take_details(Detail.TURN):
        [drawn], chosen = work.take(Draw.SHUFFLE), choice.winner
        text = (
            f"Of {count(int(waiting), 'row')} still waiting for a turn, the one in place "
            f"{drawn.whole} is drawn: {chosen.label}."
        )
        yield work.step(f"{chosen.label} has its turn", text, lambda: choice.figure, chosen)
    yield from _entrant_steps(work, entrants)
    if isinstance(choice, Tournament) and entrants:
        yield work.conclusion(max(entrants, key=scene.key))
