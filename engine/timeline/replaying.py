"""Running generations again, to reach one in the past or to check that they still replay."""

from engine.plugins.placeholders import absence_in
from engine.simulation.simulation import Simulation
from engine.simulation.state import Checkpoint
from engine.timeline.branches import Segment

_MOST_STATES = 64
_PATIENCE_SECONDS = 60
_SLOWER = 100  # how much longer than the run itself a replay may take
_PACE_SECONDS = 1.0  # After replaying for this long, the pace is known.


class Replayer:
    """Keeps the states 1, 2, 4, 8 and so on generations before each goal that it replays to.

    Stepping back one generation after another then replays only a few of them for each step.
    """

    def __init__(self, budget: int) -> None:
        self._budget = budget
        self._segment: Segment | None = None
        self._states: dict[int, Checkpoint] = {}

    def nearest(self, segment: Segment, generation: int) -> Checkpoint:
        """The latest state up to a generation that needs no replay."""
        kept = self._states.values() if segment is self._segment else ()
        earlier = [state for state in kept if state.generation <= generation]
        return max([segment.around(generation)[0], *earlier], key=lambda state: state.generation)

    def replay(self, simulation: Simulation, segment: Segment, goal: int) -> None:
        while (left := goal - simulation.generation) > 0:
            half = _towards(left)
            if simulation.step(half, heed_stop=False) < half:
                return
            if half < left:
                self._keep(segment, simulation.checkpoint(), goal)

    def obstacle(self, segment: Segment, generation: int) -> str:
        """Why the step after a generation cannot be replayed, or nothing if it can."""
        first, last = segment.around(generation)
        if last is None or not segment.is_in_doubt(generation):
            return ""
        span = first.generation, last.generation
        steps = f"The steps between generations {span[0]:,} and {span[1]:,} cannot be replayed"
        if absence := absence_in(segment.setup.components.values()):
            lacking = "with the problem as it is now" if absence.cause else "without the plug-in"
            return f"{steps} {lacking}. The stored generations and all statistics are intact."
        if span not in segment.verdicts:
            segment.verdicts[span] = self._is_exact(segment, first, last, generation)
        if segment.verdicts[span]:
            return ""
        return (
            f"{steps}: {_cause(segment)}. The "
            "stored generations and all statistics are intact, and the run can go on from its end."
        )

    def _is_exact(self, segment: Segment, first: Checkpoint, last: Checkpoint, goal: int) -> bool:
        trial, passed = Simulation(segment.setup, first), Replayer(self._budget)
        while (left := last.generation - trial.generation) > 0:
            to_goal = goal - trial.generation
            stop = trial.generation + (_towards(to_goal) if to_goal > 0 else left)
            while trial.generation < stop:
                if _is_hopeless(trial, first, last):
                    return False
                trial.advance(stop - trial.generation, heed_stop=False)
            if stop <= goal:
                passed._keep(segment, trial.checkpoint(), goal)
        if trial.checkpoint() != last:
            return False
        for state in passed._states.values():
            self._keep(segment, state, goal)
        return True

    def _keep(self, segment: Segment, state: Checkpoint, goal: int) -> None:
        if segment is not self._segment:
            self._segment, self._states = segment, {}
        self._states[state.generation] = state
        while len(self._states) > min(_MOST_STATES, self._budget // state.nbytes):
            # Those past the goal go first, since stepping forward needs none.
            del self._states[max(self._states, key=lambda at: (at > goal, abs(at - goal)))]


def _cause(segment: Segment) -> str:
    problem = segment.setup.problem
    if segment.has_old_arithmetic and problem.noisy:
        return "MuGA 0.1 did not evaluate the best genotype of a noisy problem again, as this does"
    if segment.has_old_arithmetic and problem.encoding.variable_bounds:
        plugin = ", or a plug-in has changed" if segment.setup.plugins else ""
        return (
            "MuGA 0.1 took functions such as exp and cos from the system, and this version has its "
            f"own, whose last digits differ{plugin}"
        )
    return "this version of MuGA, or a plug-in, now computes them differently"


def _towards(left: int) -> int:
    """The generations to run so that a power of two is left, or none."""
    return left - (1 << int(left - 1).bit_length() >> 1)


def _is_hopeless(trial: Simulation, first: Checkpoint, last: Checkpoint) -> bool:
    """Whether a replay cannot end in the stored state. A damaged file must not keep us waiting."""
    spent, done = trial.seconds - first.seconds, trial.generation - first.generation
    expected = spent * (last.generation - first.generation) / max(1, done)
    allowed = _PATIENCE_SECONDS + _SLOWER * (last.seconds - first.seconds)
    is_too_slow = spent > _PACE_SECONDS and expected > allowed
    return is_too_slow or trial.core.evaluations > last.counters["evaluations"]
