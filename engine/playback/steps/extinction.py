"""The steps of an extinction: why its trigger fires or not, how many die, and who."""

import math
from collections.abc import Iterator
from functools import partial

from engine.core.details import Detail
from engine.core.draws import Draw
from engine.playback.events.extinction import Killing, Newcomer
from engine.playback.events.rows import Dropping
from engine.playback.figures import Figure, Tally
from engine.playback.steps.chance import whether
from engine.playback.steps.drawn import Drawn
from engine.playback.steps.pictures import gauge, short, table_of
from engine.playback.steps.work import Step, Work, explains
from engine.playback.tables import Place
from engine.support.wording import count, listing

_WAITS, _STRIKES = "no extinction", "extinction"


def _wait_figure(work: Work, waited: float, limit: float) -> Figure:
    names = f"now: {short(waited)}", count(math.ceil(limit), "generation"), _WAITS, _STRIKES
    return work.figure(canvases=[gauge(waited, limit, 1.4 * max(waited, limit), names)])


def _patience_step(work: Work, text: str, waited: float, limit: float, fires: bool) -> Step:
    return work.step(
        "The trigger fires" if fires else "The trigger waits",
        f"{text} So {'an' if fires else 'no'} extinction strikes.",
        partial(_wait_figure, work, waited, limit),
        int(fires),
    )


@explains(Detail.STREAK)
def _streak(work: Work, streak: int, needed: int) -> Iterator[Step]:
    text = (
        f"The best fitness has been the same for {count(streak, 'generation')}, and the trigger "
        f"waits for {needed:,}."
    )
    yield _patience_step(work, text, streak, needed, streak >= needed)


@explains(Detail.PERIOD)
def _period(work: Work, age: int, period: int) -> Iterator[Step]:
    text = (
        f"It is {count(age, 'generation')} since the last extinction or the start, and the period "
        f"is {period:,}."
    )
    yield _patience_step(work, text, age, period, age >= period)


@explains(Detail.PATIENCE)
def _patience(work: Work, age: int, climb: int, wait: float, solved: bool) -> Iterator[Step]:
    text = (
        f"The best fitness climbed for {count(climb, 'generation')}, which earns a wait of "
        f"{wait:g}. It has stood still for {age - climb:,}."
        + " A population that holds the optimum is left alone."
        * solved
    )
    yield _patience_step(work, text, age - climb, wait, age - climb >= wait and not solved)


@explains(Detail.SETTLING)
def _settling(
    work: Work, spread: float, gap: float, small: float, streak: int, needed: int
) -> Iterator[Step]:
    text = f"The best child is {short(spread)} better than the median child, and "
    if gap > small:
        text += (
            f"{short(gap)} worse than the best so far. Differences of up to {short(small)} "
            "promise nothing beside that gap. "
        )
    else:
        text += f"as good as the best so far. Differences of up to {short(small)} are rounding. "
    text += (
        f"The children have stayed that close for {count(streak, 'generation')}, and the trigger "
        f"waits for {needed:,}."
    )
    if streak >= needed:
        verdict = "settled on something worse" if gap > small else "converged"
        yield _patience_step(work, f"{text} This era has {verdict}.", streak, needed, True)
    else:
        yield work.step(
            "The era has not converged", text, partial(_wait_figure, work, streak, needed)
        )


@explains(Detail.STANDSTILL)
def _standstill(work: Work, waited: int, needed: int) -> Iterator[Step]:
    text = (
        f"It is {count(waited, 'generation')} since the best or the median child set a record "
        f"for this era, and the trigger waits for {needed:,}."
    )
    if waited >= needed:
        yield _patience_step(work, f"{text} This era has stalled.", waited, needed, True)
    else:
        yield work.step(
            "The era has not stalled", text, partial(_wait_figure, work, waited, needed)
        )


@explains(Detail.OVERTIME)
def _overtime(work: Work, age: int, limit: float) -> Iterator[Step]:
    text = (
        f"This era has crept on for {count(age, 'generation')} without converging, which is its "
        "limit. Later eras get twice as long."
    )
    yield _patience_step(work, text, age, limit, True)


@explains(Detail.DIVERSITY)
def _diversity(work: Work, diversity: float, threshold: float) -> Iterator[Step]:
    fires = diversity < threshold
    names = f"diversity: {short(diversity)}", f"threshold {threshold:g}", _STRIKES, _WAITS
    yield work.step(
        "The trigger fires" if fires else "The trigger waits",
        f"The genetic diversity, {short(diversity)}, is {'' if fires else 'not '}below the "
        f"threshold of {threshold:g}. So {'an' if fires else 'no'} extinction strikes.",
        lambda: work.figure(canvases=[gauge(diversity, threshold, 1.0, names)]),
        int(fires),
    )


@explains(Draw.STRIKE)
def _strike(work: Work, drawn: Drawn) -> Iterator[Step]:
    yield whether(work, drawn, "an extinction is", "triggered")


@explains(Detail.SEVERITY)
def _severity(work: Work, severity: float, share: float, rows: int, victims: int) -> Iterator[Step]:
    numbers = {"severity": severity, "share killed": share, "rows": rows, "victims": victims}
    yield work.step(
        count(victims, "victim"),
        f"The victims are the severity times the share that is killed times the rows: "
        f"{short(severity)} × {short(share)} × {rows} = {short(severity * share * rows)}. Rounded "
        f"up, and at least one, that is {victims:,}.",
        lambda: work.figure(tallies=[Tally(short(n), name) for name, n in numbers.items()]),
    )


@explains(Killing)
def _lots(work: Work, _event: Killing) -> Iterator[Step]:
    """Each row dies with the chance of the victims still wanted among the rows still to come."""
    if not (draws := work.take(Draw.VICTIM)):
        return
    *spared, last = draws
    row = work.tables.get(Place.SURVIVORS, int(last.a))
    lots = listing(each.whole for each in spared)
    others = listing(f"{Place.SURVIVORS}{each.a:.0f}" for each in spared)
    text = (
        f"Each row in turn draws a number below the count of rows left, and dies if that is below "
        f"the victims still wanted, {last.b:.0f}. "
        + f"{others} drew {lots} and lived. " * bool(spared)
        + f"{row.label} draws {last.whole} out of {last.high + 1:.0f}, and dies."
    )

    def cells(place: int) -> list[str]:
        each = draws[place]
        numbers = [f"{number:.0f}" for number in (each.high + 1, each.b, each.value)]
        return [f"{row.place}{each.a:.0f}", *numbers, "dies" if each.value < each.b else "lives"]

    def figure() -> Figure:
        headings = ["row", "rows left", "victims wanted", "draws", ""]
        table = table_of(headings, len(draws), cells, [len(spared)])
        return work.figure(("", [work.scene.strip(row)]), table=table)

    yield work.step(
        f"{row.label} draws {last.whole}", text, figure, row if last.value < last.b else None
    )


@explains(Dropping)
def _spared(work: Work, _event: Dropping) -> Iterator[Step]:
    """Once there are enough victims, the other rows' draws decide nothing."""
    work.waiting_draws = [each for each in work.waiting_draws if each.kind != Draw.VICTIM]
    yield from ()


@explains(Newcomer)
def _newcomer(work: Work, event: Newcomer) -> Iterator[Step]:
    encoding, setup, genes = work.encoding, work.scene.setup, event.insert.genes
    is_new = event.insert.after.place == Place.CHILDREN
    later = ["repaired"] * bool(work.scene.problem.repair)
    later += ["improved by local search"] * (setup["local_search.name"] != "none")
    then = f" and then {listing(later)}" * (bool(later) and not is_new)
    text = (
        f"Its genes are drawn at random ({work.scene.operator('initialisation')}){then}. They are "
        f"{encoding.short_text(genes) or listing(encoding.gene_texts(genes))}."
    )
    yield work.step("Its genes are drawn", text, lambda: event.figure)
