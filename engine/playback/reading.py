"""Groups a recording's notes into events.

A note either changes a table or gives the reason for the changes that follow it. A reason and its
changes make one event. A change with no reason, as from a plug-in, is an event of its own.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable

from engine.compiler.structs import Ints
from engine.core.trace import Note, Stage, Table
from engine.playback.boundaries import Opening, StageEnd, StageStart
from engine.playback.event import Event, Phase
from engine.playback.events.breeding import Bred, ChangeOfMethod, Learning, Sampled
from engine.playback.events.crossover import Copying, Mating
from engine.playback.events.evaluation import Evaluation, Gathering, Saving
from engine.playback.events.extinction import Archiving, Extinction, Killing, Newcomer, Reseeding
from engine.playback.events.fronts import FrontArchiving, Outranking, Peeling
from engine.playback.events.linkage import MIXINGS, HandOver
from engine.playback.events.migration import Emigration, Immigration
from engine.playback.events.mutation import Improvement, Mutation, Rejection, Repair
from engine.playback.events.replacement import Absorption, Duel, Elimination, Keeping
from engine.playback.events.rows import Arrival, Dropping, Recount
from engine.playback.events.selection import Choice, Tournament
from engine.playback.notes import INSERTS, Notes
from engine.playback.scene import Scene
from engine.playback.stages import presentation_of, stages_of
from engine.playback.tables import Entry, Place, Tables, by_genotype
from engine.simulation.simulation import Recording
from engine.support.wording import count

_COPIES, _REWRITE, _DROP = (Note.COPIES,), (Note.REWRITE,), (Note.DROP,)


class Reader:
    """Reads all the events. Afterwards, `tables` are as the last event leaves them."""

    def __init__(self, recording: Recording, scene: Scene, tables: Tables) -> None:
        self._scene, self._tables, self._notes = scene, tables, Notes(recording, tables)
        self._rounds: Counter[Stage] = Counter()
        self._unmated: defaultdict[int, deque[Entry]] = defaultdict(deque)
        self._newborn = 0
        self._recalled: set[int] = set()
        self._searched: set[bytes] = set()
        self._offspring: dict[bytes, Entry] = {}
        self._peelings: dict[int, Peeling] = {}  # by the row that each has ranked
        if scene.problem.objectives:
            scene.learn_objectives(recording)
        self.events: list[Event] = []
        self.phases: list[Phase] = []
        self._begin(Stage.PARENTS)
        while self._notes:
            event = _READERS.get(self._notes.next.note, Reader._skip)(self)
            if event:
                self._add(event)
        whole = {Stage.EVALUATION, Stage.REPLACEMENT} <= set(self._rounds)
        if whole:
            self._unfired_extinction()
        self._end(whole)
        self._scene.is_mated = Stage.BREEDING not in self._rounds

    def _unfired_extinction(self) -> None:
        """A trigger that does not fire leaves no note, but its stage is still shown."""
        if Stage.EXTINCTION in set(stages_of(self._scene.setup)) - set(self._rounds):
            self._end()
            self._begin(Stage.EXTINCTION)

    def _add(self, event: Event) -> None:
        event.index, event.changes = len(self.events), self._tables.played
        event.notes_read = self._notes.read
        self.events.append(event)
        self._phase.events.append(event)
        self._notes.event = len(self.events)

    def _stage_tables(self) -> dict[Place, list[Entry]]:
        panels = presentation_of(self._phase).panels
        return {panel.place: self._tables[panel.place] for panel in panels}

    def _begin(self, stage: Stage) -> None:
        self._rounds[stage] += 1
        if stage in (Stage.BREEDING, Stage.SELECTION):
            self._tables.clear(Place.POOL)
            self._unmated.clear()
            self._newborn = self._tables.size(Place.CHILDREN)
        elif stage > Stage.REPLACEMENT:
            self._notes.promote()
        self._phase = Phase(self._scene, stage, self._rounds[stage], self._newborn)
        self._phase.at_start = self._stage_tables()
        self.phases.append(self._phase)
        self._add((Opening if stage == Stage.PARENTS else StageStart)(self._phase))

    def _end(self, is_last: bool = False) -> None:
        self._phase.at_end = self._stage_tables()
        if self._phase.stage != Stage.PARENTS:
            self._add(StageEnd(self._phase, is_last))

    def _skip(self) -> None:
        self._notes.take()

    def _stage(self) -> None:
        if self._notes.comes((Note.STAGE,), Stage.MIGRATION):
            self._unfired_extinction()
        self._end()
        self._begin(Stage(self._notes.take()[0]))

    def _promote(self) -> None:
        self._notes.take()
        self._notes.places[Table.POPULATION] = Place.SURVIVORS

    def _charge(self) -> None:
        start, evaluations = self._phase.events[0], self._notes.take()[0]
        if isinstance(start, StageStart):
            start.evaluations += evaluations

    def _clear(self) -> None:
        self._tables.clear(self._notes.places[self._notes.take()[0]])

    def _subject(self, table: int) -> Entry:
        """Take the next note, whose only number is a row of that table, and return the row."""
        return self._notes.entry(table, self._notes.take()[0])

    def _choice(self) -> Event | None:
        notes, indexes, entrants = self._notes, [], []
        while notes.next.note == Note.ENTRANT:
            index, row, _, _ = notes.take()
            indexes.append(index)
            entrants.append(notes.entry(Table.POPULATION, row))
        if notes.next.note != Note.CHOOSE:
            return None
        winner = self._subject(Table.POPULATION)
        place = self._tables.size(Place.POOL)
        chosen = Entry(
            Place.POOL,
            place,
            winner.genes,
            1,
            winner.score,
            notes.event,
            (winner,),
            winner.violation,
        )
        self._unmated[winner.row].append(self._tables.put(chosen))
        if not entrants:
            return Choice(self._phase, winner, chosen)
        return Tournament(self._phase, winner, chosen, indexes, entrants)

    def _mate(self, row: int) -> Entry:
        """The next place in the pool that holds a parent. Its last place may mate again."""
        places = self._unmated[row]
        if not places:
            return self._notes.entry(Table.POPULATION, row)
        return places.popleft() if len(places) > 1 else places[0]

    def _mating(self) -> Event:
        notes = self._notes
        mother_row, father_row, crossed, number = notes.take()
        mother = self._mate(mother_row)
        first, cuts, discarded = self._tables.size(Place.CHILDREN), [], []
        if mother_row == father_row and not crossed and notes.inserts_ahead() == 1:
            return Copying(self._phase, mother, notes.write(mother))
        parents = mother, self._mate(father_row)
        for parent in parents[: notes.inserts_ahead()]:
            notes.write(*(parents if crossed else (parent,)))
        evaluations = 0
        while True:
            if notes.next.note == Note.CUT:
                cuts.append(notes.take()[0])
            elif notes.next.note == Note.CHARGE:
                evaluations = notes.take()[0]
            elif notes.comes(_REWRITE, Table.BROOD):
                notes.write()
            elif notes.comes(_COPIES, Table.BROOD):
                notes.use_up()
            elif notes.comes(_DROP, Table.BROOD):
                discarded.append(notes.drop())
            else:
                break
        born = range(first, self._tables.size(Place.CHILDREN))
        children = [notes.entry(Table.BROOD, row) for row in born]
        return Mating(
            self._phase, parents, children, bool(crossed), sorted(cuts), number, discarded,
            evaluations=evaluations,
        )  # fmt: skip

    def _birth(self) -> Event:
        notes = self._notes
        parents = [notes.entry(Table.POPULATION, row) for row in notes.take()[:2] if row >= 0]
        child = notes.write(*parents)
        if not parents:
            return Sampled(self._phase, child)
        return Bred(self._phase, parents[0], child, mates=parents[1:])

    def _learning(self) -> Event:
        return (ChangeOfMethod if self._notes.take()[0] else Learning)(self._phase)

    def _mixing(self) -> Event:
        task, *numbers = self._notes.take()
        if task in MIXINGS:
            return MIXINGS[task](self._phase, *numbers)
        self._notes.take()  # The birth that follows has no parents.
        child = self._notes.write()
        if child.is_evaluated:
            self._searched.add(child.genes.tobytes())
        return HandOver(self._phase, child, numbers[0])

    def _rewriting(self) -> Event | None:
        notes = self._notes
        clone = notes.take()[1] if notes.next.note == Note.MUTATE else 0
        if notes.next.note != Note.REWRITE:
            return None
        after = notes.write()
        kind = Repair if self._phase.stage == Stage.REPAIR else Mutation
        return kind(self._phase, after.sources[0], after, clone)

    def _improvement(self) -> Event:
        evaluations, after = self._notes.take()[1], self._notes.write()
        if evaluations:
            self._searched.add(after.genes.tobytes())
        return Improvement(self._phase, after.sources[0], after, evaluations=evaluations)

    def _victim(self, table: int, row: int) -> Entry:
        """A row as it was before it lost its copies."""
        victim = self._notes.entry(table, row)
        if self._notes.comes(_COPIES, table, row):
            self._notes.use_up()
        return victim

    def _rejection(self) -> Event:
        return Rejection(self._phase, self._victim(Table.BROOD, self._notes.take()[0]))

    def _stand_in(self) -> Event:
        parent = self._mate(self._notes.take()[0])
        return Copying(self._phase, parent, self._notes.write(parent))

    def _gathering(self) -> Event:
        child = self._subject(Table.BROOD)
        return Gathering(self._phase, child, self._notes.insert(child))

    def _evaluation(self) -> Event:
        number = self._notes.next.copies  # In this note, it counts the evaluations so far.
        return Evaluation(self._phase, self._notes.write(), number)

    def _recall(self) -> Event:
        entry = self._notes.write()
        self._recalled.add(entry.row)
        return Saving(self._phase, entry, recalled=True)

    def _saving(self) -> Event | None:
        """Only the offspring can save an evaluation, and recalled rows have their event already."""
        table, row, _, _ = self._notes.take()
        if self._notes.places.get(table) != self._scene.offspring or row in self._recalled:
            return None
        entry = self._notes.entry(table, row)
        return Saving(self._phase, entry, False, entry.genes.tobytes() in self._searched)

    def _keeping(self) -> Keeping | None:
        notes = self._notes
        table, row, copies, _ = notes.take()
        if not notes.comes(INSERTS, Table.SURVIVORS):
            return None
        source = notes.entry(table, row)
        insert = notes.insert(source)
        left = notes.use_up() if notes.comes(_COPIES, table, row) else None
        return Keeping(self._phase, source, copies, insert, left)

    def _duel(self) -> Event:
        notes = self._notes
        parent_row, child_row, child_wins, _ = notes.take()
        children = Table.OFFSPRING if self._scene.merging else Table.BROOD
        parent, child = notes.entry(Table.POPULATION, parent_row), notes.entry(children, child_row)
        winner = (children, child_row) if child_wins else (Table.POPULATION, parent_row)
        keeping = self._keeping() if notes.is_taken_from(*winner) else None
        replaced_row = None
        while child_wins and notes.comes(_REWRITE + _COPIES, Table.POPULATION, parent_row):
            replaced_row = notes.overwrite(child)
        return Duel(self._phase, parent, child, bool(child_wins), keeping, replaced_row)

    def _absorption(self) -> Event:
        notes = self._notes
        table, *rows, _ = notes.take()
        taker, giver = (notes.entry(table, row) for row in rows)
        while notes.comes((Note.COPIES, Note.MERGE), table) and notes.next.row in rows:
            if notes.next.row == taker.row:
                notes.write(giver)
            else:
                notes.use_up()
        return Absorption(self._phase, taker, giver, notes.entry(table, taker.row))

    def _elimination(self) -> Event:
        table, row, opponents, _ = self._notes.take()
        if row in self._peelings:
            return Outranking(self._phase, self._victim(table, row), "", self._peelings[row])
        cause = f"It lost to {count(opponents, 'rival')}."
        return Elimination(self._phase, self._victim(table, row), cause)

    def _peeling(self) -> Event:
        table, rank, is_rest, _ = self._notes.take()
        earlier = self._peelings if rank > 1 else {}
        everyone, rows = self._tables[self._notes.places[table]], []
        while self._notes.next.note == Note.RANK:
            rows.append(self._notes.rescore())
        event = Peeling(self._phase, rank, rows, everyone, frozenset(earlier), bool(is_rest))
        self._peelings = earlier | {entry.row: event for entry in rows}
        return event

    def _front_archiving(self) -> Event:
        notes, joined, left = self._notes, [], []
        offered = by_genotype(self._tables[notes.places[notes.take()[0]]])
        while notes.comes((Note.APPEND, Note.COPIES, Note.DROP), Table.ARCHIVE):
            if notes.next.note == Note.APPEND:
                joined.append(notes.write(offered[notes.genes().tobytes()]))
            elif notes.next.note == Note.DROP:
                left.append(notes.drop())
            else:
                notes.use_up()
        return FrontArchiving(self._phase, joined, left, self._tables[Place.ARCHIVE])

    def _recount(self) -> Event | None:
        """A single copy that stays single is left to the stage's summary."""
        if self._notes.next.copies == self._notes.next.new_copies == 1:
            self._notes.take()
            return None
        after = self._notes.write()
        return Recount(self._phase, after.sources[0], after)

    def _dropping(self) -> Event:
        table, gone = self._notes.next.table, list[Entry]()
        while self._notes.comes(_DROP, table):
            entry = self._notes.drop()
            # The row gets the number that it had before any of these rows were dropped.
            moved = len(gone) if gone and entry.row + len(gone) > gone[-1].row else 0
            gone.append(entry.at(entry.row + moved))
        return Dropping(self._phase, gone)

    def _extinction(self) -> Event:
        victims, archived, _, _ = self._notes.take()
        return Extinction(self._phase, victims, archived, self._tables.size(Place.SURVIVORS))

    def _archiving(self) -> Event:
        notes, archived = self._notes, None
        source = self._subject(Table.POPULATION)
        while notes.comes((*INSERTS, Note.REWRITE, Note.COPIES), Table.ARCHIVE):
            archived = notes.write(source)
        return Archiving(self._phase, source, archived)

    def _killing(self) -> Event:
        victim = self._victim(Table.POPULATION, self._notes.take()[0])
        return Killing(self._phase, victim, "Victims are drawn at random, whatever their fitness.")

    def _reseeding(self) -> Event:
        source = self._subject(Table.ARCHIVE)
        return Reseeding(self._phase, source, self._notes.insert(source))

    def _newcomer(self) -> Event:
        self._notes.take()
        return Newcomer(self._phase, None, self._notes.insert())

    def _emigration(self) -> Event:
        row, destination, _, _ = self._notes.take()
        return Emigration(self._phase, self._notes.entry(Table.POPULATION, row), destination)

    def _immigration(self) -> Event:
        notes = self._notes
        migrant, source, row, settles = notes.immigrant()
        if row < 0:
            return Immigration(self._phase, migrant, source, insert=notes.insert(migrant))
        worst, settled = notes.entry(Table.POPULATION, row), None
        if settles:
            notes.write()
            settled = notes.overwrite(migrant)
        return Immigration(self._phase, migrant, source, worst, settled)

    def _arrival(self) -> Event:
        notes = self._notes
        parent = self._scene.parent_like(notes.genes())
        if parent and notes.next.table == Table.BROOD:
            parent = self._mate(parent.row)
            return Copying(self._phase, parent, notes.write(parent))
        child = self._offspring_like(notes.genes()) if notes.next.table != Table.OFFSPRING else None
        source = child or parent
        return Arrival(self._phase, source, notes.insert(*filter(None, [source])))

    def _offspring_like(self, genes: Ints) -> Entry | None:
        if not self._offspring:
            self._offspring = by_genotype(self._tables[self._scene.offspring])
        return self._offspring.get(genes.tobytes())


_READERS: dict[int, Callable[[Reader], Event | None]] = {
    Note.STAGE: Reader._stage,
    Note.PROMOTE: Reader._promote,
    Note.CLEAR: Reader._clear,
    Note.ENTRANT: Reader._choice,
    Note.CHOOSE: Reader._choice,
    Note.MATE: Reader._mating,
    Note.BIRTH: Reader._birth,
    Note.CHARGE: Reader._charge,
    Note.LEARN: Reader._learning,
    Note.MIX: Reader._mixing,
    Note.MUTATE: Reader._rewriting,
    Note.REWRITE: Reader._rewriting,
    Note.IMPROVE: Reader._improvement,
    Note.REJECT: Reader._rejection,
    Note.STAND_IN: Reader._stand_in,
    Note.GATHER: Reader._gathering,
    Note.EVALUATE: Reader._evaluation,
    Note.RECALL: Reader._recall,
    Note.SAVED: Reader._saving,
    Note.DUEL: Reader._duel,
    Note.KEEP: Reader._keeping,
    Note.ABSORB: Reader._absorption,
    Note.ELIMINATE: Reader._elimination,
    Note.FRONT: Reader._peeling,
    Note.ARCHIVE_FRONT: Reader._front_archiving,
    Note.COPIES: Reader._recount,
    Note.DROP: Reader._dropping,
    Note.EXTINCTION: Reader._extinction,
    Note.ARCHIVE: Reader._archiving,
    Note.KILL: Reader._killing,
    Note.RESEED: Reader._reseeding,
    Note.EMIGRATE: Reader._emigration,
    Note.IMMIGRATE: Reader._immigration,
    Note.NEWCOMER: Reader._newcomer,
    Note.APPEND: Reader._arrival,
    Note.MERGE: Reader._arrival,
}
