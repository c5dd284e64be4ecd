"""The operations of a multiset, as the sandbox and the rescaling stage do them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Annotated

from engine.core.details import Detail
from engine.core.parameters import Param
from engine.core.trace import Stage
from engine.encodings.bits import Bits
from engine.playback.figures import Fate, Figure, Ruler
from engine.playback.steps.work import Step
from engine.playback.tables import Place, entries_of, index_ranges
from engine.teaching.exercises.answers import Multiset, real, whole
from engine.teaching.exercises.case import Case, Value, kind, need
from engine.teaching.exercises.sample import Sample, across, label
from engine.teaching.sandbox import steps as sandbox
from engine.teaching.sandbox.state import SandboxState

_LEAST_BITS = 3
"""In an answer, a shorter genotype could be taken for a number of copies."""


def _opened(sample: Sample) -> SandboxState:
    need(sample.scene.merging, "this kind needs a multiset population")
    need(len(sample.parents) > 1, "there is only one row")
    need(sample.state.population.copies.max() > 1, "no row has more than one copy")
    return SandboxState.of(sample.simulation.snapshot())


def _figure(sample: Sample, step: sandbox.Step) -> Figure:
    rows = entries_of(Place.PARENTS, step.state.rows)
    strips = [
        sample.scene.strip(row, span, verdict=Fate.WINS if row.row in step.rows else Fate.NONE)
        for row, span in zip(rows, index_ranges(rows), strict=True)
    ]
    ruler = Ruler(Place.PARENTS, step.state.copies, [] if step.index is None else [step.index])
    return sample.scene.figure(("", strips), ruler=ruler)


def _working(sample: Sample, operations: Sequence[sandbox.Operation]) -> Iterator[Step]:
    for operation in operations:
        for step in operation.steps:
            yield Step(operation.title, step.sentence, partial(_figure, sample, step))


@kind
def index(sample: Sample) -> Case:
    """The row that holds an index."""
    state, rows = _opened(sample), sample.parents
    wanted = sample.pick(range(state.individuals))
    row = state.search(wanted)
    need(0 < row != wanted, "the index is in the first row, or is its row's number")
    need(rows[row].copies > 1, "the row has only one copy")
    first = int(state.first_indexes[row])
    values: dict[str, Value] = {
        "parents": sample.table(rows, without="fitness violation"),
        "index": str(wanted),
        "row": label(rows[row], rows),
        "genotype": sample.genotype(rows[row].genes),
        "range": whole(first, first + rows[row].copies - 1),
        "census": whole(state.support, state.individuals),
    }

    def working() -> Iterator[Step]:
        *earlier, found = _working(sample, [sandbox.search(state, wanted)])
        if sample.asked != "range":
            yield from (*earlier, found)
        else:
            yield replace(found, title="Count the copies", text=found.text.partition(" So ")[0])

    return Case(values, working)


@kind
def edits(
    sample: Sample,
    inserts: Annotated[int, Param("Individuals that are inserted.", 0, 8)] = 2,
    removes: Annotated[int, Param("Individuals that are then removed.", 0, 8)] = 2,
) -> Case:
    """Inserts and then removes, each of which changes the indexes for the next."""
    is_bits = isinstance(sample.encoding, Bits) and sample.encoding.length >= _LEAST_BITS
    need(is_bits, f"this kind needs genotypes of {_LEAST_BITS} bits or more")
    state = before = _opened(sample)
    operations, orders = [], []
    for turn in range(inserts):
        genotype = before.genotype(sample.pick(range(before.support)))
        if turn % 2:  # Every second one is random, and so is likely to need a new row.
            genotype = "".join(sample.pick("01") for _ in genotype)
        operations.append(sandbox.insert(state, genotype))
        orders.append(f"insert {genotype}")
        state = operations[-1].result
    need(inserts < 2 or state.support > before.support, "no insert makes a new row")
    need(state.individuals > removes, "the removes would leave nothing")
    for _ in range(removes):
        place = sample.pick(range(state.individuals))
        operations.append(sandbox.remove(state, place))
        orders.append(f"remove index {place}")
        state = operations[-1].result
    old, new = ({s.genotype(r): int(n) for r, n in enumerate(s.copies)} for s in (before, state))
    need(old != new, "the multiset ends as it began")
    need(max(new.values()) < 100, "a row has 100 copies or more")
    values: dict[str, Value] = {
        "parents": sample.table(sample.parents, without="fitness violation"),
        "operations": ", then ".join(orders),
        "multiset": Multiset(new),
        "census": whole(state.support, state.individuals),
    }
    return Case(values, lambda: _working(sample, operations))


@kind
def rescaling(sample: Sample) -> Case:
    """The copies of each row before and after rescaling."""
    phase = sample.phase(Stage.RESCALING)
    before, after = phase.at_start[Place.SURVIVORS], phase.at_end[Place.SURVIVORS]
    cut = sum(old.copies != new.copies for old, new in zip(before, after, strict=True))
    need(cut > 1, "fewer than two rows lose copies")
    factors = sample.details(phase, Detail.DIVIDE)
    need(len(factors), "the copies are not divided by a factor")
    is_exact = factors[0, 0] == round(factors[0, 0], 2)
    near = any(abs(q - round(q)) < 0.03 for q in (row.copies / factors[0, 0] for row in before))
    need(is_exact or not near, "rounding the factor could change the copies")
    values: dict[str, Value] = {
        "rows": across(sample.table(before, without="genotype fitness violation")),
        "factor": real(factors[0, 0]),
        "copies": whole(*(row.copies for row in after)),
        "individuals": whole(sum(row.copies for row in after)),
    }
    return Case(values, lambda: [step for e in phase.events for step in sample.playback.steps(e)])
