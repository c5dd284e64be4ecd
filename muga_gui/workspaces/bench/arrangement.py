"""What is on the bench. This module uses no Qt."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from engine.bench import Sample, Subject, random_sample
from engine.bench.roles import BENCH_ROLES
from engine.bench.subject import calls_other_roles
from engine.core.problem import Problem
from engine.core.registry import Component, components
from engine.problems.ioh_suites import usable_problems
from engine.setups.objectives import operator_misfit, operators_for
from engine.setups.setup import Setup
from engine.support.errors import InputError
from engine.timeline.loading import load


@dataclass(frozen=True, eq=False)
class Arrangement:
    """Each role remembers its operators and its parents."""

    setup: Setup
    """Its problem is the bench's, and its operators are offered first."""
    role: str = "crossover"
    comparing: bool = False
    seed: int = 1
    sample_seed: int = 0
    chosen: Mapping[tuple[str, int], Subject] = field(default_factory=dict)
    """The chosen operators, by role and side. One that does not fit the problem is kept."""
    samples: Mapping[str, Sample] = field(default_factory=dict)
    """The samples that the user has edited or taken from a run, by role."""

    @property
    def problem(self) -> Problem:
        return self.setup.problem

    @cached_property
    def offered(self) -> dict[str, Component]:
        found = operators_for(self.role, self.problem)
        return {
            name: component
            for name, component in found.items()
            if name != "none" and not calls_other_roles(component)
        }

    @cached_property
    def subjects(self) -> tuple[Subject, ...]:
        first = self._subject(0, None)
        return (first, self._subject(1, first)) if self.comparing else (first,)

    @cached_property
    def sample(self) -> Sample:
        if self.role in self.samples:
            return self.samples[self.role]
        clones = any(subject.counts_clones for subject in self.subjects)
        return random_sample(self.problem.encoding, self.role, self.sample_seed, clones)

    def _subject(self, side: int, first: Subject | None) -> Subject:
        of_run = Subject.of_setup(self.setup, self.role)
        for wish in (self.chosen.get((self.role, side)), None if first else of_run):
            if wish and wish.name in self.offered:
                return _current(wish, self.offered[wish.name])
        others = (each for name, each in self.offered.items() if not first or name != first.name)
        return Subject.of(next(others, next(iter(self.offered.values()))))

    @property
    def is_outdated(self) -> bool:
        """Whether a plug-in of this role has come, gone or been reloaded."""
        return self.offered != replace(self).offered

    @property
    def problem_is_outdated(self) -> bool:
        component = self.setup.components["problem"]
        return components("problem").get(component.name, component) is not component

    def with_subject(self, side: int, subject: Subject) -> "Arrangement":
        return replace(
            self, role=subject.role, chosen={**self.chosen, (subject.role, side): subject}
        )

    def with_value(self, side: int, key: str, value: Any) -> "Arrangement":
        if key == "name":
            return self.with_subject(side, Subject.of(self.offered[value]))
        return self.with_subject(side, self.subjects[side].changed(**{key: value}))

    def with_sample(self, sample: Sample) -> "Arrangement":
        return replace(self, samples={**self.samples, self.role: sample})

    def with_random_sample(self) -> "Arrangement":
        kept = {role: sample for role, sample in self.samples.items() if role != self.role}
        return replace(self, samples=kept, sample_seed=self.sample_seed + 1)

    def with_problem_of(self, setup: Setup) -> "Arrangement":
        same_genes = setup.problem.encoding == self.problem.encoding
        kept = {(role, 0): Subject.of_setup(self.setup, role) for role in BENCH_ROLES}
        samples = self.samples if same_genes else {}
        return replace(self, setup=setup, samples=samples, chosen={**kept, **self.chosen})

    def following(self, old: Setup, new: Setup) -> "Arrangement":
        """Take over whatever the run's setup has changed, and keep the rest."""
        changed = [role for role in BENCH_ROLES if old[role] != new[role]]
        result = self.with_problem_of(new) if old["problem"] != new["problem"] else self
        taken = {(role, 0): Subject.of_setup(new, role) for role in changed}
        return replace(result, chosen={**result.chosen, **taken})


def problem_for(component: Component) -> Setup:
    """A setup with a problem that the operator fits. The best-known problems are tried first."""
    for name in ("onemax", "sphere", "tsp", "mastermind", *usable_problems()):
        with suppress(InputError):  # a plug-in's problem may not load with its defaults
            setup = load({"problem": {"name": name}})
            if component.fits(setup.problem.encoding) and not operator_misfit(
                component, setup.problem
            ):
                return setup
    raise InputError(f"No problem has an encoding that {component.role} '{component.name}' takes.")


def _current(subject: Subject, component: Component) -> Subject:
    """Carry the user's values over to a reloaded plug-in, or to a namesake of another encoding."""
    if component is subject.component:
        return subject
    before = subject.component.parameters
    given = {
        name: value
        for name, value in subject.values.items()
        if name in component.parameters and value != before[name].default
    }
    try:
        return Subject.of(component, **given)
    except InputError:
        return Subject.of(component)
