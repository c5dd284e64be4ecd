"""The pseudocode of a generation, written for its setup and for what its operators did."""

from typing import NamedTuple

from engine.core.trace import Stage
from engine.playback.event import Phase


class CodeLine(NamedTuple):
    depth: int
    text: str
    key: str = ""
    """The line is lit by an event that has this among its `lines`."""


HEADINGS = {
    Stage.PARENTS: "parents ← the population",
    Stage.BREEDING: "children ← breed(parents)",
    Stage.SELECTION: "pool ← select(parents)",
    Stage.CROSSOVER: "children ← cross(pool)",
    Stage.MUTATION: "mutate(children)",
    Stage.REPAIR: "repair or reject(children)",
    Stage.LOCAL_SEARCH: "improve(children)",
    Stage.EVALUATION: "offspring ← evaluate(children)",
    Stage.REPLACEMENT: "survivors ← replace(parents, offspring)",
    Stage.RESCALING: "rescale(survivors)",
    Stage.EXTINCTION: "if the trigger fires: extinction",
}


def body(phase: Phase) -> list[CodeLine]:
    """The lines under a stage's heading.

    Operators differ, and a plug-in may do anything, so a block appears if its events occur.
    """
    scene, setup = phase.scene, phase.scene.setup
    seen = {key for event in phase.events for key in event.lines}
    role = str(phase.stage)
    name = scene.operator(role) if role in setup.components else ""
    chance, factor = setup["crossover"].get("probability"), setup["rescaling"].get("factor")

    def when(condition: object, *lines: tuple[int, str] | tuple[int, str, str]) -> list[CodeLine]:
        return [CodeLine(*line) for line in lines] if condition else []

    def inserting(condition: object, depth: int) -> list[CodeLine]:
        return when(
            condition and scene.merging,
            (depth, "genotype found: add to its copies", "same row"),
            (depth, "not found: start a new row", "new row"),
        )

    dropping = when("drop" in seen, (1, "drop the rows with no copies", "drop"))
    match phase.stage:
        case Stage.BREEDING:
            return [
                CodeLine(1, "for each place among the children:"),
                CodeLine(2, f"make a child ({name})", "newcomer"),
            ]
        case Stage.LOCAL_SEARCH:
            return [
                CodeLine(1, "for each new child:"),
                CodeLine(2, f"search its neighbourhood ({name})", "improvement"),
                CodeLine(2, "count the evaluations that this takes", "improvement"),
            ]
        case Stage.SELECTION:
            return [
                CodeLine(1, "for each place in the pool:"),
                *when("choice" in seen, (2, f"pick a row ({name})", "choice")),
                *when(
                    "tournament" in seen,
                    (2, "draw random indexes", "tournament"),
                    (2, "search the row that holds each", "tournament"),
                    (2, "the winner joins the pool", "tournament"),
                ),
            ]
        case Stage.CROSSOVER:
            return [
                CodeLine(1, "for each pair in the pool:"),
                CodeLine(2, f"with probability {chance}: cross ({name})", "cross"),
                CodeLine(2, "otherwise: copy the pair", "copy"),
            ]
        case Stage.MUTATION:
            return [
                CodeLine(1, "for each child:"),
                CodeLine(2, f"change it at random ({name})", "mutation"),
                CodeLine(2, "if changed: forget its fitness", "mutation"),
            ]
        case Stage.REPAIR:
            return [
                CodeLine(1, "for each new child:"),
                *when(scene.problem.repair, (2, "repair it", "repair")),
                *when(scene.problem.rejecting, (2, "if infeasible: reject it", "rejection")),
                *dropping,
                *when(scene.problem.rejecting, (1, "while places are empty: breed again")),
                *when("copy" in seen, (1, "in the end, copy parents", "copy")),
            ]
        case Stage.EVALUATION:
            return [
                *when(scene.merging, (1, "insert each child in the offspring:", "insert")),
                *inserting(True, 2),
                CodeLine(1, "for each row of the offspring:"),
                CodeLine(2, "fitness known: keep it", "saved"),
                CodeLine(2, "not known: call the fitness function", "evaluation"),
            ]
        case Stage.REPLACEMENT:
            size, duelling = setup["population.size"], "duel" in seen
            return [
                *when(
                    duelling,
                    (1, f"until the survivors have {size:,} rows:"),
                    (2, "draw a parent and a child", "duel"),
                    (2, "move the fitter to the survivors", "duel"),
                ),
                *inserting(duelling, 3),
                *when(duelling and "keep" in seen, (2, "if a side is empty: no duel", "keep")),
                *when("arrival" in seen, (1, "insert a child with no contest", "arrival")),
                *when("crowding" in seen, (1, "a child duels for a similar row", "crowding")),
                *when(not duelling, (1, f"insert rows in the survivors ({name})", "keep")),
                *inserting(not duelling, 2),
                *when("elimination" in seen, (1, "eliminate losers, to fit", "elimination")),
                *when("absorption" in seen, (1, "join neighbours, to fit", "absorption")),
                *dropping,
            ]
        case Stage.RESCALING:
            rule = f"copies ÷ {factor}, rounded up" if factor else f"new copies ({name})"
            return when(name != "none", (1, "for each row:"), (2, f"copies ← {rule}", "copies"))
        case Stage.EXTINCTION:
            return [
                CodeLine(1, "decide how many rows die", "extinction"),
                CodeLine(1, "archive the best rows", "archive"),
                CodeLine(1, "kill rows at random", "kill"),
                CodeLine(1, "drop the rows with no copies", "drop"),
                *when(setup["extinction"].get("reseed"), (1, "bring back the archive", "reseed")),
                CodeLine(1, "fill up with random newcomers", "newcomer"),
                CodeLine(1, "evaluate them", "evaluation"),
            ]
    return []
