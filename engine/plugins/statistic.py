"""The call of a user's statistic, which looks at a generation and changes nothing."""

from typing import Any

from numpy.typing import NDArray

from engine.plugins.calls import OnPopulations
from engine.plugins.results import one_number


class Statistic(OnPopulations):
    is_stepped = False
    _seen: tuple[object, ...] = ()
    _value = 0.0

    def __call__(self) -> float:
        """A generation is measured each time that it is shown, but a slow function runs once."""
        shown = (self.column(name).tobytes() for name in ("genes", "copies", "score"))
        if (seen := (self.run.generation, *shown)) != self._seen:
            self._value, self._seen = self.invoke(), seen
        return self._value

    def fitness(self) -> NDArray[Any]:
        """It is the problem's own fitness, since people will read the result."""
        population = self.run.population
        return self.run.sign * population.true_scores(population.support) + 0.0

    def accept(self, result: Any) -> float:
        return one_number(result)
