"""A few generations of a real run, for the plug-ins that cannot be tried alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from engine.bench import watchdog
from engine.bench.checks.probe import EXAMPLE_LENGTH, fitting_encodings
from engine.compiler.kernels import call
from engine.compiler.native import compiled
from engine.compiler.structs import Floats, IntMatrix
from engine.core.encoding import Encoding
from engine.core.registry import Component
from engine.core.run import Fault
from engine.plugins.code import Code
from engine.plugins.components import Plugin
from engine.plugins.fitness import PythonProblem
from engine.setups.setup import Setup
from engine.simulation.assembly import build_run
from engine.simulation.beginning import origin
from engine.simulation.faults import error_of
from engine.simulation.generation import generation
from engine.simulation.state import Rows

_ROWS = 16
_GENERATIONS = 4
_EVALUATIONS = 5000


def encodings_to_try(plugin: Plugin, preferred: Sequence[Encoding]) -> list[Encoding]:
    """The preferred ones keep their length, since the function may be written for that problem."""
    own = [each for each in preferred if plugin.fits(each)]
    own = [
        each.resized(EXAMPLE_LENGTH) if each.length == 1 and not each.names else each
        for each in own
    ]
    return own or [*{each.name: each for each in fitting_encodings(plugin, ())}.values()]


@dataclass(frozen=True)
class ShortRun:
    """Its problem is to get near a random genotype, since the user's own fitness may be costly."""

    plugin: Plugin
    encoding: Encoding
    seed: int = 0
    cancelled: Callable[[], bool] = watchdog.never

    @cached_property
    def _target(self) -> IntMatrix:
        return self.encoding.random(1, np.random.default_rng(self.seed))

    def distances(self, words: IntMatrix) -> Floats:
        return np.asarray(self.encoding.distances(words, self._target), float)

    def _setup(self) -> Setup:
        def distance(genes: Any) -> float:
            return float(self.distances(self.encoding.parse(genes)[np.newaxis])[0])

        def stand_in() -> PythonProblem:
            code = Code.of("problem", distance, None)
            return PythonProblem(
                encoding=self.encoding, fitness=distance, goal="min", code=code, builder=stand_in
            )

        held = {
            "problem.stand-in": Component("problem", stand_in, {}),
            self.plugin.key: self.plugin,
        }
        document = {"seed": self.seed, "algorithm": "mga", "problem": {"name": "stand-in"}}
        use = self.plugin.changes_to_use({"record": {"statistics": ()}})
        return Setup.of(document, held=held, layers=[{"population.size": _ROWS, **use}])

    def generations(self) -> list[tuple[Rows, bytes]]:
        """The rows and statistics of each generation. A failure of the plug-in is raised."""
        setup, found = self._setup(), []
        run, evolve = build_run(setup), compiled(generation)
        origin(setup).load_into(run)
        run.budget, function = _EVALUATIONS, self.plugin.code.function
        with watchdog.watching(run, function, watchdog.PATIENCE_SECONDS, self.cancelled):
            call(run.populate, run)
            while not run.fault and run.generation <= _GENERATIONS:
                call(run.compute_statistics, run)
                found.append((Rows.of(run.population), run.own_statistics.tobytes()))
                if not run.fault:
                    evolve(run)
        if run.fault not in (Fault.NONE, Fault.BUDGET):
            raise error_of(run, setup.problem) or watchdog.Cancelled
        return found
