"""The checks of an initialisation, a local search, a statistic or an adaptation."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from engine.bench.checks import examples
from engine.bench.checks.findings import Check, Finding, Report
from engine.bench.checks.hidden_state import Calls, check_state, variables_of
from engine.bench.checks.short_runs import ShortRun, encodings_to_try
from engine.bench.checks.shrinking import kind_of
from engine.bench.watchdog import EndlessLoop, never
from engine.core.encoding import Encoding
from engine.plugins.components import Plugin
from engine.simulation.state import Rows
from engine.support.errors import InputError, RunError

_STANDARD_ERRORS = 3
_LONGEST_TRIED = 12


def check_in_a_run(plugin: Plugin, encodings: Sequence[Encoding] = (), seed: int = 0) -> Report:
    """A function that names no encoding need only work on one, since it may be meant for that."""
    before = variables_of(plugin)
    runs = [ShortRun(plugin, each, seed) for each in encodings_to_try(plugin, encodings)]
    working, faults = _tried(runs, any_will_do=plugin.encodings == (Encoding,))
    if faults:
        findings = {
            Check.RUNS: Check.RUNS.passed(),
            Check.VALID: Check.VALID.skipped("It must run first."),
        }
        return Report(plugin, (*(findings | {faults[0].check: faults[0]}).values(),))
    run = working[0]
    first, second = run.generations(), run.generations()
    state = check_state(plugin, before, Calls([run.encoding], never))
    seeded = Check.SEEDED.passed()
    if state.failed:
        seeded = Check.SEEDED.skipped("Mend the failure first.")
    elif first != second:
        seeded = Check.SEEDED.failed(
            "Two runs with the same seed differ, so a run cannot be repeated or rewound. Use no "
            "random numbers but those of `rng`, and no clock."
        )
    tried = Check.RUNS.passed(f"It was tried on {', '.join(e.encoding.name for e in working)}.")
    effects = _effects(run, first[0][0]) if first else []
    return Report(plugin, (tried, Check.VALID.passed(), seeded, *effects, state))


def with_adaptation(report: Report, encodings: Sequence[Encoding], seed: int) -> Report:
    """Add any failure of an operator's `adapt` function, which only a run calls."""
    plugin = report.component
    if not isinstance(plugin, Plugin) or len(plugin.codes) == 1 or report.failures:
        return report
    runs = [ShortRun(plugin, each, seed) for each in encodings_to_try(plugin, encodings)]
    faults = {fault.check: fault for fault in _tried(runs, any_will_do=False)[1]}
    return replace(report, findings=tuple(faults.get(e.check, e) for e in report.findings))


def _tried(runs: list[ShortRun], any_will_do: bool) -> tuple[list[ShortRun], list[Finding]]:
    """The runs that work, and the failures that count."""
    working, faults = [], []
    for run in runs:
        try:
            run.generations()
        except RunError as error:
            fault = _shortest(run, error)
            faults.append(replace(fault, message=f"On {run.encoding.name}: {fault.message}"))
            continue
        working.append(run)
        if any_will_do:
            return working, []
    return working, faults


def _shortest(run: ShortRun, error: RunError) -> Finding:
    """The same fault on the fewest genes. Each try of an endless loop would take seconds."""
    fault = examples.finding_of(error, ())
    for length in range(1, min(run.encoding.length, _LONGEST_TRIED)):
        if isinstance(error, EndlessLoop):
            break
        try:
            replace(run, encoding=run.encoding.resized(length)).generations()
        except InputError:  # its state or its encoding does not suit this length
            continue
        except RunError as other:
            if kind_of(found := examples.finding_of(error := other, ())) == kind_of(fault):
                return found
    return fault


def _effects(run: ShortRun, first: Rows) -> list[Finding]:
    """What the first population shows of the plug-in."""
    if run.plugin.role == "initialisation":
        same = Check.CHANGES.warned(
            "It gave the same genotype every time, so the first population has only one row.",
            examples.of_genotypes(run.encoding, first.genes, "genotype"),
        )
        return [same if len(first) == 1 else Check.CHANGES.passed()]
    if run.plugin.role == "local_search":
        usual = run.distances(run.encoding.random(1000, np.random.default_rng([run.seed, 1])))
        margin = _STANDARD_ERRORS * usual.std() / math.sqrt(len(first))
        worse = Check.DIRECTION.warned(
            "Its results are worse than random genotypes. Higher values of `fitness` are always "
            "better: a minimised fitness arrives negated."
        )
        is_worse = run.distances(first.genes).mean() > usual.mean() + margin
        return [worse if is_worse else Check.DIRECTION.passed()]
    return []
