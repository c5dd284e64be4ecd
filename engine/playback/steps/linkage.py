"""The steps of linkage learning: each trial of a climber, each probe, and the tree."""

import math
from collections.abc import Iterator

import numpy as np

from engine.compiler.structs import IntMatrix
from engine.core.details import Detail
from engine.operators.linkage.drawing import clearest_groups, genes_of, groups_in, linkage_canvas
from engine.operators.linkage.pyramid import Change, Outcome, Probing
from engine.playback.events.linkage import SettingOut
from engine.playback.figures import Fate, Figure, Strip
from engine.playback.steps.bits import positions_text
from engine.playback.steps.pictures import short
from engine.playback.steps.work import Step, Work, explains
from engine.support.wording import count, listing, told_apart

_OUTCOMES = {
    Outcome.WORSE: ("dropped", "The change is dropped."),
    Outcome.TAKEN: ("kept", "None of its trials in this batch is better, so the climber keeps it."),
    Outcome.POSTPONED: (
        "postponed",
        "The climber keeps another of this batch, and will try this change again on top of that.",
    ),
    Outcome.CLASHES: ("dropped", "It overlaps another change that the climber keeps or postpones."),
}


def _take_rows(work: Work) -> IntMatrix:
    """The genotypes and masks that have been noted since the last step."""
    halves = np.array(work.take_details(Detail.WORD))[:, 1:3].astype(np.int64)
    return np.reshape(halves[:, 0] << 32 | halves[:, 1], (-1, work.encoding.words))


def _fitness(work: Work, score: float) -> str:
    """With constraints a climber knows only its rank, which would mean nothing to a reader."""
    is_known = math.isfinite(score) and not work.scene.problem.is_constrained
    return short(work.scene.problem.sign * score + 0.0, 6) if is_known else ""


@explains(SettingOut)
def _setting_out(work: Work, event: SettingOut) -> Iterator[Step]:
    scores = [numbers[1] for numbers in work.take_details(Detail.CLIMBER)]
    if not scores:
        return
    strips = [
        Strip(f"climber {number}", genes, fitness=_fitness(work, score))
        for number, (genes, score) in enumerate(zip(_take_rows(work), scores, strict=True), 1)
    ]
    text = "Each climbs by flips first, and then through the levels of the pyramid."
    yield work.step("Where the climbers start", text, lambda: work.figure(("climbers", strips)))


@explains(Detail.CHANGE_OFFERED)
def _offered(work: Work, change: int, donor: int) -> tuple[()]:
    """A change is shown with its outcome, which is known only when the batch has been evaluated."""
    rows = _take_rows(work) if change == Change.GROUP else ()
    work.kept.setdefault("offers", []).append((change, donor, rows))
    return ()


def _verdict(work: Work, score: float, old: float) -> str:
    problem = work.scene.problem
    if score == -math.inf and problem.rejecting:
        return "The trial is infeasible."
    relation = "as good as" if score == old else "worse than" if score < old else "better than"
    if problem.is_constrained or math.isnan(old):
        return f"The trial is {relation} the climber."
    new_text, old_text = told_apart(problem.sign * score + 0.0, problem.sign * old + 0.0)
    return f"The trial's fitness, {new_text}, is {relation} {old_text}."


@explains(Detail.CHANGE_JUDGED)
def _judged(
    work: Work, trial: int, climber: int, score: float, old: float, outcome: int
) -> Iterator[Step]:
    own, tried = _take_rows(work)
    change, donor, offer = work.kept["offers"][trial]
    changed, name = work.encoding.differing(own, tried), f"climber {climber + 1}"
    where, given = positions_text(changed), list[Strip]()
    if change == Change.GROUP:
        group = work.encoding.unpack(offer[0]).astype(bool)
        given = [Strip(f"donor {donor + 1}", offer[1], remark="the group", changed=group)]
        action, how = "a group", f"takes the group of {positions_text(group)} from {given[0].label}"
        if (changed & ~group).any() and not work.scene.problem.repairs:
            how += f", and with it the linked {positions_text(changed & ~group)}"
    elif change == Change.FLIP:
        action, how = "a flip", f"flips {'one bit' if work.scene.problem.repairs else where}"
    else:
        action, how = "postponed changes", "tries the changes that it postponed, all together"
    effect = f" After any repair, that changes {where}." * work.scene.problem.repairs
    fate, consequence = _OUTCOMES[Outcome(outcome)]

    def figure() -> Figure:
        verdict = Fate.WINS if outcome == Outcome.TAKEN else Fate.NONE
        after = Strip("trial", tried, "", _fitness(work, score), fate, verdict, changed=changed)
        before = Strip(name, own, fitness=_fitness(work, old))
        return work.figure(("before", [before, *given]), ("after", [after]))

    yield work.step(
        f"{name.capitalize()}, {action}: {fate}",
        f"{name.capitalize()} {how}.{effect} {_verdict(work, score, old)} {consequence}",
        figure,
    )


@explains(Detail.SUSPECTS)
def _suspects(
    work: Work, gene: int, without: float, flipped: float, first: float, is_same: bool, left: int
) -> Iterator[Step]:
    background, half = _take_rows(work)
    encoding, sign = work.encoding, work.scene.problem.sign
    tested, alone = encoding.unpack(half).astype(bool), np.arange(encoding.length) == gene
    now, before = told_apart(sign * (flipped - without) + 0.0, sign * first + 0.0)
    if not tested.any():
        text = (
            f"In a donor, flipping bit {gene} changes the fitness by {now}. The bits that it is "
            "not yet linked to are the suspects."
        )
    else:
        finding = f"{now} and no longer by {before}, so a link is among them"
        finding = (
            f"{short(sign * first + 0.0)} as before, so they are ruled out" if is_same else finding
        )
        text = (
            f"With {count(int(tested.sum()), 'suspect')} flipped, flipping bit {gene} changes the "
            f"fitness by {finding}."
        )

    def figure() -> Figure:
        other = background ^ encoding.pack(alone)
        strips = [
            Strip("without", background, fitness=_fitness(work, without), changed=tested),
            Strip("with", other, fitness=_fitness(work, flipped), changed=alone),
        ]
        return work.figure((f"the flip of bit {gene}", strips))

    work.kept["probe"] = figure
    yield work.step(f"Bit {gene}: {count(left, 'suspect')}", text, figure)


@explains(Detail.PROBED)
def _probed(work: Work, gene: int, other: int) -> Iterator[Step]:
    title = f"Bit {gene} is linked to bit {other}"
    text = f"Bit {other} is the last suspect, so it changes what a flip of bit {gene} does."
    if gene == other:
        title = f"Bit {gene} has no more links"
        text = f"No suspect is left, so the probes are done with bit {gene}."
    yield work.step(title, text, work.kept["probe"])


@explains(Detail.LINKAGE_TREE)
def _tree(work: Work, donors: int, probing: int) -> Iterator[Step]:
    tree = np.array(work.take_details(Detail.TREE_COLUMN))[:, :4].T
    links = " Pairs that the probes did not link count for little." * (probing == Probing.FINISHED)
    clearest = clearest_groups(tree)
    example = f" One is of bits {listing(genes_of(tree, clearest[0]))}." if clearest else ""
    yield work.step(
        f"Join the bits into {count(len(groups_in(tree)), 'group')}",
        f"Two bits are similar if, among the level's {count(donors, 'donor')}, the value of one "
        f"tells much about the other.{links} The most similar bits or groups are joined, again and "
        f"again, into a tree of groups.{example}",
        lambda: work.figure(canvases=[linkage_canvas(tree)]),
    )
