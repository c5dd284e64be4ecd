"""The steps of differential evolution: the rows, the mutant and the crossover, and the memory."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from engine.compiler.structs import Floats
from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.operators.shade import TERMINAL
from engine.playback.figures import Figure, Strip, Tally
from engine.playback.steps.bits import positions_text, take_mask
from engine.playback.steps.pictures import short, table_of, term
from engine.playback.steps.reals import writer_for
from engine.playback.steps.vectors import VectorDrawing
from engine.playback.steps.work import Step, Work, explains
from engine.support.wording import change, count, listing

_DIFFERENCE, _PULL, _TARGET, _BASE = 1, "good", 0, "text"


@explains(Detail.MUTANT)
def _mutant(
    work: Work, base: int, guide: int, head: int, tail: int, f: float, rate: float, dither: float
) -> Iterator[Step]:
    parents, [target] = work.scene.parents, work.sources
    tails, mutant, trial = np.array(work.take_details(Detail.MUTANT_GENE))[:, 1:4].T
    names = [parents[row].label for row in (base, guide, head)]
    names.append(parents[tail].label if tail < len(parents) else f"archived {tail - len(parents)}")
    points = [*(work.encoding.unpack(parents[row].genes) for row in (base, guide, head)), tails]
    drawn = work.take(Draw.ROW)
    numbers = listing(each.whole for each in drawn)
    text = f"Rows other than the target {target.label} are drawn: {numbers}. "
    if tail >= len(parents):
        text += f"The numbers from {len(parents)} on stand for the archive of beaten parents. "
    if len(drawn) == 3:
        text += f"The base is {names[0]}"
    elif base == target.row:
        text += f"The target is its own base, and moves towards {names[1]}"
    else:
        text += f"The base is the best row, {names[0]}"
    text += f". The difference runs from {names[3]} to {names[2]}."

    def drawing(caption: str) -> VectorDrawing:
        canvas = VectorDrawing(work, caption)
        canvas.arrow(points[3], points[2], _DIFFERENCE, dashed=True)
        inks = _BASE, _PULL, _DIFFERENCE, _DIFFERENCE
        for place, name in enumerate(names):
            if name not in names[:place]:
                canvas.mark(points[place], name, inks[place])
        return canvas

    def rows_figure() -> Figure:
        strips = [Strip(n, work.encoding.pack(x)) for n, x in zip(names, points, strict=True)]
        groups = ("base", strips[:1]), ("guide", strips[1:2] * (guide != base))
        canvas = drawing("The difference vector")
        return work.figure(*groups, ("difference", strips[2:]), canvases=[canvas])

    yield work.step(f"The difference {names[2]} − {names[3]}", text, rows_figure)
    yield _mutant_step(work, names, points, mutant, f, dither, drawing)
    yield from _crossover_steps(work, mutant, trial, rate)


def _mutant_step(
    work: Work, names: list[str], points: list[Floats], mutant: Floats, f: float, dither: float,
    drawing: Callable[[str], VectorDrawing],
) -> Step:  # fmt: skip
    (base, guide, head, tail), is_guided = points, names[0] != names[1]
    n, text = writer_for(head[0], tail[0], *(base[0], guide[0]) * is_guided), ""
    for share in work.take(Draw.FRACTION):
        least = short(f - dither * share.value)
        text = f"With dither, F is {least} + {short(share.value)} × {dither:g} = {short(f)}. "
    rule, numbers = f"{names[2]} − {names[3]}", f"{n(head[0])} − {n(tail[0])}"
    if is_guided:
        rule = f"{names[1]} − {names[0]} + {rule}"
        numbers = f"{n(guide[0])} − {n(base[0])} + {numbers}"
    text += (
        f"The mutant is {names[0]} + F × ({rule}). For gene 0 that is {n(base[0])} + "
        f"{short(f, 6)} × ({numbers}) = {n(mutant[0]).strip('()')}."
    )

    def figure() -> Figure:
        def cells(gene: int) -> list[str]:
            pull = short(guide[gene] - base[gene]) * is_guided
            difference = short(head[gene] - tail[gene])
            return [f"{gene}", short(base[gene]), pull, difference, short(mutant[gene])]

        canvas, turn = drawing(f"The difference times F, {short(f)}"), base + f * (guide - base)
        if is_guided:
            canvas.arrow(base, turn, _PULL)
        canvas.arrow(turn, mutant, _DIFFERENCE)
        canvas.mark(mutant, "mutant", "bad", hollow=True)
        table = table_of(("gene", "base", "to guide", "difference", "mutant"), len(base), cells)
        return work.figure(table=table, canvases=[canvas])

    return work.step("Make the mutant", text, figure)


def _crossover_steps(work: Work, mutant: Floats, trial: Floats, rate: float) -> Iterator[Step]:
    [target], [old], [label] = work.sources, work.children, work.labels
    [certain], taken = work.take(Draw.POSITION), take_mask(work)
    text = (
        f"A coin for each gene comes up with the chance CR, {short(rate)}. It does so at "
        f"{positions_text(taken)}. Position {certain.whole} is drawn, and counts in any case. "
        f"{label} takes those genes from the mutant, and any others from {target.label}."
    )
    taken[certain.whole] = True
    crossed = np.where(taken, mutant, old)
    outside = np.flatnonzero(crossed != trial).tolist()

    def figure(is_bounded: bool) -> Figure:
        def cells(gene: int) -> list[str]:
            values = old[gene], mutant[gene], (trial if is_bounded else crossed)[gene]
            return [f"{gene}", *map(short, values)]

        canvas = VectorDrawing(work, "The trial is at a corner of this box")
        (left, right), (bottom, top) = np.array([old, mutant])[:, canvas.genes].T
        corners = [left, right, right, left, left], [bottom, bottom, top, top, bottom]
        canvas.line(*corners, "muted", dashed=True)
        canvas.mark(old, target.label, _TARGET)
        canvas.mark(mutant, "mutant", "bad", hollow=True)
        if is_bounded:
            canvas.arrow(crossed, trial, "bad")
        x, y = (trial if is_bounded else crossed)[canvas.genes]
        canvas.points(x, y, "changed", size=0.7)
        lit = outside if is_bounded else np.flatnonzero(taken).tolist()
        table = table_of(("gene", target.label, "mutant", label), len(old), cells, lit)
        return work.figure(table=table, canvases=[canvas])

    work.become(0, np.where(crossed == trial, trial, old))
    title = f"Cross: {count(int(taken.sum()), 'gene')} from the mutant"
    yield work.step(title, text, lambda: figure(False))
    if outside:
        work.become(0, trial)
        moves = (f"gene {n} to {short(trial[n])} in place of {short(mutant[n])}" for n in outside)
        yield work.step(
            "Bring it within the bounds",
            f"A gene that would pass a bound goes halfway from {target.label}'s value to that "
            f"bound. That takes {listing(moves)}.",
            lambda: figure(True),
        )


# Success-history adaptation.


@explains(Detail.REMEMBERED)
def _remembered(
    work: Work, slot: int, mean_f: float, mean_rate: float, spread: float, f: float, rate: float
) -> Iterator[Step]:
    [drawn], (*refused, share) = work.take(Draw.SLOT), work.take(Draw.FRACTION)
    text = f"Slot {slot} of the memory is drawn, {drawn.range_text}. "
    text += "Its CR has ended at 0, and stays there. " * (mean_rate == TERMINAL)
    for normal in work.take(Draw.NORMAL):
        raw = mean_rate + spread * normal.value
        text += f"With a normal number, CR is {short(mean_rate)} + {spread:g} × "
        limit = "" if 0 <= raw <= 1 else f", kept to {rate:g}"
        text += f"{term(normal.value)} = {short(raw)}{limit}. "
    if refused:
        text += f"F would not be positive with {listing(short(each.value) for each in refused)}. "
    cauchy = math.tan(math.pi * (share.value - 0.5))
    text += (
        f"The random number {short(share.value)} gives the Cauchy number {short(cauchy)}, so F is "
        f"{short(mean_f)} + {spread:g} × {term(cauchy)} = {short(mean_f + spread * cauchy)}"
        f"{', kept to 1' * (f == 1)}."
    )

    def figure() -> Figure:
        canvas, x = Canvas(), np.linspace(0, 1, 201)
        canvas.caption("F has the wider tails, so that a long step is always possible")
        canvas.axes("value", "relative chance")
        curves = (
            ("F", f, _DIFFERENCE, 1 / (1 + ((x - mean_f) / spread) ** 2)),
            ("CR", rate, _TARGET, np.exp(-(((x - max(0, mean_rate)) / spread) ** 2) / 2)),
        )
        for line, (name, value, ink, density) in enumerate(curves):
            canvas.line(x, density, ink, width=2)
            canvas.line([value, value], [0, 1.05 + 0.15 * line], ink, dashed=True)
            canvas.text(value, 1.12 + 0.15 * line, f"{name} {short(value, 3)}", ink, bold=True)
        canvas.limits(-0.08, 1.08, 0, 1.4)
        return work.figure(canvases=[canvas])

    yield work.step(f"F {short(f, 3)} and CR {short(rate, 3)}", text, figure)


@explains(Detail.LEADERS)
def _leaders(work: Work, row: int, leaders: int) -> Iterator[Step]:
    [drawn], scene, guide = work.take(Draw.LEADER), work.scene, work.scene.parents[row]
    yield work.step(
        f"The guide is {guide.label}",
        f"One of the best {leaders:,} rows will guide the target. Place {drawn.whole} among them "
        f"is drawn, which holds {guide.label}, of rank {scene.rank(guide):,}.",
        lambda: work.figure(("guide", [scene.strip(guide)])),
    )


@explains(Detail.HISTORY)
def _history(
    work: Work, slot: int, old_f: float, new_f: float, old_rate: float, new_rate: float,
    is_lehmer: bool,
) -> Iterator[Step]:  # fmt: skip
    noted, scene = np.reshape(work.take_details(Detail.SUCCESS), (-1, 7)), work.scene
    if not len(noted):
        text = "No trial is better than its parent, so the memory stays as it is."
        yield work.step("No success", text, lambda: work.figure(tallies=[Tally("0", "successes")]))
        return
    rows, fs, rates, gains, places = noted[:, :5].T
    labels, weights = [f"{scene.offspring}{row:.0f}" for row in rows], gains / gains.sum()

    def figure() -> Figure:
        def cells(n: int) -> list[str]:
            place = f"{places[n]:.0f}" * bool(places[n] >= 0)
            return [labels[n], short(fs[n]), short(rates[n]), short(weights[n]), place]

        canvas = Canvas()
        canvas.caption("Successes, and the slot's move")
        canvas.axes("F", "CR")
        for each in np.argsort(-weights)[:100].tolist():
            canvas.points(fs[each], rates[each], _PULL, size=0.3 + math.sqrt(weights[each]))
        moved = [old_f, new_f], [max(0, old_rate), max(0, new_rate)]
        canvas.line(*moved, _DIFFERENCE, width=2.5, arrow=True)
        canvas.limits(-0.04, 1.04, -0.04, 1.04)
        table = table_of(("trial", "F", "CR", "weight", "archived at"), len(rows), cells)
        return work.figure(table=table, canvases=[canvas])

    text = f"These trials are better than their parents: {listing(labels)}."
    text += " Those parents go to the archive." * bool(places[0] >= 0)
    if drawn := work.take(Draw.SLOT):
        text += f" It is full, so they take random places: {listing(each.whole for each in drawn)}."
    yield work.step(count(len(rows), "success", "successes"), text, figure)
    old_cr, new_cr = ("0 for good" if r == TERMINAL else short(r) for r in (old_rate, new_rate))
    yield work.step(
        f"Fill slot {slot}",
        f"It is slot {slot}'s turn. Each success has a weight w in proportion to its gain, and the "
        "slot takes the mean Σ w x² ÷ Σ w x, which leans towards the larger values. "
        + "For CR it takes the plain mean Σ w x. " * (not is_lehmer)
        + f"F goes from {short(old_f)} to {short(new_f)}, and CR from {old_cr} to {new_cr}.",
        figure,
    )


@explains(Detail.SHRINKING)
def _shrinking(
    work: Work, trials: int, horizon: int, first: int, last: int, size: int
) -> Iterator[Step]:
    def figure() -> Figure:
        canvas = Canvas()
        canvas.axes("trials", "rows")
        canvas.line([0, horizon, max(trials, horizon)], [first, last, last], _TARGET, width=2)
        canvas.points(trials, size, "changed", size=0.9)
        return work.figure(canvases=[canvas])

    yield work.step(
        f"Rows: {change(len(work.scene.parents), size)}",
        f"The population shrinks steadily from {first:,} rows to {last} over {horizon:,} trials. "
        f"With this generation there have been {trials:,}, so only the best {size:,} will survive.",
        figure,
    )
