"""The steps that operators which learn a normal distribution share: ranking, and sampling it."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import ArrayLike

from engine.compiler.structs import Floats
from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.core.ellipse import Ellipse
from engine.core.trace import Stage
from engine.playback.figures import Figure
from engine.playback.steps.pictures import short, table_of
from engine.playback.steps.work import Step, Work, explains
from engine.playback.tables import Entry
from engine.support.wording import count, listing

OLD, NEW, GOOD = "faint", 0, "good"
_MOST_POINTS = 500


def learnt_from(work: Work) -> Sequence[Entry]:
    """The rows that are ranked: the parents, or the children as soon as they are evaluated."""
    if work.phase.stage == Stage.EVALUATION:
        return work.phase.at_end[work.scene.offspring]
    return work.scene.parents


class View:
    """The plane of the two genes whose ellipses an operator has noted."""

    def __init__(self, work: Work, noted: Sequence[float]) -> None:
        self._work, self.genes = work, [int(noted[0]), int(noted[1])]
        self.ellipse = Ellipse(noted[2:4], noted[4:6], noted[6])

    @classmethod
    def latest(cls, work: Work) -> "View":
        return cls(work, work.take_details(Detail.ELLIPSE)[-1])

    def places(self, entries: Sequence[Entry]) -> tuple[Floats, Floats]:
        """The x of each row, then the y of each."""
        rows = [self._work.encoding.unpack(each.genes)[self.genes] for each in entries]
        x, y = np.reshape(rows[:_MOST_POINTS], (-1, 2)).T
        return x, y

    def canvas(self, caption: str, ellipse: bool = True, colour: int | str = NEW) -> Canvas:
        canvas = Canvas()
        canvas.caption(caption)
        canvas.axes(*(f"gene {gene}" for gene in self.genes))
        if ellipse:
            self.ellipse.draw(canvas, colour)
        return canvas

    def with_parents(self, canvas: Canvas) -> Canvas:
        """Add the rows that are ranked, with those that have a positive weight picked out."""
        parents = learnt_from(self._work)
        canvas.points(*self.places(parents[:_MOST_POINTS]), OLD, size=0.45)
        canvas.points(*self.places(self._work.kept.get("best", ())), GOOD, size=0.65)
        return canvas


def arrow(canvas: Canvas, start: ArrayLike, end: ArrayLike, colour: int | str) -> None:
    x, y = np.column_stack((start, end))
    canvas.line(x, y, colour, width=2.5, arrow=True)


@explains(Detail.WEIGHTED)
def _weighted(work: Work, best: int) -> Iterator[Step]:
    noted, scene = work.take_details(Detail.WEIGHT), work.scene
    rows = learnt_from(work)
    ranked = [rows[int(row)] for row, *_ in noted]
    weights = [weight for _, weight, *_ in noted]
    work.kept["best"] = ranked[:best]
    who = "parents" if rows is scene.parents else "children"
    text = f"The {who} are ranked by fitness, and the best {best:,} are chosen: "
    text += f"{listing(each.label for each in ranked[:best])}."
    if weights[0] != weights[best - 1]:
        text += f" Their weights fall from {short(weights[0])} to {short(weights[best - 1])}."
    if min(weights) < 0:
        text += " The worst get negative weights, which affect only the ellipse's shape."
    if far := [each.label for each, (_, _, cut, *_) in zip(ranked, noted, strict=True) if cut]:
        text += f" A row that lies far outside the ellipse counts as nearer: {listing(far)}."
    view = work.kept["old"] = View.latest(work) if Detail.ELLIPSE in work.waiting_details else None

    def figure() -> Figure:
        def cells(rank: int) -> list[str]:
            row = ranked[rank]
            return [f"{rank + 1}", row.label, scene.fitness(row), short(weights[rank])]

        table = table_of(("rank", "row", "fitness", "weight"), len(ranked), cells, range(best))
        drawn = view.with_parents(view.canvas("The best are green", colour=OLD)) if view else None
        return work.figure(table=table, canvases=[drawn])

    yield work.step(f"Choose the best {best:,}", f"{text} Only the order matters.", figure)


@explains(Detail.SAMPLED)
def _sampled(work: Work) -> Iterator[Step]:
    view, [child] = View.latest(work), work.event.entries
    normals = [each.value for each in work.take(Draw.NORMAL)]
    means = {int(gene): mean for gene, mean, *_ in work.take_details(Detail.CENTRE)}
    outside = {int(gene): value for gene, value, *_ in work.take_details(Detail.BOUND)}
    final, genes = work.encoding.unpack(child.genes), [*means]
    drawn = np.array([outside.get(gene, value) for gene, value in enumerate(final.tolist())])

    def round_figure() -> Figure:
        canvas, point = Canvas(), [normals[genes.index(gene)] for gene in view.genes]
        canvas.caption("The standard normal distribution is round")
        canvas.axes(*(f"z of gene {gene}" for gene in view.genes))
        Ellipse((0, 0), (1, 1)).draw(canvas, OLD)
        arrow(canvas, (0, 0), point, 1)
        table = table_of(("gene", "z"), len(genes), lambda n: [f"{genes[n]}", short(normals[n])])
        return work.figure(table=table, canvases=[canvas])

    yield work.step(
        f"Draw {count(len(normals), 'normal number')}",
        f"A standard normal number is drawn for each gene: {listing(map(short, normals))}. "
        "Together they make a step z, for which every direction is equally likely.",
        round_figure,
    )

    def shaped_figure(is_bounded: bool) -> Figure:
        def cells(place: int) -> list[str]:
            gene = genes[place]
            values = means[gene], drawn[gene] - means[gene], drawn[gene]
            moved = short(final[gene], 6) * (is_bounded and gene in outside)
            return [f"{gene}", *(short(value, 6) for value in values), moved]

        canvas = view.canvas("The learnt distribution, at 1 and 2 standard deviations")
        arrow(canvas, view.ellipse.centre, drawn[view.genes].tolist(), 1)
        if is_bounded:
            arrow(canvas, drawn[view.genes].tolist(), final[view.genes].tolist(), "bad")
        x, y = (final if is_bounded else drawn)[view.genes]
        canvas.points(x, y, 1, size=0.8)
        lit = [genes.index(gene) for gene in outside if is_bounded]
        table = table_of(("gene", "mean", "step", "sum", "in bounds"), len(genes), cells, lit)
        return work.figure(table=table, canvases=[canvas])

    yield work.step(
        "Stretch it to the ellipse",
        "The step z is stretched in the way that turns the circle into the ellipse, and added to "
        f"the mean. That gives {child.label} the genes {listing(map(short, drawn))}.",
        lambda: shaped_figure(False),
    )
    if outside:
        moves = (f"gene {n} from {short(drawn[n])} to {short(final[n])}" for n in outside)
        yield work.step(
            "Bring it within the bounds",
            f"That is out of bounds, so the rule for bounds moves {listing(moves)}.",
            lambda: shaped_figure(True),
        )
