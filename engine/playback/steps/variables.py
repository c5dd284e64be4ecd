"""The steps of operators on named variables."""

import math
from collections.abc import Iterator, Sequence

from engine.core.details import Detail
from engine.core.draws import Draw
from engine.playback.steps.bits import position_drawn
from engine.playback.steps.drawn import Drawn
from engine.playback.steps.pictures import short, term
from engine.playback.steps.work import Genes, Step, Work, explains
from engine.support.wording import listing


def _value(work: Work, genes: Genes, gene: int) -> str:
    return work.encoding.gene_texts(work.encoding.pack(genes), 4)[gene]


def _step(work: Work, gene: int, before: tuple[Genes, ...], side: int, text: str) -> Step:
    after = work.children
    old, new = (_value(work, each[side], gene) for each in (before, after))
    return work.step(
        f"{work.encoding.names[gene]} of {work.labels[side]}: {old} → {new}",
        text,
        lambda: work.figure(*work.before_and_after(before, after)),
    )


def _coins_text(coins: list[Drawn]) -> str:
    """Coins that decided which variables are crossed."""
    tosses = [
        f"{'a choice' if each.chosen else f'{short(each.a, 3)} against {short(each.b)}'} "
        f"({'yes' if each.value else 'no'})"
        for each in coins
        if each.b < 1 or each.chosen
    ]
    return f"The coins give {listing(tosses)}. " * bool(tosses)


@explains(Detail.TRADE)
def _trade(work: Work, gene: int, swaps: bool) -> Iterator[Step]:
    (*earlier, coin), before, name = work.take(Draw.COIN), work.children, work.encoding.names[gene]
    for side in range(2 * swaps):
        work.write(side, gene, before[1 - side][gene])
    outcome = f"the children {'swap' if swaps else 'keep'} their values of {name}"
    yield _step(work, gene, before, 0, f"{_coins_text(earlier)}{coin.toss} {outcome}.")


def _stride_text(work: Work, side: int, gene: int, factor: float, unit: float, step: float) -> str:
    """How the operator's draws and settings give a step. Each operator has a setting of its own."""
    settings, reason = work.scene.setup.values(work.event.stage), ""
    unit_name = "the range" if work.event.stage == "mutation" else "the parents' difference"
    if "sigma" in settings:
        normal = work.take(Draw.NORMAL)[0].value
        reason = f"The normal number {short(normal)} times sigma gives a share of {short(factor)}. "
    elif "decades" in settings:
        drawn = short(work.take(Draw.FRACTION)[0].value, 5)
        way = "up" if work.waiting_draws[0].value else "down"
        reason = (
            f"The random number {drawn} gives a share of 10^(−{settings['decades']:g} × {drawn}) "
            f"= {short(abs(factor))}. {work.take(Draw.COIN, 1)[0].toss} it goes {way}. "
        )
    elif "reach" in settings:
        drawn, reach = short(work.take(Draw.FRACTION)[0].value), settings["reach"]
        parts = [f"{drawn} × {1 + 2 * reach:g}", f"{reach:g}"][:: -1 if side else 1]
        reason = (
            f"The random number {drawn} gives a share of {' − '.join(parts)} = {short(factor)}. "
        )
    else:
        unit_name = "the drawn rows' difference"
    if unit_name == "the range" and work.children[0][gene] in (
        bound[gene] for bound in work.encoding.bounds
    ):
        reason += "On a bound, a number moves away from it. "
    return f"{reason}With {unit_name}, the step is {term(factor)} × {term(unit)} = {short(step)}"


def _move_text(work: Work, side: int, value: float, move: Sequence[float]) -> str:
    gene, start, step, is_log, end, bounded, is_whole = move
    [(factor, unit, *_)] = work.take_details(Detail.STRIDE)
    stride, coins = _stride_text(work, side, int(gene), factor, unit, step), work.take(Draw.COIN)
    rounding, halfway = coins.pop() if is_whole else None, coins.pop() if end != bounded else None
    moved = f"× exp({short(step)})" if is_log else f"+ {term(step)}"
    text = (
        f"{_coins_text(coins)}{stride}{' on a log scale' * bool(is_log)}, which leads to "
        f"{term(start)} {moved} = {short(end)}. "
    )
    if halfway:
        where = f"{'halfway to' if halfway.value else 'on'} it, at {short(bounded)}"
        text += f"That is past a bound. {halfway.toss} it ends {where}. "
    if rounding and bounded % 1:
        text += f"{rounding.toss} it is rounded {'up' if rounding.value else 'down'}. "
    if rounding and value != math.floor(bounded) + rounding.value:
        text += "A whole number must move by at least 1. "
    return text


@explains(Detail.VARIABLE)
def _variable(work: Work, side: int, gene: int, value: float) -> Iterator[Step]:
    before, name, text = work.children, work.encoding.names[gene], position_drawn(work)
    if moves := work.take_details(Detail.MOVE):
        text += _move_text(work, side, value, moves[0])
    else:
        # A step may have been drawn before it turned out that this variable takes none.
        _, shares, _ = (work.take(kind) for kind in (Draw.NORMAL, Draw.FRACTION, Draw.COIN))
        places = [f"number {each.whole} of its other values" for each in work.take(Draw.VALUE)]
        places = places or [f"the place {short(each.value)} along its range" for each in shares]
        text += f"A new value of {name} is drawn: {listing(places)}. " * bool(places)
    work.write(side, gene, value)
    result = _value(work, work.children[side], gene)
    yield _step(work, gene, before, side, f"{text}So {work.labels[side]}'s {name} is {result}.")
