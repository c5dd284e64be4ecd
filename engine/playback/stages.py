"""How each stage is presented. A new stage needs one entry here, and plays plainly without it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from engine.core.trace import Stage
from engine.playback import summaries
from engine.playback.event import Phase
from engine.playback.pseudocode import CodeLine, fitting, inserting, optional
from engine.playback.tables import Place
from engine.setups.setup import Setup
from engine.stages.roles import OPERATOR_ROLES


class Panel(NamedTuple):
    """A table that a stage reads or writes."""

    title: str
    place: Place
    frozen: bool = False
    """Whether it is shown as it was when the stage began, since the stage changes it in place."""


@dataclass(frozen=True)
class Presentation:
    product: str
    """A name for what the stage makes."""
    heading: str
    """The stage as one line of pseudocode."""
    purpose: str
    panels: Sequence[Panel]
    """The stage's inputs, then its output."""
    code: Sequence[CodeLine] = ()
    summary: Callable[[Phase], summaries.Summary] = summaries.plain


_PARENTS, _POOL = Panel("Parents", Place.PARENTS), Panel("Mating pool", Place.POOL)
_CHILDREN, _OFFSPRING = Panel("Children", Place.CHILDREN), Panel("Offspring", Place.OFFSPRING)
_SURVIVORS, _CHILDREN_BEFORE = Panel("Survivors", Place.SURVIVORS), _CHILDREN._replace(frozen=True)
_DROPPING = optional(1, "drop the rows with no copies", "drop")

_MATING = {role.stage for role in OPERATOR_ROLES.values() if role.is_part_of_mating}
_RANKING = (
    optional(1, "sort rows into fronts", "front"),
    optional(1, "offer front 1 to the archive", "archive-front"),
)

PRESENTATIONS = {
    Stage.PARENTS: Presentation("Parents", "parents ← the population", "", [_PARENTS]),
    Stage.BREEDING: Presentation(
        "Children",
        "children ← breed(parents)",
        "Breeding makes the children, in place of selection, crossover and mutation.",
        [_PARENTS, _CHILDREN],
        [
            optional(1, "choose the method", "method"),
            optional(1, "learn from the last generation", "learning"),
            CodeLine(1, "for each child:"),
            optional(2, "make it ({operator})", "newcomer"),
            optional(2, "make it ({operator})", "birth"),
        ],
        summaries.breeding,
    ),
    Stage.MIXING: Presentation(
        "Climbers",
        "if mating stalls: climb",
        "Mating has stalled, or the climbers lead, so they work first. They learn which bits "
        "belong together, and try them as groups.",
        [_PARENTS, _CHILDREN],
        [
            CodeLine(1, "the climbers set out", "climbers"),
            CodeLine(1, "flip single bits; keep what is no worse", "flips"),
            optional(1, "probe which bits interact", "probes"),
            CodeLine(1, "for each level of the pyramid:"),
            CodeLine(2, "join its donors; learn their groups", "tree"),
            CodeLine(2, "take groups; keep what is no worse", "groups"),
            CodeLine(1, "join the children", "hand-over"),
        ],
        summaries.mixing,
    ),
    Stage.SELECTION: Presentation(
        "Mating pool",
        "pool ← select(parents)",
        "Selection fills the mating pool with parents.",
        [_PARENTS, _POOL],
        [
            CodeLine(1, "for each place in the pool:"),
            optional(2, "pick a row ({operator})", "choice"),
            optional(2, "draw random indexes", "tournament"),
            optional(2, "search the row that holds each", "tournament"),
            optional(2, "the winner joins the pool", "tournament"),
        ],
        summaries.selection,
    ),
    Stage.CROSSOVER: Presentation(
        "Crossed",
        "children ← cross(pool)",
        "Crossover turns pairs from the mating pool into children.",
        [_POOL, _CHILDREN],
        [
            CodeLine(1, "for each pair in the pool:"),
            CodeLine(2, "with probability {probability}: cross ({operator})", "cross"),
            CodeLine(2, "otherwise: copy the pair", "copy"),
        ],
        summaries.crossover,
    ),
    Stage.MUTATION: Presentation(
        "Mutated",
        "mutate(children)",
        "Mutation makes random changes to the children.",
        [_CHILDREN_BEFORE, Panel("Mutated children", Place.CHILDREN)],
        [
            CodeLine(1, "for each child:"),
            CodeLine(2, "change it at random ({operator})", "mutation"),
            CodeLine(2, "if changed: forget its fitness", "mutation"),
        ],
        summaries.alteration,
    ),
    Stage.REPAIR: Presentation(
        "Repaired",
        "repair or reject(children)",
        "Repair makes each new child satisfy the constraints.",
        [_CHILDREN_BEFORE, Panel("Repaired children", Place.CHILDREN)],
        [
            CodeLine(1, "for each new child:"),
            CodeLine(2, "repair it", "repair", ["repairs"]),
            CodeLine(2, "if infeasible: reject it", "rejection", ["rejects"]),
            _DROPPING,
            CodeLine(1, "while places are empty: breed again", needs=["rejects"]),
            optional(1, "in the end, copy parents", "copy"),
        ],
        summaries.alteration,
    ),
    Stage.LOCAL_SEARCH: Presentation(
        "Improved",
        "improve(children)",
        "Local search improves each new child by small steps.",
        [_CHILDREN_BEFORE, Panel("Improved children", Place.CHILDREN)],
        [
            CodeLine(1, "for each new child:"),
            CodeLine(2, "try small steps ({operator})", "improvement"),
            optional(2, "count their evaluations", "trials"),
            optional(1, "in the end, copy parents", "copy"),
        ],
        summaries.local_search,
    ),
    Stage.EVALUATION: Presentation(
        "Evaluated",
        "offspring ← evaluate(children)",
        "Each child whose fitness is not known is evaluated.",
        [_CHILDREN_BEFORE, _OFFSPRING],
        [
            CodeLine(1, "insert each child in the offspring:", "insert", ["multiset"]),
            *inserting(2),
            CodeLine(1, "for each row of the offspring:"),
            CodeLine(2, "fitness known: keep it", "saved"),
            CodeLine(2, "not known: call the fitness function", "evaluation"),
            optional(1, "learn from how the children did", "learning"),
        ],
        summaries.evaluation,
    ),
    Stage.REPLACEMENT: Presentation(
        "Survivors",
        "survivors ← replace(parents, offspring)",
        "Replacement decides which parents and children survive.",
        [_PARENTS, _OFFSPRING, _SURVIVORS],
        [
            CodeLine(1, "until the survivors have {size:,} rows:", needs=["duel"]),
            optional(2, "draw a parent and a child", "duel"),
            optional(2, "move the fitter to the survivors", "duel"),
            *inserting(3, "duel"),
            CodeLine(2, "if a side is empty: no duel", "keep", ["duel", "keep"]),
            optional(1, "insert a child with no contest", "arrival"),
            optional(1, "a child duels for a row ({operator})", "crowding"),
            CodeLine(1, "insert rows in the survivors ({operator})", "keep", ["no duel"]),
            *inserting(2, "no duel"),
            optional(1, "while some rows have no front:", "front"),
            optional(2, "those that no other dominates form the next", "front"),
            optional(2, "measure their crowding distances", "front"),
            optional(1, "offer front 1 to the archive", "archive-front"),
            optional(1, "eliminate losers, to fit", "elimination"),
            optional(1, "join neighbours, to fit", "absorption"),
            _DROPPING,
        ],
        summaries.replacement,
    ),
    Stage.RESCALING: Presentation(
        "Rescaled",
        "rescale(survivors)",
        "Rescaling cuts the copies back, so that no row takes over.",
        [_SURVIVORS._replace(frozen=True), Panel("Rescaled", Place.SURVIVORS)],
        [
            CodeLine(1, "for each row:", needs=["an operator"]),
            CodeLine(2, "copies ← copies ÷ {factor}, rounded up", "copies", ["a factor"]),
            CodeLine(2, "copies ← new copies ({operator})", "copies", ["an operator", "no factor"]),
        ],
        summaries.rescaling,
    ),
    Stage.EXTINCTION: Presentation(
        "Extinction",
        "if the trigger fires: extinction",
        "An extinction clears the way for new genotypes.",
        [
            Panel("Before", Place.SURVIVORS, frozen=True),
            Panel("Archive", Place.ARCHIVE),
            Panel("After", Place.SURVIVORS),
        ],
        [
            CodeLine(1, "decide how many rows die", "extinction"),
            CodeLine(1, "archive the best rows", "archive"),
            CodeLine(1, "kill rows at random", "kill"),
            CodeLine(1, "drop the rows with no copies", "drop"),
            CodeLine(1, "bring back the archive", "reseed", ["reseeds"]),
            CodeLine(1, "fill up with random newcomers", "newcomer"),
            CodeLine(1, "evaluate them", "evaluation"),
            *_RANKING,
        ],
        summaries.extinction,
    ),
    Stage.MIGRATION: Presentation(
        "Migration",
        "if it is due: migration",
        "Every island has made this generation, and now they exchange migrants.",
        [
            Panel("Before", Place.SURVIVORS, frozen=True),
            Panel("Immigrants", Place.IMMIGRANTS),
            Panel("After", Place.SURVIVORS),
        ],
        [
            CodeLine(1, "send copies of the best rows", "emigration"),
            CodeLine(1, "for each migrant that arrives:"),
            optional(2, "genotype found: add to its copies", "same row"),
            optional(2, "a place is free: take it", "new row"),
            CodeLine(2, "fitter than the worst row: replace it", "settles"),
            CodeLine(2, "otherwise: turn it away", "turned away"),
            *_RANKING,
        ],
        summaries.migration,
    ),
}


def presentation_of(phase: Phase) -> Presentation:
    """The stage's entry, adapted to the phase's setup and round."""
    scene, stage = phase.scene, phase.stage
    shown = PRESENTATIONS.get(stage) or _plain(phase)
    purpose, panels = shown.purpose, shown.panels
    if stage in (Stage.BREEDING, Stage.SELECTION) and phase.round > 1:
        more = "parents are selected" if stage == Stage.SELECTION else "are bred"
        purpose = f"Rejected children left empty places, so more {more}."
    elif stage == Stage.REPAIR and scene.problem.rejecting:
        purpose = "Each new child is checked against the constraints, and rejected if it fails."
    elif stage == Stage.EVALUATION and scene.merging:
        purpose = (
            "The children are inserted in a multiset, the offspring. Equal children share a "
            "row, and so they share one evaluation."
        )
    if phase.only_rejects:
        shown = replace(shown, product="Feasible")
        panels = [_CHILDREN_BEFORE, Panel("Feasible children", Place.CHILDREN)]
    if not scene.merging:
        panels = [
            panel._replace(place=Place.CHILDREN) if panel.place == Place.OFFSPRING else panel
            for panel in panels
        ]
    return replace(shown, purpose=purpose, panels=panels)


def code_of(phase: Phase) -> list[CodeLine]:
    """The stage's heading, then the lines under it."""
    shown = presentation_of(phase)
    return [CodeLine(0, shown.heading), *fitting(shown.code, phase)]


def _plain(phase: Phase) -> Presentation:
    """A stage with no entry is taken to change the newest table at its point in a generation."""
    stage, name = phase.stage, phase.name
    table = _CHILDREN if stage < Stage.EVALUATION else _OFFSPRING
    table = table if stage < Stage.REPLACEMENT else _SURVIVORS
    panels = [Panel("Before", table.place, frozen=True), Panel("After", table.place)]
    return Presentation(name, f"{stage}({table.title.lower()})", f"{name} begins.", panels)


def stages_of(setup: Setup, is_mated: bool = True) -> list[Stage]:
    """The stages that a generation of this setup goes through.

    A breeding operator that can mate may do so in only some generations.
    """
    used = {OPERATOR_ROLES[role].stage: setup[role]["name"] for role in setup.roles_in_use}
    if not is_mated:
        used = {stage: name for stage, name in used.items() if stage not in _MATING}
    elif Stage.SELECTION in used:
        del used[Stage.BREEDING]  # Selection, crossover and mutation are shown in its place.
    # A multiset's rescaling is shown even if it does nothing, since the paper has it.
    stages = {stage for stage, name in used.items() if name != "none" or stage == Stage.RESCALING}
    stages |= {Stage.PARENTS, Stage.EVALUATION}
    if setup.problem.repairs or setup.problem.rejecting:
        stages.add(Stage.REPAIR)
    if setup["breeding.name"] == "linkage-learning":
        stages.add(Stage.MIXING)
    if setup.islands > 1 and setup["islands.migrants"]:
        stages.add(Stage.MIGRATION)
    return [stage for stage in Stage if stage in stages]
