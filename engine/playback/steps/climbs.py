"""The steps of the search for every optimum: where a climb starts, and why it ends."""

from collections.abc import Iterator

import numpy as np

from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.operators.starts import NAMES, Start
from engine.playback.figures import Figure, Tally
from engine.playback.steps.eras import accounts_table
from engine.playback.steps.pictures import short, table_of
from engine.playback.steps.sampling import View
from engine.playback.steps.work import Step, Work, explains
from engine.support.wording import count

_REASONS = {
    Start.NEWCOMER: "That explores the whole space.",
    Start.RETRY: "With other steps and more children, it may reach a higher top.",
    Start.DIFFERENCE: "Neighbouring optima show how far apart others may lie.",
    Start.CROSSOVER: "Where genes are independent, a mixture of two optima is another one.",
}


def _fitness(work: Work, score: float) -> str:
    return short(work.scene.problem.sign * score + 0.0, 6)


@explains(Detail.NEXT_CLIMB)
def _next_climb(work: Work, kind: int) -> Iterator[Step]:
    if not (accounts := [each[:3] for each in work.take_details(Detail.ACCOUNT)]):
        return
    name = NAMES[Start(kind)]
    table = accounts_table(accounts, [*NAMES.values()], kind, "start", "cost")
    text = (
        "A new climb begins, with the kind of start that has cost least for its share. "
        f"That is {name}. {_REASONS[Start(kind)]}"
    )
    yield work.step(f"Start from {name}", text, lambda: work.figure(table=table))


@explains(Detail.BASE)
def _base(work: Work, score: float, isolation: float, tries: int) -> Iterator[Step]:
    tallies = [
        Tally(_fitness(work, score), "fitness"),
        Tally(short(isolation), "from any as good"),
        Tally.of(tries, "earlier try", "earlier tries"),
    ]
    yield work.step(
        "Choose a known optimum",
        "A better optimum is most likely near one that is fit, far from any as good, and seldom "
        f"tried. The most promising has the fitness {_fitness(work, score)}, and is "
        f"{short(isolation)} from any as good, where each gene's range is 1.",
        lambda: work.figure(tallies=tallies),
    )


@explains(Detail.SCOUTED)
def _scouted(work: Work, kind: int, bred: int) -> Iterator[Step]:
    scouts = sorted((each[:3] for each in work.take_details(Detail.SCOUT)), key=lambda s: -s[2])
    work.take(Draw.SLOT)
    work.take(Draw.COIN)
    how = "takes every gene from one of two of the best optima"
    if kind == Start.DIFFERENCE:
        how = "is that optimum plus the difference between two of its neighbours"
    outcome = "All of them are known already."
    if scouts:
        outcome = (
            f"That gives {count(len(scouts), 'new point')} to evaluate. From the fittest down, "
            "each is tested until one lies on a new hill."
        )

    def figure() -> Figure:
        def cells(row: int) -> list[str]:
            first, last, score = scouts[row]
            return [short(first), short(last), _fitness(work, score)]

        if not scouts:
            return work.figure(tallies=[Tally.of(bred, "known point")])
        headings = "first gene", "last gene", "fitness"
        return work.figure(table=table_of(headings, len(scouts), cells))

    yield work.step(f"Breed {count(bred, 'point')} from optima", f"Each {how}. {outcome}", figure)


@explains(Detail.VALLEY_TEST)
def _valley_test(work: Work, score: float, height: float, is_found: bool) -> Iterator[Step]:
    between = [tuple(each[:2]) for each in work.take_details(Detail.PROFILE)]
    verdict = "None is worse than both ends, so the two seem to be on one hill."
    if is_found:
        verdict = "The last is worse than both ends, so a valley parts them."

    def figure() -> Figure:
        profile, canvas = np.array(sorted([(0, score), *between, (1, height)])), Canvas()
        x, y = profile[np.isfinite(profile[:, 1])].T * [[1], [work.scene.problem.sign]]
        canvas.caption("The dashed line is the level of the worse end")
        canvas.axes("share of the way to the optimum", "fitness")
        canvas.stretch()
        if np.isfinite(level := work.scene.problem.sign * min(score, height)):
            canvas.line([0, 1], [level, level], "muted", dashed=True)
        canvas.line(x, y, 0)
        canvas.points(x, y, 0, size=0.7)
        return work.figure(canvases=[canvas])

    yield work.step(
        "A valley lies between" if is_found else "No valley lies between",
        f"On the line from a point of fitness {_fitness(work, score)} to the nearest known "
        f"optimum, of {_fitness(work, height)}, the test evaluates {count(len(between), 'point')}. "
        f"{verdict}",
        figure,
    )


@explains(Detail.NEWCOMER_START)
def _newcomer(work: Work, row: int, distance: float, is_new: bool) -> Iterator[Step]:
    chosen = work.scene.parents[row]
    why = "the fittest newcomer that is not on a known hill"
    if distance:
        why = f"the newcomer that is farthest from the best optima, at {short(distance)}"
    elif not is_new:
        why = "the fittest newcomer, since all of them seem to be on known hills"
    text = f"The climb starts at {chosen.label}, {why}."
    if work.take(Draw.COIN):
        text += " A coin decides between the farthest and the fittest."
    yield work.step(
        f"Start at {chosen.label}", text, lambda: work.figure(("", [work.scene.strip(chosen)]))
    )


@explains(Detail.CLIMB)
def _climb(work: Work, step: float, children: int) -> Iterator[Step]:
    view = View.latest(work)
    why = "It is tiny, since the start is already as good as the best."
    if work.take(Draw.FRACTION):
        why = "It is a random share of the distance to a known optimum, so as to stay off its hill."
    yield work.step(
        "Begin the climb",
        f"CMA-ES climbs from there with {count(children, 'child', 'children')} at a time. Its step "
        f"size σ is {short(step)} of each gene's range. {why}",
        lambda: work.figure(canvases=[view.canvas("The first distribution")]),
    )


@explains(Detail.TOP_REACHED)
def _top_reached(work: Work, width: float, unevenness: float) -> Iterator[Step]:
    tallies = [Tally(short(width), "apart"), Tally(short(unevenness), "in fitness")]
    yield work.step(
        "The trigger fires",
        f"The children lie within {short(width)} of each other, and their fitness differs by only "
        f"{short(unevenness)}. The climb has reached a top, so an extinction strikes.",
        lambda: work.figure(tallies=tallies),
        1,
    )


@explains(Detail.KNOWN_HILL)
def _known_hill(work: Work, is_sure: bool, copies: int) -> Iterator[Step]:
    text = "One test can miss a valley, so the climb goes on until the next one agrees."
    if is_sure:
        text = (
            "The last test said the same, so the climb would only repeat an earlier one. That "
            f"optimum has now been found {count(copies, 'time')}, and an extinction strikes."
        )
    yield work.step(
        "The trigger fires" if is_sure else "The hill may be known",
        text,
        lambda: work.figure(tallies=[Tally.of(copies, "find")]),
        1 if is_sure else None,
    )


@explains(Detail.SUMMIT)
def _summit(work: Work, score: float, is_known: bool, is_at_rest: bool) -> Iterator[Step]:
    text = f"The climb's best point has the fitness {_fitness(work, score)}. "
    if is_known:
        text += "It belongs to a known optimum, which keeps the fitter of the two points."
    elif is_at_rest:
        text += "It joins the optima."
    else:
        text += (
            "The climb was left before it came to rest, so the point steers later climbs, but is "
            "listed only while nothing better is known."
        )
    yield work.step(
        "Record the climb",
        text,
        lambda: work.figure(tallies=[Tally(_fitness(work, score), "fitness")]),
    )
