"""Runs a little of everything that MuGA ships, so that the kernels that it needs get compiled."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import engine
import resources
from engine.compiler import kernel_cache
from engine.compiler.kernels import CHECKING_BOUNDS
from engine.core.registry import all_components
from engine.playback.tracing import next_generation
from engine.setups.presets import FIRST_PRESET, described_presets
from engine.setups.variants import counterpart
from engine.support.errors import InputError
from engine.teaching.exercises.checking import check_exercise
from engine.teaching.lessons.lesson import read_lesson
from engine.teaching.lessons.playing import play
from engine.teaching.sandbox.state import SandboxState
from engine.timeline.loading import load
from engine.timeline.timeline import Timeline


def rehearsals() -> Iterator[tuple[str, Callable[[], object]]]:
    """Each piece of work with its name. What a new user is likeliest to need comes first."""
    presets = described_presets()
    for name, preset in presets.items():
        yield name, partial(_explore if preset.opens_in == "step_through" else _evolve, name)
    yield "the Multiset workspace", _use_sandbox
    for name in resources.catalogue("lessons"):
        yield f"lesson {name}", partial(_play_lesson, name)
    for name in presets:
        yield f"the steps of {name}", partial(_explore, name)
    for name in resources.catalogue("exercises"):
        yield f"exercise {name}", partial(check_exercise, name, students=1)
    for problem in all_components("problem"):
        yield problem.name, partial(_solve, problem.name)


def key() -> str:
    """It changes with every file of the engine, and with every setup or lesson that it ships."""
    package = Path(engine.__file__).parent
    files = sorted([*package.rglob("*.py"), *resources.FOLDER.rglob("*.toml")])
    return kernel_cache.key([], ([path.read_bytes() for path in files], CHECKING_BOUNDS))


def _evolve(source: Any) -> Timeline:
    timeline = Timeline(load(source))
    timeline.reach(1)
    _ = timeline.snapshot().notes  # A problem's baselines are found for these.
    return timeline


def _explore(source: Any) -> None:
    """Do what Step through, Compare and the extinction button do, where the setup allows it."""
    timeline = _evolve(source)
    with suppress(InputError):
        next_generation(timeline)
    with suppress(InputError):
        _evolve(counterpart(timeline.setup))
    with suppress(InputError):
        timeline.extinguish()


def _use_sandbox() -> None:
    state = SandboxState.of(_evolve(FIRST_PRESET).snapshot())
    _ = state.inserted(state.genotype(0))[0].removed(0).rescaled(2).measured


def _play_lesson(name: str) -> None:
    for page in read_lesson(name).pages:
        opening, _ = play(page)
        _explore(opening.start.setup)


def _solve(problem: str) -> None:
    """A user's own file or formula gets the same algorithm as the built-in problem of its kind."""
    with suppress(InputError):  # Some problems cannot do without a file.
        _evolve({"problem": {"name": problem}})
