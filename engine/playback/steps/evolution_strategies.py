"""The steps of the 1/5 rule and of self-adaptation. Their noise plays as Gaussian mutation does."""

from collections.abc import Iterator

import numpy as np

from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.core.ellipse import Ellipse
from engine.playback.figures import Figure
from engine.playback.steps.bits import positions_text, take_mask
from engine.playback.steps.pictures import gauge, short, table_of, term
from engine.playback.steps.work import Step, Work, explains


@explains(Detail.SUCCESSES)
def _successes(
    work: Work, is_success: bool, successes: int, tried: int, period: int, factor: float,
    old: float, new: float,
) -> Iterator[Step]:  # fmt: skip
    outcome = "A child of the last generation" if is_success else "No child of the last generation"
    text = f"{outcome} became the best row. That makes {successes} of {tried} in this period."
    if tried < period:
        text += f" The step size stays {short(old)} until {period} have been tried."
    elif 5 * successes == period:
        text += f" That is just one in five, so the step size stays {short(old)}."
    else:
        is_high = 5 * successes > period
        how, sign, ruled = ("more", "÷", old / factor) if is_high else ("less", "×", old * factor)
        text += (
            f" That is {how} than one in five, so the step size becomes {short(old)} {sign} "
            f"{short(factor)} = {short(ruled)}." + f" Its limit is {short(new)}." * (ruled != new)
        )
    names = f"{successes} of {tried}", "1/5", "shrink", "grow"
    yield work.step(
        f"Step size: {short(old)} → {short(new)}" if new != old else f"{successes} of {tried}",
        text,
        lambda: work.figure(canvases=[gauge(successes / tried, 0.2, 1.0, names)]),
    )


@explains(Detail.PARENT)
def _parent(work: Work, row: int) -> Iterator[Step]:
    [drawn], parent = work.take(Draw.ENTRANT), work.scene.parents[row]
    yield work.step(
        f"Parent {parent.label}",
        f"The index {drawn.whole} is drawn {drawn.range_text}, so {parent.label} is a parent. "
        "Fitness plays no part here, since an evolution strategy selects only its survivors.",
        lambda: work.figure(("parent", [work.scene.strip(parent)])),
        parent,
    )


@explains(Detail.RECOMBINED)
def _recombined(work: Work, row: int, is_discrete: bool) -> Iterator[Step]:
    mate, [own] = work.scene.parents[row], work.children
    other, first = work.encoding.unpack(mate.genes), work.sources[0]
    if is_discrete:
        coins = take_mask(work)
        work.become(0, np.where(coins, other, own))
        text = (
            f"A coin for each gene picks a parent. {mate.label} gives {positions_text(coins)}, "
            f"and {first.label} gives any others."
        )
    else:
        work.become(0, (own + other) / 2)
        text = f"Each gene is the mean of {first.label}'s and {mate.label}'s."
    [mixed] = work.children
    yield work.step(
        "Recombine",
        f"{text} Each step size is the mean of the two parents'.",
        lambda: work.figure(
            ("parents", [work.scene.strip(first), work.scene.strip(mate)]),
            ("child", [work.strip(0, mixed, changed=mixed != own)]),
        ),
    )


@explains(Detail.OWN_STEPS)
def _own_steps(work: Work, tau_shared: float, tau_own: float) -> Iterator[Step]:
    shared, *own = (each.value for each in work.take(Draw.NORMAL))
    _, old, _, new = np.array(work.take_details(Detail.OWN_STEP))[:, :4].T
    exponent, ruled = f"{short(tau_shared, 5)} × {term(shared, 5)}", tau_shared * shared
    if own:
        exponent += f" + {short(tau_own, 5)} × {term(own[0], 5)}"
        ruled += tau_own * own[0]
    ruled, [genes] = old[0] * np.exp(ruled), work.children

    def figure() -> Figure:
        def cells(gene: int) -> list[str]:
            return [f"{gene}", short(old[gene]), short(own[gene]) if own else "", short(new[gene])]

        canvas, shown = Canvas(), [0, min(1, len(genes) - 1)]
        canvas.caption("The new step sizes, with the old ones in grey")
        canvas.axes(*(f"gene {gene}" for gene in shown))
        for steps, ink in ((old, "muted"), (new, 0)):
            ellipse = Ellipse(genes[shown], (steps * work.encoding.spans)[shown].tolist())
            canvas.line(*ellipse.outline(), ink, width=2)
        canvas.points(genes[shown[0]], genes[shown[1]], 0, size=0.8)
        table = table_of(("gene", "old step", "own number", "new step"), len(new), cells)
        return work.figure(table=table, canvases=[canvas])

    yield work.step(
        "Mutate the step sizes",
        f"A normal number that all genes share is drawn, {short(shared)}"
        + ", and one for each gene" * bool(own)
        + f". Gene 0's step size becomes {short(old[0], 5)} × exp({exponent}) = {short(ruled)}"
        + f", which its limit makes {short(new[0])}" * (not np.isclose(ruled, new[0], atol=0))
        + ". The genes then mutate with the new step sizes, which puts those to the test.",
        figure,
    )
