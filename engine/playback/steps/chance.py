"""Draws that decide whether, where and how strongly an operator acts."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.playback.figures import Figure, Tally
from engine.playback.steps.drawn import Drawn
from engine.playback.steps.pictures import gauge, short
from engine.playback.steps.work import Step, Work, explains
from engine.support.wording import count, listing, number


def toss_picture(drawn: Drawn, yes: str, no: str) -> Canvas:
    value = math.nan if drawn.chosen else drawn.a
    return gauge(
        value, drawn.b, 1.0, (f"drawn: {short(value)}", f"chance {short(drawn.b)}", yes, no)
    )


def plain_draw(work: Work, drawn: Drawn) -> Step:
    def figure() -> Figure:
        if drawn.is_toss:
            return work.figure(canvases=[toss_picture(drawn, "yes", "no")])
        return work.figure(tallies=[Tally(number(drawn.value), "drawn")])

    return work.step(f"A draw: {short(work.use(drawn).value)}", drawn.text, figure)


def whether(work: Work, drawn: Drawn, subject: str, done: str) -> Step:
    outcome = f"{subject} {'' if drawn.value else 'not '}{done}"
    return work.step(
        outcome[0].upper() + outcome[1:],
        f"{drawn.toss} {outcome}.",
        lambda: work.figure(
            ("", [work.scene.strip(entry) for entry in work.sources]),
            canvases=[toss_picture(drawn, done, f"not {done}")],
        ),
    )


@explains(Draw.CROSSING)
def _crossing(work: Work, drawn: Drawn) -> Iterator[Step]:
    pair = listing(entry.label for entry in work.sources)
    yield whether(work, drawn, f"{pair} are" if pair else "The pair is", "crossed")


@explains(Draw.MUTATING)
def _mutating(work: Work, drawn: Drawn) -> Iterator[Step]:
    yield whether(work, drawn, f"{work.labels[0]} is", "mutated")


@explains(Draw.NEXT_GENE)
def _next_gene(work: Work, drawn: Drawn) -> Iterator[Step]:
    """One draw of how many genes to pass over stands for a coin at each of them."""
    child, label, noun = work.children[0], work.labels[0], work.encoding.gene_noun
    start, position, skip = int(drawn.low), drawn.whole, int(drawn.a)
    is_hit = position < len(child)
    result = f"{noun} {position} of {label} is hit"
    if not is_hit:
        result = f"no {'further ' * (start > 0)}{noun} of {label} is hit"
    text = f"{result[0].upper()}{result[1:]}."
    if not drawn.chosen:
        rate = -math.expm1(-1 / drawn.b) if drawn.b > 0 else 1.0
        reach = f"{start} + {skip} = {start + skip}{'' if is_hit else ', past the end'}"
        text = (
            f"Each {noun} is hit with chance {short(rate)}. One draw says how many to pass over "
            f"before the next hit: {skip:,}. From position {start} that leads to {reach}, so "
            f"{result}."
        )

    def figure() -> Figure:
        marked = np.arange(len(child)) == position
        remark = f"{count(min(position, len(child)) - start, noun)} passed over"
        return work.figure(("", [work.strip(0, child, remark, changed=marked, cuts=[start])]))

    yield work.step(result[0].upper() + result[1:], text, figure)


@explains(Detail.WAVE)
def _wave(
    work: Work, rate: float, base: float, clone: int, width: float, exponent: float
) -> Iterator[Step]:
    label, noun = work.labels[0], work.encoding.gene_noun
    text = f"{label} is the first child with its genotype, so it has the base rate, {short(base)}."
    if clone > 1:
        formula = f"{short(base)} + ((1 − cos({clone - 1} ÷ {width:g})) ÷ 2)^{exponent:g}"
        result = f" = {short(rate)}" if rate < 1 else ", but at most 1"
        text = f"{label} is clone {clone} of its genotype, so its rate is {formula}{result}."

    def figure() -> Figure:
        def rates(clones: Any) -> Any:
            return np.minimum(1, base + ((1 - np.cos((clones - 1) / width)) / 2) ** exponent)

        canvas, last = Canvas(), max(clone + 2, min(40, math.ceil(1 + 2.5 * math.pi * width)))
        canvas.axes("clone", f"chance that a {noun} is hit")
        smooth, clones = np.linspace(1, last, 400), np.arange(max(1, last - 60), last + 1)
        canvas.line(smooth, rates(smooth), 0)
        canvas.points(clones, rates(clones), 0)
        canvas.points(clone, rate, "bad", size=1.0)
        canvas.text(clone, rate + 0.1, f"{label}: {short(rate)}", bold=True)
        canvas.limits(0, last + 0.5, -0.04, 1.18)
        return work.figure(canvases=[canvas])

    yield work.step(f"Clone {clone}: rate {short(rate)}", text, figure)


@explains(Detail.POWER_LAW)
def _power_law(work: Work, most: int, exponent: float, value: float, size: int) -> Iterator[Step]:
    share, power = work.take(Draw.FRACTION)[0].value, 1 - exponent
    text = (
        f"A size from 1 to {most:,} is drawn from a power law. The random number {short(share)} "
        f"gives (1 + {short(share)} × ({most + 1}^({power:g}) − 1))^(1 ÷ ({power:g})) = "
        f"{short(value)}, which is rounded down to {size:,}."
    )

    def figure() -> Figure:
        canvas, sizes = Canvas(), np.arange(1, min(most, max(12, size + 2)) + 1)
        chances = ((sizes + 1.0) ** power - sizes**power) / ((most + 1.0) ** power - 1)
        canvas.axes("size", "chance")
        for each, chance in zip(sizes[-200:].tolist(), chances[-200:], strict=True):
            canvas.rectangle(each - 0.4, 0, 0.8, chance, "changed" if each == size else 0)
        canvas.points(size, chances[size - 1], "bad", size=0.9)
        return work.figure(canvases=[canvas])

    yield work.step(f"The size is {size:,}", text, figure)
