"""The steps of the crossover that moves each parent towards the best row."""

from collections.abc import Iterator

from engine.core.details import Detail
from engine.core.draws import Draw
from engine.operators.toward_best import ROWS_SEARCHED
from engine.playback.figures import Figure
from engine.playback.steps.pictures import short
from engine.playback.steps.reals import gene_tosses, writer_for
from engine.playback.steps.work import Step, Work, explains
from engine.playback.tables import Place


@explains(Detail.HEADING)
def _heading(
    work: Work, side: int, best: int, head: int, tail: int, factor: float, rate: float
) -> Iterator[Step]:
    rows = [work.tables.get(Place.PARENTS, row) for row in (best, head, tail)]
    leader, first, second = (each.label for each in rows)
    work.kept["heading"] = factor, *(work.encoding.unpack(each.genes) for each in rows)
    work.kept["difference"] = None  # so that the coins after the last gene are shown
    work.take(Draw.ROW)
    [share], positions = work.take(Draw.FRACTION), work.take(Draw.POSITION)
    whole, label = work.take(Draw.COIN)[-1], work.labels[side]
    among = f"{ROWS_SEARCHED} rows from a random place on"
    among = among if len(work.scene.parents) > ROWS_SEARCHED else "the population"
    genes = "every gene moves"
    if positions:
        genes = f"gene {positions[0].whole} moves, and each other one with chance {short(rate)}"

    def figure() -> Figure:
        strips = [*map(work.scene.strip, (work.sources[side], *rows))]
        return work.figure(("parent", strips[:1]), ("best", strips[1:2]), ("drawn", strips[2:]))

    yield work.step(
        f"{label} heads for {leader}",
        f"{label} moves towards {leader}, the best of {among}, and by the difference of two drawn "
        f"rows, {first} − {second}. The random number {short(share.value)} gives both steps the "
        f"factor {short(factor)}. {whole.toss} {genes}.",
        figure,
    )


@explains(Detail.PULL)
def _pull(work: Work, side: int, gene: int, aim: float, value: float) -> Iterator[Step]:
    (factor, *rows), before, tosses = work.kept["heading"], work.children, gene_tosses(work)
    old, (best, head, tail) = float(before[side][gene]), (float(each[gene]) for each in rows)
    n = writer_for(old, best, head, tail, aim)
    text = (
        f"{tosses}Gene {gene} of {work.labels[side]} goes to {n(old)} + {short(factor)} × "
        f"({n(best)} − {n(old)} + {n(head)} − {n(tail)}) = {n(aim).strip('()')}."
    )
    if value != aim:
        text += f" That is past a bound, so it goes halfway to the bound, to {short(value, 6)}."
    work.write(side, gene, value)
    after = work.children
    yield work.step(
        f"Gene {gene} of {work.labels[side]}: {short(value)}",
        text,
        lambda: work.figure(*work.before_and_after(before, after)),
    )
