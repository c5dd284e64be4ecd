"""Cuts, masks and changes of single genes, in strings of bits and of whole numbers."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from engine.core.details import Detail
from engine.core.draws import Draw
from engine.core.encoding import Flags
from engine.playback.figures import Figure, Strip
from engine.playback.steps.chance import toss_picture
from engine.playback.steps.pictures import short, term
from engine.playback.steps.work import Step, Work, explains
from engine.support.wording import listing, noun_for


def take_mask(work: Work) -> Flags:
    """The positions whose coins came up, from the pieces in which a mask is noted."""
    mask = np.zeros(work.encoding.length, bool)
    for piece in work.take(Draw.MASK):
        start, width = int(piece.a), int(piece.high).bit_length()
        mask[start : start + width] = piece.whole >> np.arange(width) & 1
    return mask


def positions_text(mask: Flags) -> str:
    places = np.flatnonzero(mask).tolist()
    return f"{noun_for(len(places), 'position')} {listing(places)}" if places else "no position"


def _mask_group(work: Work, mask: Flags) -> tuple[str, list[Strip]]:
    """Only an encoding of bits can draw a mask as a genotype."""
    is_bits = work.encoding.genes_per_word > 1
    return "coins", [Strip("mask", work.encoding.pack(mask))] if is_bits else []


def _mask_step(work: Work, chance: float) -> tuple[Flags, Step]:
    mask, children = take_mask(work), work.children
    text = (
        f"A coin is tossed for each position, and comes up with chance {short(chance)}. It does so "
        f"at {positions_text(mask)}."
    )

    def figure() -> Figure:
        marked = [work.strip(side, genes, changed=mask) for side, genes in enumerate(children)]
        return work.figure(("before", marked), _mask_group(work, mask))

    return mask, work.step(f"The mask: {mask.sum():,} of {len(mask):,}", text, figure)


def _swap(work: Work, mask: Flags, title: str, text: str, *middle: Any, **marks: Any) -> Step:
    """The pair swap those genes. Colours follow each gene from the parent that it came from."""
    before, old = work.children, work.kept.get("swapped", np.zeros(len(mask), bool))
    work.kept["swapped"] = new = old ^ mask
    for side in range(2):
        work.write(side, np.flatnonzero(mask), before[1 - side][mask])
    after = work.children

    def strips(pair: tuple[Any, ...], swapped: Flags) -> list[Strip]:
        return [work.strip(side, pair[side], donors=swapped ^ side, **marks) for side in range(2)]

    return work.step(
        title,
        text,
        lambda: work.figure(
            ("before", strips(before, old)), *middle, ("after", strips(after, new))
        ),
    )


@explains(Detail.TAILS)
def _tails(work: Work, cut: int) -> Iterator[Step]:
    drawn = work.take(Draw.CUT, 1)
    how = f"A cut {drawn[0].range_text} is drawn: {cut}" if drawn else "The cut is in the middle"
    text = (
        f"{how}. It falls between positions {cut - 1} and {cut}, and {listing(work.labels)} swap "
        "everything after it."
    )
    yield _swap(work, np.arange(work.encoding.length) >= cut, f"Cut at {cut}", text, cuts=[cut])


@explains(Detail.EXCHANGE)
def _exchange(work: Work, chance: float) -> Iterator[Step]:
    mask, step = _mask_step(work, chance)
    yield step
    differing = mask & (work.children[0] != work.children[1])
    text = (
        f"{listing(work.labels)} swap their genes wherever the coin came up. Equal genes "
        f"make no difference, so that changes {positions_text(differing)}."
    )
    yield _swap(work, mask, "Swap under the mask", text, _mask_group(work, mask))


@explains(Detail.MIXED)
def _mixed(work: Work, is_uniform: bool) -> Iterator[Step]:
    [coin], kind = work.take(Draw.COIN), "uniform" if is_uniform else "n-point"
    yield work.step(
        f"This mating is {kind}",
        f"{coin.toss} this pair has {kind} crossover.",
        lambda: work.figure(canvases=[toss_picture(coin, "uniform", "n-point")]),
    )


def changed_gene(work: Work, position: int, value: float, text: str) -> Step:
    """The step in which one gene of the only child takes a value."""
    before = work.children
    work.write(0, position, value)
    after, noun = work.children, work.encoding.gene_noun.capitalize()
    return work.step(
        f"{noun} {position}: {short(before[0][position])} → {short(value)}",
        text,
        lambda: work.figure(*work.before_and_after(before, after)),
    )


def position_drawn(work: Work) -> str:
    """A sentence on the draw of a gene's position, if the operator made one."""
    return "".join(
        f"A position {each.range_text} is drawn: {each.whole}. "
        for each in work.take(Draw.POSITION, 1)
    )


@explains(Detail.FLIP)
def _flip(work: Work, position: int) -> Iterator[Step]:
    old = int(work.children[0][position])
    text = (
        f"{position_drawn(work)}Bit {position} of {work.labels[0]} flips from {old} to {1 - old}."
    )
    yield changed_gene(work, position, 1 - old, text)


@explains(Detail.FLIP_MASK)
def _flip_mask(work: Work, chance: float) -> Iterator[Step]:
    mask, step = _mask_step(work, chance)
    yield step
    if mask.any():
        before = work.children
        work.become(0, before[0] ^ mask)
        old, new = work.before_and_after(before, work.children)
        text = f"The bits of {work.labels[0]} at {positions_text(mask)} flip."
        yield work.step(
            "Flip under the mask", text, lambda: work.figure(old, _mask_group(work, mask), new)
        )


@explains(Detail.RESET)
def _reset(work: Work, position: int, value: int) -> Iterator[Step]:
    old = int(work.children[0][position])
    text = f"Gene {position} has only one possible value, so it stays {value}."
    for drawn in work.take(Draw.VALUE):
        skip = f" It is not below the present {old}, so 1 is added." * (value != drawn.whole)
        text = (
            f"One of gene {position}'s other values is wanted, so a number {drawn.range_text} is "
            f"drawn: {drawn.whole}.{skip} The gene goes from {old} to {value}."
        )
    yield changed_gene(work, position, value, position_drawn(work) + text)


@explains(Detail.CREEP)
def _creep(
    work: Work, position: int, limit: int, change: int, turned: bool, value: int
) -> Iterator[Step]:
    (jump, *halvings, upwards), old = work.take(Draw.COIN), int(work.children[0][position])
    work.take(Draw.VALUE)
    text = position_drawn(work)
    if jump.b > 0 or jump.value:
        text += f"{jump.toss} this is {'a jump' if jump.value else 'no jump'}. "
    if halvings:
        tosses = listing(f"{short(each.a, 2)} against {short(each.b, 2)}" for each in halvings)
        text += (
            f"The gene's range is halved for as long as a number is below its chance: {tosses}. "
        )
    text += (
        f"A step from 1 to {limit} is drawn: {abs(change)}. {upwards.toss} it goes "
        f"{'up' if change > 0 else 'down'}: {old} + {term(change)} = {old + change}."
    )
    if turned:
        text += f" That is out of bounds, so it goes the other way, as far as {value}."
    yield changed_gene(work, position, value, text)
