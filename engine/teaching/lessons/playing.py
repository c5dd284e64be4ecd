"""What a page does to a run, and how it judges the outcome."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from engine.playback import Playback
from engine.simulation.snapshot import Snapshot
from engine.teaching.lessons.facts import COMPARED, QUOTE, Facts, event_facts, facts_of
from engine.teaching.lessons.lesson import Page
from engine.teaching.lessons.theory import THEORIES
from engine.teaching.sandbox.state import SandboxState
from engine.timeline.loading import load
from engine.timeline.timeline import Timeline


def open_page(page: Page) -> Timeline:
    """Start the page's run, and take it to the generation in which the question is asked."""
    changes = dict(page.changes)
    if page.first:
        changes["population.first"] = list(Counter(page.first).elements())
    setup = load(page.setup, changes).afresh()
    timeline = Timeline(
        setup.changed({"stop": {"generations": page.start + page.run} if page.run else {}})
    )
    timeline.reach(page.start)
    return timeline


def edit(page: Page, timeline: Timeline) -> None:
    """Insert and remove what the page names, as an edit of the run."""
    sandbox = SandboxState.of(timeline.snapshot())
    if page.insert is not None:
        sandbox = sandbox.inserted(page.insert)[0]
    if page.remove is not None:
        sandbox = sandbox.removed(page.remove)
    timeline.edit("the lesson's change", state=sandbox.measured.state)


@dataclass(frozen=True)
class Outcome:
    right_answers: tuple[str, ...]
    explanation: str
    as_claimed: bool
    """It is False if this run is an exception to what the explanation says."""


def judge(
    page: Page, start: Snapshot, end: Snapshot, compared: Snapshot | None, playback: Playback | None
) -> Outcome:
    facts: Facts = facts_of(start, "start.") | facts_of(end)
    if compared:
        for prefix in COMPARED:
            facts |= facts_of(compared, prefix)
    if playback:
        facts |= event_facts(playback)
    if page.theory:
        now = np.array([float(end.generation)])
        facts["theory"] = float(THEORIES[page.theory].expected(start, now)[0])

    return Outcome(
        tuple(text for text, tests in page.answers.items() if all(t.holds(facts) for t in tests)),
        QUOTE.sub(lambda found: _quoted(facts.get(found[1], np.nan)), page.explanation),
        all(claim.holds(facts) for claim in page.claims),
    )


def _quoted(value: float) -> str:
    if np.isnan(value):
        return "?"
    if value % 1 == 0:
        return f"{value:,.0f}"
    return f"{value:.3g}" if abs(value) < 1 else f"{value:,.6g}"
