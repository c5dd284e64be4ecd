"""A shop's jobs as they were given or generated, and how an order of operations is scheduled."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats, Ints, Struct
from engine.problems.files.numbers import in_whole_units, ten_to
from engine.problems.instances import generator

MAX_OPERATIONS = 10_000
MAX_DURATION = 10**11
"""The sum of all durations is then exact as a float."""


class Routes(Struct):
    """The data that the kernels read. Operations are numbered from 0, job after job.

    One more operation, which takes no time, stands for none.
    """

    job: Ints
    machine: Ints
    duration: Ints  # These are whole numbers: the durations times `scale`.
    before: Ints  # This holds each operation's predecessor in its job.
    after: Ints
    first: Ints  # This holds each job's first operation.
    machines: int
    scale: float
    bound: int  # No makespan is shorter.

    def __init__(self, job: Ints, machine: Ints, durations: Floats) -> None:
        super().__init__()
        none, (whole, power) = len(job), in_whole_units(durations)
        self.job, self.machine, self.duration = job, machine, np.append(whole, 0)
        self.machines, self.scale = int(machine.max()) + 1, ten_to(power)
        self.first = np.flatnonzero(np.diff(job, prepend=-1))
        self.before, self.after = np.arange(-1, none), np.arange(1, none + 2)
        self.before[self.first] = none
        self.after[self.first - 1] = self.after[none] = none
        self.bound = self._lower_bound(whole)

    def _lower_bound(self, durations: Ints) -> int:
        """The longest job, or a machine's work with the least wait before it and after it."""
        earlier = durations.cumsum() - durations
        heads = earlier - earlier[self.first][self.job]
        lengths = np.add.reduceat(durations, self.first)
        tails, bound = lengths[self.job] - heads - durations, lengths.max()
        for machine in np.unique(self.machine):
            own = self.machine == machine
            bound = max(bound, heads[own].min() + durations[own].sum() + tails[own].min())
        return int(bound)


@kernel
def schedule(genes: Ints, routes: Routes, order: Ints, ends: Ints, space: Ints) -> int:
    """Start each operation in turn as early as it can, and return when the last one ends.

    A gene stands for its job's next operation, so every permutation is a valid schedule. This
    fills in the operations in their turns, and when each ends. `space` has a place for each job
    and each machine.
    """
    jobs, makespan = len(routes.first), 0
    space[:] = 0
    ends[len(genes)] = 0
    for turn in range(len(genes)):
        job = routes.job[genes[turn]]
        operation = routes.first[job] + space[job]
        space[job] += 1
        machine = jobs + routes.machine[operation]
        end = max(ends[routes.before[operation]], space[machine]) + routes.duration[operation]
        order[turn] = operation
        ends[operation] = space[machine] = end
        makespan = max(makespan, end)
    return makespan


@dataclass(frozen=True, eq=False)
class Jobs:
    """Each array has an element for each operation. A job's operations are together, in order."""

    job: Ints
    machine: Ints
    durations: Floats
    job_names: tuple[str, ...]
    machine_names: tuple[str, ...]
    layout: str = ""
    """A description of how the file was read."""
    notes: tuple[str, ...] = ()
    stated_makespan: float | None = None
    """The best makespan known, if the file gives one."""
    instances: int = 1

    def __len__(self) -> int:
        return len(self.job)

    @cached_property
    def routes(self) -> Routes:
        return Routes(self.job, self.machine, self.durations)

    def working_space(self) -> tuple[Ints, Ints, Ints]:
        """New arrays for the last three arguments of `schedule`."""
        sizes = len(self), len(self) + 1, len(self.job_names) + self.routes.machines
        order, ends, space = (np.zeros(size, np.int64) for size in sizes)
        return order, ends, space

    def times(self, genes: Ints) -> tuple[Floats, Floats]:
        """When each operation starts, and when it ends."""
        routes, (order, ends, space) = self.routes, self.working_space()
        schedule(genes, routes, order, ends, space)
        return (ends - routes.duration)[:-1] / routes.scale, ends[:-1] / routes.scale


def numbered(count: int, first: int = 1) -> tuple[str, ...]:
    return tuple(map(str, range(first, first + count)))


def generated(jobs: int, machines: int, instance: int) -> Jobs:
    """Each job visits every machine once, in a random order, for a time from 1 to 99."""
    rng = generator(instance)
    visits = np.concatenate([rng.permutation(machines) for _ in range(jobs)]).astype(np.int64)
    durations = rng.randint(1, 100, len(visits), np.int64).astype(float)
    job = np.repeat(np.arange(jobs), machines)
    return Jobs(job, visits, durations, numbered(jobs), numbered(machines))
