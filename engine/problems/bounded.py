"""Problems whose optimum may be unknown, although some fitness is known to be unbeatable."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from engine.core.problem import Problem
from engine.core.run import Run


@dataclass(eq=False, kw_only=True)
class Bounded(Problem):
    bound: float
    """No genotype is better than this, so one that reaches it is proven optimal."""

    def install(self, run: Run, evaluation: Mapping[str, Any]) -> None:
        super().install(run, evaluation)
        run.optimal_score = min(run.optimal_score, self.sign * self.bound)
