"""The steps of precedence crossover, and of tabu search in a job shop."""

from collections.abc import Iterator

import numpy as np

from engine.core.canvas import Canvas
from engine.core.details import Detail
from engine.core.draws import Draw
from engine.playback.figures import Figure
from engine.playback.steps.boxes import BLANK, CHANGED, Arrow, Boxes, boxes_figure
from engine.playback.steps.permutations import parent_boxes
from engine.playback.steps.pictures import short
from engine.playback.steps.work import Genes, Step, Work, explains
from engine.problems.job_shop.gantt import draw_gantt
from engine.problems.job_shop.jobs import Jobs
from engine.problems.job_shop.problem import JobShop
from engine.problems.job_shop.tabu_search import sequencing, swap
from engine.support.wording import count


@explains(Detail.EARLIEST)
def _earliest(work: Work, side: int, position: int, giver: int, source: int) -> Iterator[Step]:
    gene, child, parent = work.parents[giver][source], work.labels[side], work.sources[giver].label
    inks = work.kept.get(("inks", side), np.full(work.encoding.length, BLANK)).copy()
    inks[position], work.kept["inks", side] = giver, inks
    work.write(side, position, gene)
    coins = work.take(Draw.COIN, 1)
    reason = coins[0].toss if coins else f"{child} uses the first child's coins the other way, so"
    text = (
        f"{reason} it is {parent}'s turn. Its earliest gene that {child} lacks is {gene}, which "
        f"takes position {position}."
    )
    rows = [
        *parent_boxes(work),
        Boxes(child, work.children[side], inks).marked([position], CHANGED),
    ]
    arrows = [Arrow(giver, source, 2, position)]
    title = f"{gene} goes to position {position} of {child}"
    yield work.step(title, text, lambda: boxes_figure(work, rows, (), arrows))


def _jobs(work: Work) -> Jobs:
    assert isinstance(work.scene.problem, JobShop)
    return work.scene.problem.jobs


def _step(work: Work, title: str, text: str, after: Genes, marked: tuple[int, ...] = ()) -> Step:
    before = work.children[0]
    work.become(0, after)
    after = work.children[0]

    def figure() -> Figure:
        draw_gantt(_jobs(work), after, canvas := Canvas(), marked)
        return work.figure(*work.before_and_after([before], [after]), canvases=[canvas])

    return work.step(title, text, figure)


@explains(Detail.SCHEDULE)
def _schedule(work: Work, makespan: float) -> Iterator[Step]:
    routes = _jobs(work).routes
    work.kept["search"] = search = sequencing(work.children[0], routes)
    work.kept["best"], work.kept["makespan"] = search.order.copy(), makespan
    work.take(Draw.LOT)
    text = (
        "Each gene is read as the next operation of its job, which starts as early as it can. "
        f"The makespan is {short(makespan / routes.scale, 15)}."
    )
    yield _step(work, "Read the schedule", text, search.order)


@explains(Detail.CRITICAL_SWAP)
def _critical_swap(
    work: Work, early: int, late: int, judged: int, tenure: int, makespan: float, is_best: bool
) -> Iterator[Step]:
    jobs, search = _jobs(work), work.kept["search"]
    swap(search, jobs.routes, early, late)
    old, new = (short(each / jobs.routes.scale, 15) for each in (work.kept["makespan"], makespan))
    work.kept["makespan"] = makespan
    work.kept["best"] = search.order.copy() if is_best else work.kept["best"]
    first, second = (jobs.job_names[jobs.job[each]] for each in (late, early))
    machine, _ = jobs.machine_names[jobs.machine[early]], work.take(Draw.VALUE)
    lots = " Lots are drawn between paths, and between tabu swaps." * bool(work.take(Draw.LOT))
    text = (
        f"A critical path is a chain of operations that decides the makespan, {old}. Of its "
        f"{count(judged, 'possible swap')}, the one chosen puts job {first} before job {second} "
        f"on machine {machine}. The makespan becomes {new}. Swapping back is tabu for "
        f"{count(tenure, 'step')}, a number that is drawn.{lots}"
    )
    yield _step(work, f"Swap on machine {machine}: {new}", text, search.order, (early, late))


@explains(Detail.BEST_SCHEDULE)
def _best_schedule(work: Work, makespan: float) -> Iterator[Step]:
    jobs, best = _jobs(work), work.kept["best"]
    starts, ends = jobs.times(best)
    work.take(Draw.LOT)
    text = (
        "The search ends, and keeps its shortest schedule, whose makespan is "
        f"{short(makespan / jobs.routes.scale, 15)}. The operations are listed by their starts, "
        "so that equal schedules are equal genotypes."
    )
    yield _step(work, "Keep the best", text, np.lexsort((ends, starts)))
