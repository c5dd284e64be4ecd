"""The steps of rescaling."""

import math
from collections.abc import Iterator

from engine.core.details import Detail
from engine.core.trace import Stage
from engine.playback.boundaries import StageStart
from engine.playback.events.rows import Recount
from engine.playback.figures import Figure
from engine.playback.steps.pictures import bars, gauge, short, table_of
from engine.playback.steps.work import Step, Work, explains
from engine.playback.tables import Place


def _divided(copies: int, factor: float) -> int:
    return math.ceil(round(copies / factor, 9))


def _division_figure(work: Work, factor: float, lit: list[int]) -> Figure:
    rows = work.phase.at_start[Place.SURVIVORS]

    def cells(row: int) -> list[str]:
        copies = rows[row].copies
        return [rows[row].label, str(copies), short(copies / factor), str(_divided(copies, factor))]

    table = table_of(["row", "copies", f"÷ {short(factor)}", "rounded up"], len(rows), cells, lit)
    copies = [entry.copies for entry in rows]
    canvas = bars(copies, lambda row: rows[row].label, ("row", "copies"), lambda _: 0, lit, 0)
    canvas.points(range(len(rows)), [_divided(each, factor) for each in copies], "text")
    canvas.caption("Bars are the copies before, and dots those after")
    return work.figure(table=table, canvases=[canvas])


@explains((StageStart, Stage.RESCALING))
def _factor(work: Work, _event: StageStart) -> Iterator[Step]:
    if len(means := work.in_stage(Detail.MEAN_COPIES)):
        individuals, rows, limit, excess = means[0, :4]
        mean = individuals / rows
        names = f"mean: {short(mean)}", f"tolerated: {limit:g}", "left alone", "divided"
        yield work.step(
            f"{short(mean)} copies to a row",
            f"The rows have {individuals:.0f} ÷ {rows:.0f} = {short(mean)} copies each, and "
            f"{limit:g} are tolerated. The factor is {short(mean)} ÷ {limit:g} = {short(excess)}"
            + (", so nothing is divided." if excess <= 1 else "."),
            lambda: work.figure(canvases=[gauge(mean, limit, 1.3 * max(mean, limit), names)]),
        )
    if len(factors := work.in_stage(Detail.DIVIDE)):
        factor = float(factors[0, 0])
        yield work.step(
            f"Divide by {short(factor)}",
            f"Each row's copies are divided by {short(factor)} and rounded up, so no row is lost.",
            lambda: _division_figure(work, factor, []),
        )


@explains((Recount, Stage.RESCALING))
def _division(work: Work, event: Recount) -> Iterator[Step]:
    if len(factors := work.in_stage(Detail.DIVIDE)):
        factor, old = float(factors[0, 0]), event.before.copies
        yield work.step(
            f"{old} ÷ {short(factor)}",
            f"{event.before.label}'s copies are divided by the factor: {old} ÷ {short(factor)} = "
            f"{short(old / factor)}. Rounded up, that is {_divided(old, factor)}.",
            lambda: _division_figure(work, factor, [event.before.row]),
            _divided(old, factor),
        )
