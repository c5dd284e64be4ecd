"""Whether a plug-in keeps something between calls, and whether that changes what it does."""

import io
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import dataclass, replace

import numpy as np

from engine.bench.checks.examples import values_text
from engine.bench.checks.findings import Check, Finding
from engine.bench.checks.probe import Probe, fitting_encodings
from engine.bench.checks.short_runs import ShortRun, encodings_to_try
from engine.bench.evaluator import Evaluator, default_problem
from engine.bench.roles import BENCH_ROLES
from engine.bench.subject import Subject
from engine.core.encoding import Encoding
from engine.core.registry import Component
from engine.plugins import state
from engine.plugins.components import Plugin
from engine.plugins.loading import plugins
from engine.plugins.neighbours import forget
from engine.plugins.pickling import run_again
from engine.plugins.source import PluginFile
from engine.support.errors import InputError, RunError

_ROUNDS = 20
_LENGTH = 33
_GENOTYPES = 4
_CURE = (
    "A run that is rewound, saved or continued does not take that along, so it goes differently. "
    "Work the value out from the function's arguments, such as `generation`, or have the run keep "
    'it, by giving the decorator `state={"name": first value}`.'
)


@dataclass(frozen=True)
class Calls:
    """It calls a component on fixed inputs, and gives what the component returned."""

    encodings: Sequence[Encoding]
    cancelled: Callable[[], bool]
    subject: Subject | None = None
    """This operator keeps its parameter values. The others have their defaults."""

    def __call__(self, plugin: Plugin) -> object:
        if plugin.role == "problem":
            problem = default_problem(plugin)
            genes = problem.encoding.random(_GENOTYPES, np.random.default_rng(0))
            scores = Evaluator(problem, 0, self.cancelled).scores(genes)
            return values_text(problem.sign * scores)
        if plugin.role not in BENCH_ROLES:
            encoding = encodings_to_try(plugin, self.encodings)[0]
            return ShortRun(plugin, encoding, 0, self.cancelled).generations()
        subject = Subject.of(plugin)
        if self.subject and (self.subject.role, self.subject.name) == (plugin.role, plugin.name):
            subject = replace(self.subject, component=plugin)
        probe = Probe(subject, fitting_encodings(plugin, self.encodings)[0], 0, self.cancelled)
        return [probe.eager.harness(each).apply(_ROUNDS) for each in probe.samples(_LENGTH)]


def variables_of(plugin: Component) -> state.Fingerprints:
    """A hash of each variable that a plug-in keeps. A built-in component keeps none."""
    if not isinstance(plugin, Plugin):
        return {}
    return state.fingerprints([plugin], plugin.code.file.neighbours if plugin.code.file else ())


def check_state(plugin: Plugin, before: state.Fingerprints, behaviour: Calls) -> Finding:
    """`before` holds the plug-in's variables from before the other checks called it."""
    after = variables_of(plugin)
    changed = state.changed(before, after)
    if not changed and not state.unreadable(after):
        return Check.STATE.passed()
    names = ", ".join(sorted({f"`{name}`" for _, name in changed or state.unreadable(after)}))
    message = f"Calling it {'changes' if changed else 'may change'} what {names} holds."
    for other in _companions(plugin):
        with suppress(InputError, RunError):  # the other checks report errors
            if _is_affected(other, plugin, behaviour):
                effect = f"The {other.role} '{other.name}' then gives other results."
                return Check.STATE.failed(f"{message} {effect} {_CURE}", (("changes", names),))
    if not changed:
        return Check.STATE.passed()
    return Check.STATE.warned(
        f"{message} No result was seen to depend on that, so it may be a harmless count or cache. "
        "It is not rewound or saved with a run.",
        (("changes", names),),
    )


def check_loading(plugin: Plugin, behaviour: Calls) -> Finding:
    """Whether the next launch would get the same component from its file."""
    file = plugin.code.file
    if file is None:
        return Check.LOADING.skipped("It is not from a plug-in file.")
    results = []
    for seed in range(2):
        generators = random.Random(seed).getstate(), np.random.RandomState(seed).get_state()
        with _fresh(replace(file, generators=generators)) as copies:
            results.append(behaviour(copies[plugin.key]))
    if results[0] == results[1]:
        return Check.LOADING.passed()
    return Check.LOADING.failed(
        "Each time that the file is loaded, the same genotypes get other fitness values. If it "
        "makes its data at random, give that a seed, as in `np.random.default_rng(1)`.",
        (("first load", str(results[0])), ("second load", str(results[1]))),
    )


def _companions(plugin: Plugin) -> list[Plugin]:
    """The component itself, and those that may share its variables."""
    return [plugin, *(p for p in plugins() if p.code.file is plugin.code.file and p is not plugin)]


def _is_affected(other: Plugin, plugin: Plugin, behaviour: Calls) -> bool:
    """Whether `other` gives other results once `plugin` has been called."""

    def after(earlier: Sequence[Plugin]) -> object:
        with _fresh(plugin.code.file) as copies:
            for each in (*earlier, other):
                state.seed_global_generators(0)  # stray randomness has a check of its own
                result = behaviour(copies.get(each.key, each))
        return result

    untouched = after([])
    is_steady = after([]) == untouched
    # A script's function has no fresh copy, so only its own earlier calls can change its results.
    return after([plugin]) != untouched if is_steady else other is plugin and not plugin.code.file


@contextmanager
def _fresh(file: PluginFile | None) -> Iterator[dict[str, Plugin]]:
    """New copies of a file's components, by key. A script cannot be run again, so it has none."""
    generators = state.global_generators()
    in_use = forget([*file.neighbours, file.module_name] if file else [])
    try:
        with redirect_stdout(io.StringIO()):
            copies = run_again(file) if file else {}
        yield copies
    finally:
        sys.modules.update(in_use)
        state.restore_global_generators(generators)
