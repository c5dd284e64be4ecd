"""Several whole runs, and the numbers that sum them up."""

from collections.abc import Iterator
from statistics import median
from typing import Annotated

from engine.core.parameters import Param
from engine.playback.steps.work import Step
from engine.simulation.simulation import Simulation
from engine.support.wording import count
from engine.teaching.exercises.answers import real, shown, whole
from engine.teaching.exercises.case import Case, Value, kind, need
from engine.teaching.exercises.sample import Sample, across, added, table

MAX_EVALUATIONS = 5000
Runs = Annotated[int, Param("Runs of each setup.", 3, 12)]


def _results(sample: Sample, simulation: Simulation, runs: int) -> tuple[list[int], list[bool]]:
    """The evaluations that each run spent, and whether it found the optimum with them."""
    budget = simulation.setup["stop.evaluations"]
    need(
        budget and budget <= MAX_EVALUATIONS,
        f"stop.evaluations must be {MAX_EVALUATIONS:,} or less",
    )
    need(simulation.setup["stop.seconds"] is None, "stop.seconds would differ between machines")
    spent, found = [], []
    for _ in range(runs):
        simulation.restart(sample.pick(range(1 << 50)))
        simulation.step(budget)
        needed = simulation.core.evaluations_to_optimum
        found.append(needed > 0)
        spent.append(needed if needed > 0 else simulation.evaluations)
    return spent, found


@kind
def successes(sample: Sample, runs: Runs = 8) -> Case:
    """Runs of which some find the optimum within the budget."""
    spent, found = _results(sample, sample.simulation, runs)
    wins, total = sum(found), sum(spent)
    need(1 < wins < runs, "fewer than two runs find the optimum, or all do")
    columns = {"run": range(1, runs + 1), "evaluations": spent}
    results = table((), **columns, optimum_found=["yes" if each else "no" for each in found])
    values: dict[str, Value] = {
        "results": across(results),
        "rate": real(wins / runs),
        "expected": real(total / wins, decimals=1),
    }

    def working() -> Iterator[Step]:
        text = f"{wins} of the {runs} runs succeed, so the success rate is {shown(wins / runs)}."
        yield sample.step("The success rate", text, table=results)
        if sample.asked == "rate":
            return
        text = (
            f"Failed runs cost evaluations too. All the runs together spent {total:,}, for "
            f"{count(wins, 'success', 'successes')}. That is {shown(total / wins)} for each."
        )
        yield sample.step("The evaluations for one success", text, table=results)

    return Case(values, working)


@kind
def runs(sample: Sample, runs: Runs = 6) -> Case:
    """The evaluations that each run needs to find the optimum, perhaps beside another setup's."""
    sides = [_results(sample, each, runs) for each in (sample.simulation, sample.versus) if each]
    need(all(all(found) for _, found in sides), "a run does not find the optimum")
    own, *others = (spent for spent, _ in sides)
    order = sorted(own + [each for spent in others for each in spent])
    need(len(set(order)) == len(order), "two runs tie")
    columns = dict(zip("AB", (own, *others), strict=False)) if others else {"evaluations": own}
    values: dict[str, Value] = {
        "results": across(table((), run=range(1, runs + 1), **columns)),
        "median": real(median(own), decimals=1),
        "mean": real(sum(own) / runs, decimals=1),
    }
    ranks = sorted(order.index(each) + 1 for each in own)
    wins = [sum(each < theirs for spent in others for theirs in spent) for each in own]
    if others:
        need(0 < sum(wins) < runs * runs, "one setup wins every comparison")
        values |= {"rank_sum": whole(sum(ranks)), "superiority": real(sum(wins) / runs**2)}

    def working() -> Iterator[Step]:
        if sample.asked in ("median", "mean"):
            middle = sorted({(runs - 1) // 2, runs // 2})
            how = "the middle one" if runs % 2 else "halfway between the middle two"
            text = (
                f"Put the runs in order. The median is {how}: {shown(median(own))}. The mean is "
                f"{sum(own):,} ÷ {runs} = {shown(sum(own) / runs)}."
            )
            yield sample.step("The median", text, table=table(middle, evaluations=sorted(own)))
            return
        pooled = table(
            [rank - 1 for rank in ranks], rank=range(1, len(order) + 1), evaluations=order,
            setup=["AB"[each not in own] for each in order],
        )  # fmt: skip
        text = (
            f"Rank all the runs together. The ranks of A add up to {added(ranks)} = {sum(ranks)}."
        )
        yield sample.step("The ranks", text, table=pooled)
        if sample.asked == "rank_sum":
            return
        text = (
            f"Each run of A meets each run of B, in {runs * runs} pairs. A needs fewer evaluations "
            f"in {added(wins)} = {sum(wins)} of them, which is a share of "
            f"{shown(sum(wins) / runs**2)}."
        )
        yield sample.step("The pairs", text, table=table(A=own, runs_of_B_that_it_beats=wins))

    return Case(values, working)
