"""The steps in which CMA-ES learns: its mean, its path, its covariance and its step size."""

from collections.abc import Iterator

import numpy as np

from engine.core.details import Detail
from engine.playback.figures import Figure
from engine.playback.steps.pictures import gauge, short, table_of
from engine.playback.steps.sampling import OLD, View, arrow
from engine.playback.steps.work import Step, Work, explains
from engine.support.wording import listing

_PATH = 3


@explains(Detail.FIRST_DISTRIBUTION)
def _first(work: Work, row: int, sigma: float) -> Iterator[Step]:
    view, best = View.latest(work), work.scene.parents[row]
    work.kept["best"] = [best]
    yield work.step(
        f"Start at {best.label}",
        f"Nothing has been learnt yet. The mean starts at the best row, {best.label}, and the step "
        f"size σ at {short(sigma)} of each gene's range. No direction is preferred.",
        lambda: work.figure(canvases=[view.with_parents(view.canvas("The first distribution"))]),
    )


@explains(Detail.ARCHIVED_CENTRE)
def _archived_centre(work: Work, sigma: float) -> Iterator[Step]:
    view = View.latest(work)
    yield work.step(
        "Start at the archive's best",
        "The mean starts at the best row that any era has left in the archive, and the step size "
        f"σ at {short(sigma)} of each gene's range. No direction is preferred.",
        lambda: work.figure(canvases=[view.canvas("The first distribution")]),
    )


@explains(Detail.NEW_MEAN)
def _new_mean(work: Work) -> Iterator[Step]:
    view, moves = work.kept["old"], np.array(work.take_details(Detail.MOVED))[:, :5]
    shown = work.kept["moves"] = moves[np.searchsorted(moves[:, 0], view.genes)].T

    def figure() -> Figure:
        def cells(row: int) -> list[str]:
            return [f"{moves[row, 0]:.0f}", *(short(mean, 6) for mean in moves[row, 1:3])]

        canvas = view.with_parents(view.canvas("The mean moves towards the best", colour=OLD))
        arrow(canvas, shown[1], shown[2], 1)
        table = table_of(("gene", "old mean", "new mean"), len(moves), cells)
        return work.figure(table=table, canvases=[canvas])

    yield work.step(
        "Move the mean",
        f"The mean becomes the chosen rows' weighted mean: {listing(map(short, moves[:, 2]))}.",
        figure,
    )


@explains(Detail.PATH)
def _path(work: Work, kept: float, push: float) -> Iterator[Step]:
    view, (_, _, mean, old, new) = work.kept["old"], work.kept["moves"]
    added = f"adds {short(push)} times the mean's move"
    if not push:
        added = "adds nothing this time, since σ is far too small and has to grow first"

    def figure() -> Figure:
        canvas = view.canvas("Grey: what is kept. Orange: the move. Pink: the path", colour=OLD)
        arrow(canvas, mean, mean + kept * old, "muted")
        arrow(canvas, mean + kept * old, mean + new, 1)
        arrow(canvas, mean, mean + new, _PATH)
        return work.figure(canvases=[canvas])

    yield work.step(
        "Extend the path",
        f"The path remembers where the mean has been heading. It keeps {short(kept)} of itself and "
        f"{added}. Moves that agree make it long, and moves that zigzag cancel out.",
        figure,
    )


def _old_and_new(work: Work, old: View, new: View, caption: str) -> Figure:
    canvas = new.canvas(caption)
    canvas.line(*old.ellipse._replace(centre=new.ellipse.centre).outline(), "muted", width=2)
    return work.figure(canvases=[new.with_parents(canvas)])


@explains(Detail.COVARIANCE)
def _covariance(work: Work, kept: float, c_1: float, c_mu: float, active: bool) -> Iterator[Step]:
    old, new = work.kept["old"], View.latest(work)
    work.kept["reshaped"] = new
    yield work.step(
        "Reshape the ellipse",
        f"The covariance matrix C keeps {short(kept)} of itself. It is stretched along the path "
        f"with the weight {short(c_1)}, and along the steps that made the chosen rows with the "
        f"weight {short(c_mu)}. "
        + "It shrinks along the steps that made the worst rows. " * active
        + "Steps like the good ones thus become more likely.",
        lambda: _old_and_new(work, old, new, "The new shape, with the old one in grey"),
    )


@explains(Detail.PATH_LENGTH)
def _step_size(
    work: Work, length: float, usual: float, rate: float, old: float, new: float, is_flat: bool
) -> Iterator[Step]:
    before, after = work.kept["reshaped"], View.latest(work)
    verdict = "longer, so the moves agree" if length > usual else "shorter, so the moves cancel"
    ruled = old * np.exp(rate * (length / usual - 1))
    text = (
        f"A second path leaves out the ellipse's shape. Its length is {short(length)}, and random "
        f"moves would give {short(usual)}. It is {verdict}, and σ becomes {short(old, 5)} × "
        f"exp({short(rate, 5)} × ({short(length, 5)} ÷ {short(usual, 5)} − 1)) = {short(ruled)}."
    )
    if is_flat:
        text += f" Most rows are equally fit, so σ is set to {short(new)} to leave the plateau."
    elif not np.isclose(ruled, new, atol=0):
        text += f" Its limits make that {short(new)}."

    def figure() -> Figure:
        names = f"length {short(length)}", f"random: {short(usual)}", "σ shrinks", "σ grows"
        scale = gauge(length, usual, max(2 * usual, length), names)
        drawn = _old_and_new(work, before, after, "The new size, with the old one in grey")
        return work.figure(canvases=[scale, *drawn.canvases])

    yield work.step(f"Step size: {short(old)} → {short(new)}", text, figure)
