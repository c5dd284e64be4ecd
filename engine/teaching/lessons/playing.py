"""What a page does to a run, and how it judges the outcome."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from engine.debugging.schema_theorem import pool_shares, predict
from engine.playback import Playback
from engine.playback.event import Event
from engine.playback.steps.work import Step
from engine.playback.tracing import next_generation
from engine.setups.setup import Setup
from engine.setups.variants import Variant, counterpart
from engine.simulation.schema import Schema
from engine.simulation.snapshot import Snapshot
from engine.support.wording import count
from engine.teaching.lessons.facts import (
    COMPARED,
    QUOTE,
    Facts,
    counted_schemata,
    event_facts,
    facts_of,
)
from engine.teaching.lessons.lesson import Page
from engine.teaching.lessons.measuring import measure_page
from engine.teaching.lessons.theory import THEORIES
from engine.teaching.sandbox import steps as sandbox
from engine.teaching.sandbox.state import SandboxState
from engine.timeline.compared_run import ComparedRun
from engine.timeline.loading import load
from engine.timeline.timeline import Timeline


def open_page(page: Page) -> Timeline:
    """Start the page's run, and take it to the generation in which the question is asked."""
    setup = load(page.setup, page.all_changes).afresh()
    timeline = Timeline(
        setup.changed({"stop": {"generations": page.start + page.run} if page.run else {}})
    )
    timeline.reach(page.start)
    return timeline


def compared_setup(page: Page, setup: Setup) -> Setup:
    return setup.changed(page.compared_changes) if page.compared_changes else counterpart(setup)


@dataclass(frozen=True, eq=False)
class Opening:
    """What is known of a page before its question is answered."""

    start: Snapshot
    playback: Playback | None = None
    """The next generation, if the page shows an event."""
    event: Event | None = None
    steps: tuple[Step, ...] = ()
    """The inner steps of that event."""
    operations: tuple[sandbox.Operation, ...] = ()
    """The page's insert, removal and rescaling, in that order."""

    @classmethod
    def of(cls, page: Page, timeline: Timeline) -> "Opening":
        start = timeline.snapshot()
        # A schema that does not fit the problem is refused now, and not after the answer.
        for schema in filter(None, (page.schema, *counted_schemata(page.names))):
            Schema.parse(schema, start.problem.encoding)
        playback = next_generation(timeline, page.island) if page.event else None
        events = [each for each in playback.events if each.kind == page.event] if playback else []
        event = events[page.occurrence - 1] if page.occurrence <= len(events) else None
        steps = tuple(playback.steps(event)) if playback and event else ()
        return cls(start, playback, event, steps, _operations(page, start))

    def missing_event(self, page: Page) -> str:
        """A sentence if the run lacks the event or the step that the page names."""
        if self.playback and not self.event:
            found = count(sum(each.kind == page.event for each in self.playback.events), "event")
            return (
                f"Generation {self.playback.generation:,} has {found} of the kind "
                f"'{page.event}', and the page shows number {page.occurrence:,}."
            )
        if page.step > max(1, len(self.steps)):
            found = count(len(self.steps), "inner step")
            return f"The event has {found}, and the page shows number {page.step:,}."
        return ""

    def edit(self, timeline: Timeline) -> None:
        """Make the page's operations, as an edit of the run."""
        timeline.edit("the lesson's change", state=self.operations[-1].result.measured.state)


def _operations(page: Page, start: Snapshot) -> tuple[sandbox.Operation, ...]:
    made: list[sandbox.Operation] = []

    def latest() -> SandboxState:
        return made[-1].result if made else SandboxState.of(start)

    if page.insert is not None:
        made.append(sandbox.insert(latest(), page.insert))
    if page.remove is not None:
        made.append(sandbox.remove(latest(), page.remove))
    if page.rescale is not None:
        made.append(sandbox.rescale(latest(), page.rescale))
    return tuple(made)


@dataclass(frozen=True)
class Outcome:
    right_answers: tuple[str, ...]
    explanation: str
    failed_claims: tuple[str, ...]
    """If there are any, this run is an exception to what the explanation says."""
    facts: Mapping[str, float]
    """The numbers that the page quotes or tests. One that the run lacks is NaN."""


def judge(
    page: Page,
    opening: Opening,
    end: Snapshot,
    compared: Snapshot | None = None,
    measured: Facts | None = None,
) -> Outcome:
    """`measured` holds the numbers of the page's bench or study."""
    start, names = opening.start, page.names
    facts = facts_of(start, "start.", names) | facts_of(end, "", names) | (measured or {})
    if compared:
        for prefix in COMPARED:
            facts |= facts_of(compared, prefix, names)
    if opening.playback:
        facts |= event_facts(opening.playback, opening.event)
    if page.theory:
        now = np.array([float(end.generation)])
        facts["theory"] = float(THEORIES[page.theory].expected(start, now)[0])
    rows = start.state.population
    if page.schema and (shares := pool_shares(start.setup, rows)) is not None:
        schema = Schema.parse(page.schema, start.problem.encoding)
        facts["bound"] = round(predict(start.setup, schema, rows, shares).bound, 1)
    used = {name: float(facts.get(name, math.nan)) for name in names}
    return Outcome(
        tuple(text for text, tests in page.answers.items() if all(t.holds(used) for t in tests)),
        QUOTE.sub(lambda found: quoted(used[found[1]], *found.groups()), page.explanation),
        tuple(claim.text for claim in page.claims if not claim.holds(used)),
        used,
    )


def play(page: Page) -> tuple[Opening, Outcome]:
    """Do all that answering the page does in the window."""
    timeline = open_page(page)
    opening, second = Opening.of(page, timeline), None
    if page.compare:
        variant = Variant.between(timeline.setup, compared_setup(page, timeline.setup))
        second = ComparedRun(timeline, variant if page.compared_changes else counterpart)
    if page.edits:
        opening.edit(timeline)
    timeline.reach(page.start + page.run)
    if second:
        second.follow()
    compared = second.timeline.snapshot() if second else None
    measured = measure_page(page, opening.start).facts
    return opening, judge(page, opening, timeline.snapshot(), compared, measured)


def quoted(value: float, name: str = "", places: str | None = None) -> str:
    if math.isnan(value):
        return "?"
    if name.endswith(("_share", ".success")):
        return f"{100 * value:.{places or 0}f}%"
    if places:
        return f"{value:,.{places}f}"
    if value % 1 == 0:
        return f"{value:,.0f}"
    return f"{value:.3g}" if abs(value) < 1 else f"{value:,.6g}"
