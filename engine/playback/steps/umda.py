"""The steps in which UMDA fits its model, and tosses a coin for each bit."""

from collections.abc import Iterator, Sequence

import numpy as np

from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.playback.figures import Figure
from engine.playback.steps.pictures import bars, short, table_of
from engine.playback.steps.sampling import View
from engine.playback.steps.work import Step, Work, explains
from engine.support.wording import count, listing

_MOST_DOTS = 150


def _chance_bars(chances: Sequence[float]) -> Canvas:
    names = "position", "chance of a one"
    return bars(chances, lambda gene: short(chances[gene], 2), names, lambda _: 0, first=0)


@explains(Detail.MARGINALS)
def _marginals(work: Work, counted: int, rate: float, margin: float) -> Iterator[Step]:
    _, ones, old, new = np.array(work.take_details(Detail.MARGINAL))[:, :4].T
    rule = "That share becomes its chance of a one."
    if rate < 1:
        rule = f"Its chance of a one moves {short(rate)} of the way to that share."
    limits = f" Chances stay between {short(margin)} and {short(1 - margin)}." * (margin > 0)

    def figure() -> Figure:
        def cells(gene: int) -> list[str]:
            return [f"{gene}", f"{ones[gene]:.0f}", short(old[gene]), short(new[gene])]

        table = table_of(("position", "ones", "old chance", "new chance"), len(new), cells)
        return work.figure(table=table, canvases=[_chance_bars(new)])

    yield work.step(
        "Count the ones",
        f"Each position's ones are counted among the chosen. Position 0 has {ones[0]:.0f} in "
        f"{counted}, a share of {short(ones[0] / counted)}. {rule}{limits}",
        figure,
    )


@explains(Detail.TOSSED)
def _tossed(work: Work) -> Iterator[Step]:
    coins, [child] = work.take(Draw.COIN), work.event.entries

    def figure() -> Figure:
        canvas = _chance_bars([coin.b for coin in coins])
        canvas.caption("A random number inside its bar gives a one")
        if len(coins) <= _MOST_DOTS:
            inks = ["text" if coin.value else "bad" for coin in coins]
            canvas.points(range(len(coins)), [coin.a for coin in coins], inks, size=0.4)
        canvas.limits(-1, len(coins), 0, 1.12)
        return work.figure(("child", [work.scene.strip(child)]), canvases=[canvas])

    yield work.step(
        f"Toss {count(len(coins), 'coin')}",
        f"Each position has a coin with its own chance of a one. {coins[0].toss} position 0 gets a "
        f"{coins[0].whole}. In all, {child.label} gets "
        f"{count(sum(coin.whole for coin in coins), 'one')}.",
        figure,
    )


@explains(Detail.FITTED)
def _fitted(work: Work) -> Iterator[Step]:
    view, curves = View.latest(work), work.take_details(Detail.CENTRE)

    def figure() -> Figure:
        def cells(gene: int) -> list[str]:
            return [f"{gene}", *(short(value, 6) for value in curves[gene][1:3])]

        table = table_of(("gene", "mean", "standard deviation"), len(curves), cells)
        canvas = view.with_parents(view.canvas("The model, fitted to the green rows"))
        return work.figure(table=table, canvases=[canvas])

    yield work.step(
        "Fit a normal curve to each gene",
        f"Among the chosen, the genes' means are {listing(short(each[1]) for each in curves)}. "
        f"Their standard deviations are {listing(short(each[2]) for each in curves)}. Each gene is "
        "modelled alone, so the ellipse cannot slant.",
        figure,
    )
