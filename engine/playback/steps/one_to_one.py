"""The steps of a child's duel with its own parent, and of annealing."""

from collections.abc import Iterator

import numpy as np

from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.playback.figures import Figure
from engine.playback.steps.chance import toss_picture
from engine.playback.steps.pictures import short
from engine.playback.steps.work import Step, Work, explains
from engine.playback.tables import Place
from engine.support.wording import count


@explains(Detail.CHALLENGE)
def _challenge(work: Work, row: int, is_own: bool) -> Iterator[Step]:
    parent, child = work.tables.get(Place.PARENTS, row), work.event.entries[1]
    reason = f"was bred from {parent.label}, so it competes for that row alone"
    if not is_own:
        reason = f"has no parent of its own, so it meets the row whose turn it is, {parent.label}"
    yield work.step(
        f"{child.label} meets {parent.label}",
        f"{child.label} {reason}.",
        lambda: work.figure(
            ("parent", [work.scene.strip(parent)]), ("child", [work.scene.strip(child)])
        ),
        parent,
    )


@explains(Detail.METROPOLIS)
def _metropolis(
    work: Work, loss: float, first: float, heat: float, losses: int, is_measured: bool
) -> Iterator[Step]:
    [coin], now, child = work.take(Draw.COIN), first * heat, work.event.entries[1].label
    text = f"{child} is worse than its parent by {short(loss)}. "
    if is_measured:
        text += f"The first temperature is the mean of {count(losses, 'loss', 'losses')} so far. "
    text += f"With cooling, the temperature is {short(first)} × {short(heat)} = {short(now)}. "
    if now > 0:
        text += f"Its chance is exp(−{short(loss, 5)} ÷ {short(now, 5)}) = {short(coin.b)}. "
    verdict = "accepted" if coin.value else "refused"

    def figure() -> Figure:
        canvas, x = Canvas(), np.linspace(0, max(4 * now, 1.2 * loss), 200)
        canvas.caption("Now, and in grey at the start")
        canvas.axes("loss", "chance of acceptance")
        for temperature, ink in ((first, "faint"), (now, 0)):
            with np.errstate(all="ignore"):
                canvas.line(x, np.exp(-x / temperature), ink, width=2)
        canvas.points(loss, coin.b, "changed", size=0.9)
        return work.figure(canvases=[canvas, toss_picture(coin, "accepted", "refused")])

    yield work.step(f"The loss is {verdict}", f"{text}{coin.toss} {child} is {verdict}.", figure)
