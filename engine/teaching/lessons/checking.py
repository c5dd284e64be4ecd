"""Plays a lesson's pages without a window, and says what a student would find wrong."""

import math
from dataclasses import dataclass, replace

from engine.simulation.statistics import is_own
from engine.support.errors import InputError
from engine.support.wording import listing
from engine.teaching.lessons.lesson import Page
from engine.teaching.lessons.pictures import pictures_in, read_picture
from engine.teaching.lessons.playing import Opening, Outcome, play, quoted


@dataclass(frozen=True)
class PageReport:
    title: str
    answer: str
    """The answer that is right under the page's own seed."""
    faults: tuple[str, ...]
    seeds: int
    """The number of other seeds that were tried."""
    as_claimed: int
    """On this many of them, every claim held."""
    same_answer: int

    @property
    def text(self) -> str:
        said = [f"The answer is “{self.answer}”."] if self.answer else []
        if self.seeds:
            same = f" and that answer is right on {self.same_answer}" if self.answer else ""
            said.append(f"Of {self.seeds} other seeds, the claims hold on {self.as_claimed}{same}.")
        return "\n    ".join((self.title or "(no title)", *said, *self.faults))


def check_page(page: Page, seeds: int = 0) -> PageReport:
    """Play a page, and then again under that many other seeds."""
    opening, outcome = play(page)
    faults = [*_faults_of_views(page, opening), *_faults_of_outcome(page, outcome)]
    others = [
        play(replace(page, changes={**page.changes, "seed": opening.start.setup.seed + step}))[1]
        for step in range(1, 1 + seeds * page.acts)
    ]
    as_claimed = sum(not each.failed_claims for each in others)
    if others and as_claimed <= len(others) / 2:
        faults.append("The claims do not hold on most seeds.")
    same = sum(each.right_answers == outcome.right_answers for each in others)
    answer = " / ".join(outcome.right_answers)
    return PageReport(page.title, answer, tuple(faults), len(others), as_claimed, same)


def _faults_of_views(page: Page, opening: Opening) -> list[str]:
    faults = [opening.missing_event(page)]
    for name in (*page.show, *page.then):
        if is_own(name) and name not in opening.start.statistics:
            faults.append(f"This run has no statistic {name} to plot.")
    for name in pictures_in(page.text + page.explanation):
        try:
            read_picture(page.folder, name)
        except InputError as error:
            faults.append(str(error))
    return list(filter(None, faults))


def _faults_of_outcome(page: Page, outcome: Outcome) -> list[str]:
    faults, right = [], outcome.right_answers
    if lacking := [name for name, value in outcome.facts.items() if math.isnan(value)]:
        faults.append(f"This run has no value for {listing(lacking)}.")
    if page.question and len(right) != 1:
        faults.append("Several answers are right." if right else "No answer is right.")
    faults += [f"The claim “{claim}” is false." for claim in outcome.failed_claims]
    if faults:
        values = (f"{name} = {quoted(value)}" for name, value in outcome.facts.items())
        faults.append(f"The run gave {', '.join(values)}.")
    return faults
