"""The steps of crossover and mutation in real vectors, gene by gene."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from engine.compiler.structs import Floats
from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.operators.bounds import Bounds
from engine.playback.events.crossover import Mating
from engine.playback.figures import Figure
from engine.playback.steps.bits import position_drawn, positions_text, take_mask
from engine.playback.steps.distributions import Spread, gene_figure
from engine.playback.steps.pictures import short, term
from engine.playback.steps.work import Step, Work, explains
from engine.playback.tables import Place
from engine.support.wording import listing

Writer = Callable[[float], str]


def _bare(term_text: str) -> str:
    return term_text.strip("()")


def writer_for(*values: float) -> Writer:
    """Writes terms with enough digits to tell these values apart, however close they are."""
    size, width = max(map(abs, values)), max(values) - min(values)
    return partial(term, digits=min(16, 4 + int(math.log10(1 + size / width))) if width else 4)


def _gene_steps(
    work: Work, gene: int, spread: Spread | None, values: Sequence[float],
    wording: Callable[[Writer, list[str]], str],
) -> Iterator[Step]:  # fmt: skip
    """The step that gives a gene its values, then one for each value that a bound moves.

    `wording` gets a way to write numbers, and the values as they were before any bound.
    """
    before, drawn, moved = work.children, list(values), {}
    for _, raw, value, kind, *_ in work.take_details(Detail.BOUND):
        side = next(n for n, each in enumerate(values) if each == value and n not in moved)
        drawn[side], moved[side] = raw, Bounds(int(kind))
    write = writer_for(*drawn, *(genes[gene] for genes in before))
    for side in range(len(values)):
        if side not in moved:
            work.write(side, gene, values[side])
    yield work.step(
        f"Gene {gene}: {listing(map(short, drawn))}",
        wording(write, [_bare(write(each)) for each in drawn]),
        lambda: gene_figure(work, gene, spread, before, drawn),
    )
    lower, upper = (bound[gene] for bound in work.encoding.bounds)
    for side, kind in moved.items():
        work.write(side, gene, values[side])
        edge, opposite = (lower, upper) if drawn[side] < lower else (upper, lower)
        effect = {
            Bounds.REFLECT: "It bounces back by as much",
            Bounds.CLIP: "It stops at the bound",
            Bounds.WRAP: f"It comes in again from {short(opposite, 6)} by as much",
        }[kind]
        yield work.step(
            f"A bound moves it to {short(values[side])}",
            f"{work.labels[side]}'s value {short(drawn[side], 6)} is past the bound "
            f"{short(edge, 6)} by {short(abs(drawn[side] - edge), 6)}. {effect}, and becomes "
            f"{short(values[side], 6)}.",
            partial(gene_figure, work, gene, spread, before, drawn, (side, values[side])),
        )


def _pair_at(work: Work, gene: int) -> tuple[float, float]:
    return float(work.children[0][gene]), float(work.children[1][gene])


@explains(Detail.WEIGH)
def _weigh(
    work: Work, gene: int, least: float, most: float, weight: float, first: float, second: float
) -> Iterator[Step]:
    (x, y), [drawn], (one, other) = _pair_at(work, gene), work.take(Draw.FRACTION), work.labels

    def wording(n: Writer, results: list[str]) -> str:
        step = f"{term(weight)} × ({n(x)} − {n(y)})"
        return (
            f"For gene {gene}, the random number {short(drawn.value)} gives a weight of "
            f"{short(weight)}, in the range from {short(least)} to {short(most)}. {one} gets "
            f"{n(y)} + {step} = {results[0]}, and {other} gets {n(x)} − {step} = {results[1]}."
        )

    ends = sorted((y + least * (x - y), y + most * (x - y)))
    yield from _gene_steps(work, gene, Spread(ends[0], ends[1]), [first, second], wording)


@explains(Detail.SCATTER)
def _scatter(
    work: Work, gene: int, start: float, width: float, first: float, second: float
) -> Iterator[Step]:
    (x, y), draws = _pair_at(work, gene), work.take(Draw.FRACTION)

    def wording(n: Writer, results: list[str]) -> str:
        sums = [
            f"{label} gets {n(start)} + {short(drawn.value)} × {short(width)} = {result}"
            for label, drawn, result in zip(work.labels, draws, results, strict=True)
        ]
        one, other, least = (_bare(n(each)) for each in (x, y, start))
        return (
            f"At gene {gene} the parents have {one} and {other}. Widened, the interval between "
            f"them starts at {least} and is {short(width)} long. Each child draws a random number "
            f"below 1: {sums[0]}, and {sums[1]}."
        )

    yield from _gene_steps(work, gene, Spread(start, start + width), [first, second], wording)


@explains(Detail.SPREAD)
def _spread(
    work: Work, gene: int, index: float, factor: float, first: float, second: float
) -> Iterator[Step]:
    yield from _crossed_genes(work)
    x, y = _pair_at(work, gene)
    [size], (widened, swapped) = work.take(Draw.EXPONENTIAL), work.take(Draw.COIN)
    mean, half = (x + y) / 2, (x - y) / 2

    def wording(n: Writer, results: list[str]) -> str:
        step, (one, other) = f"{short(factor)} × {term(half)}", work.labels
        signs = "−+" if swapped.value else "+−"
        return (
            f"At gene {gene} the parents' mean is {_bare(n(mean))}, and half their difference is "
            f"{short(half)}. An exponential number is drawn, {short(size.value)}, and a coin says "
            f"to {'widen' if widened.value else 'narrow'} the gap, by the factor "
            f"exp({'−' * (not widened.value)}{short(size.value)} ÷ {index + 1:g}) = "
            f"{short(factor)}. Another coin says to {'swap' if swapped.value else 'keep'} sides. "
            f"{one} gets {n(mean)} {signs[0]} {step} = {results[0]}, and {other} gets {n(mean)} "
            f"{signs[1]} {step} = {results[1]}."
        )

    def density(values: Floats) -> Any:
        factors = np.abs((values - mean) / half)
        return np.where(factors <= 1, factors**index, factors ** -(index + 2))

    reach = abs(half) * math.exp(3 / (index + 2))
    spread = Spread(mean - reach, mean + reach, density)
    yield from _gene_steps(work, gene, spread, [first, second], wording)


def _crossed_genes(work: Work) -> Iterator[Step]:
    """The step for a mask of the genes to cross, if one is waiting."""
    pieces = [each for each in work.waiting_draws if each.kind == Draw.MASK]
    children = work.children
    if pieces:
        mask, last = take_mask(work), int(pieces[-1].a) + int(pieces[-1].high).bit_length() - 1
        yield work.step(
            f"{mask.sum():,} to cross",
            f"A coin for each gene from {pieces[0].a:.0f} to {last} says, with chance "
            f"{short(pieces[0].b)}, whether it is crossed. It comes up at {positions_text(mask)}.",
            lambda: work.figure(
                ("", [work.strip(side, genes, changed=mask) for side, genes in enumerate(children)])
            ),
        )


@explains(Detail.DIFFERENCE)
def _difference(
    work: Work, one: int, another: int, scale: float, factor: float, rate: float
) -> Iterator[Step]:
    head, tail = (work.tables.get(Place.PARENTS, row) for row in (one, another))
    work.kept["difference"] = factor, *(work.encoding.unpack(each.genes) for each in (head, tail))
    work.take(Draw.ROW)
    [share] = work.take(Draw.FRACTION)

    def figure() -> Figure:
        pair = [work.scene.strip(each) for each in work.sources]
        return work.figure(("pair", pair), ("drawn", [*map(work.scene.strip, (head, tail))]))

    yield work.step(
        f"Difference {head.label} − {tail.label}",
        f"Two rows are drawn, {head.label} and {tail.label}, whose difference gives the steps. "
        f"The random number {short(share.value)} gives their factor: {short(scale)} × (0.5 + "
        f"{short(share.value)}) = {short(factor)}.",
        figure,
    )
    [whole], [certain] = work.take(Draw.COIN), work.take(Draw.POSITION)
    text = f"{whole.toss} every gene is crossed."
    if not whole.value:
        text = (
            f"{whole.toss} each gene is crossed only with chance {short(rate)}. A position "
            f"{certain.range_text} is drawn, {certain.whole}, and that gene is crossed for certain."
        )
    yield work.step("Every gene" if whole.value else "A few genes", text, figure)


def gene_tosses(work: Work) -> str:
    """The coins that were tossed for the genes since the last crossed one."""
    coins = [each for each in work.take(Draw.COIN) if each.b < 1 or each.chosen]
    values = listing("a choice" if each.chosen else short(each.a, 3) for each in coins)
    return f"The genes' coins give {values}, against {short(coins[0].b)}. " if coins else ""


@explains(Detail.DISPLACE)
def _displace(work: Work, gene: int, step: float, first: float, second: float) -> Iterator[Step]:
    x, y = _pair_at(work, gene)
    factor, head, tail = work.kept["difference"]
    tosses = gene_tosses(work)

    def wording(n: Writer, results: list[str]) -> str:
        close, (one, other) = writer_for(head[gene], tail[gene]), work.labels
        return (
            f"{tosses}Gene {gene} is crossed, with the step {short(factor)} × ({close(head[gene])} "
            f"− {close(tail[gene])}) = {short(step)}. Each child starts from the other's gene: "
            f"{one} gets {n(y)} + {term(step)} = {results[0]}, and {other} gets {n(x)} − "
            f"{term(step)} = {results[1]}."
        )

    yield from _gene_steps(work, gene, None, [first, second], wording)


@explains(Mating)
def _last_genes(work: Work, event: Mating) -> Iterator[Step]:
    """Coins after the last crossed gene have no step of their own yet."""
    if work.encoding.is_continuous:
        yield from _crossed_genes(work)
    if "difference" in work.kept and (tosses := gene_tosses(work)):
        yield work.step("No more genes", f"{tosses}No more are crossed.", lambda: event.figure)


def _shift(
    work: Work, gene: int, share: float, value: float, reason: str, reach: float,
    density: Callable[[Floats], Any],
) -> Iterator[Step]:  # fmt: skip
    """A mutation by a share of the gene's range. `reach` and `density` are in such shares."""
    old, (lower, upper) = float(work.children[0][gene]), work.encoding.bounds
    span, where = float(upper[gene] - lower[gene]), position_drawn(work)

    def wording(n: Writer, results: list[str]) -> str:
        return (
            f"{where}{reason} The range is {short(span)} wide, so gene {gene} becomes {n(old)} + "
            f"{term(share)} × {short(span)} = {results[0]}."
        )

    spread = Spread(old - reach * span, old + reach * span, lambda x: density((x - old) / span))
    return _gene_steps(work, gene, spread, [value], wording)


@explains(Detail.GAUSSIAN)
def _gaussian(work: Work, gene: int, sigma: float, value: float) -> Iterator[Step]:
    normal = work.take(Draw.NORMAL)[-1].value
    reason = (
        f"The standard deviation is {short(sigma)} of the gene's range. A standard normal number "
        f"says how many such deviations it moves: {short(normal)}. That is {term(normal)} × "
        f"{short(sigma)} = {short(sigma * normal)} of the range."
    )
    yield from _shift(work, gene, sigma * normal, value, reason, 3 * sigma, _bell(sigma))


def _direction(work: Work) -> str:
    [coin] = work.take(Draw.COIN)
    return f"{coin.toss} it goes {'up' if coin.value else 'down'}."


@explains(Detail.NUDGE)
def _nudge(work: Work, gene: int, sigma: float, aim: float, value: float) -> Iterator[Step]:
    if aim != value:
        work.waiting_details[Detail.BOUND] = [(gene, aim, value, Bounds.CLIP)]
    [size], [normal] = work.take(Draw.FRACTION), work.take(Draw.NORMAL)
    reason = (
        f"The random number {short(size.value)} gives a standard deviation of {short(sigma)}. With "
        f"a normal number, the step is {term(normal.value)} × {short(sigma)} = "
        f"{short(sigma * normal.value)} of the range."
    )
    yield from _shift(work, gene, sigma * normal.value, value, reason, 3 * sigma, _bell(sigma))


def _bell(sigma: float) -> Callable[[Floats], Any]:
    return lambda x: np.exp(-((x / sigma) ** 2) / 2)


@explains(Detail.POLYNOMIAL)
def _polynomial(work: Work, gene: int, index: float, share: float, value: float) -> Iterator[Step]:
    size = short(work.take(Draw.EXPONENTIAL)[0].value)
    reason = (
        f"An exponential number is drawn, {size}, so the step is 1 − exp(−{size} ÷ {index + 1:g}) "
        f"= {short(abs(share))} of the range. {_direction(work)}"
    )
    reach = 1 - math.exp(-3 / (index + 1))
    yield from _shift(
        work,
        gene,
        share,
        value,
        reason,
        reach,
        lambda x: (np.abs(x) < 1) * np.abs(1 - np.abs(x)) ** index,
    )


@explains(Detail.MULTISCALE)
def _multiscale(
    work: Work, gene: int, decades: float, share: float, value: float
) -> Iterator[Step]:
    drawn = short(work.take(Draw.FRACTION)[0].value, 5)
    reason = (
        f"The random number {drawn} gives a step of 10^(−{decades:g} × {drawn}) = "
        f"{short(abs(share))} of the range. {_direction(work)}"
    )

    def density(shares: Floats) -> Any:
        sizes = np.abs(shares)
        return ((sizes >= 10**-decades) & (sizes <= 1)) / np.maximum(sizes, abs(share) / 10)

    yield from _shift(work, gene, share, value, reason, min(1, 2 * abs(share)), density)


@explains(Detail.STEP_SIZE)
def _step_size(work: Work, old: float, new: float) -> Iterator[Step]:
    normal, genes = work.take(Draw.NORMAL)[0].value, work.encoding.length
    result = f" = {short(new)}" if new < 1 else ", but at most 1"
    text = (
        f"The step size mutates first. A standard normal number is drawn, {short(normal)}, so it "
        f"becomes {short(old)} × exp({term(normal)} ÷ {genes}^0.5){result}."
    )

    def figure() -> Figure:
        canvas, shares = Canvas(), np.linspace(-3, 3, 301) * max(old, new)
        canvas.axes("a gene's step, as a share of its range", "relative chance")
        for sigma, colour, name, height in (
            (old, "muted", "inherited", 1.0),
            (new, 0, "new", 0.88),
        ):
            with np.errstate(all="ignore"):
                curve = min(old, new) / np.float64(sigma) * np.exp(-((shares / sigma) ** 2) / 2)
            canvas.line(shares, curve, colour, width=2.5, dashed=name != "new")
            canvas.text(shares[-1], height, f"{name}: {short(sigma)}", colour, align="right")
        return work.figure(canvases=[canvas])

    yield work.step(f"Step size {short(old)} → {short(new)}", text, figure)
