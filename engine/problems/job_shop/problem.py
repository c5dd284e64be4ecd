"""The job shop as a problem that a setup can name."""

from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np

from engine.compiler.kernels import kernel
from engine.compiler.structs import Ints
from engine.core.canvas import Canvas
from engine.core.parameters import Param
from engine.core.problem import Problem, problem
from engine.encodings.operation_order import OperationOrder
from engine.problems.bounded import Bounded
from engine.problems.files.columns import split_columns
from engine.problems.files.kinds import Facts, Kind, file_kind, first_and_last
from engine.problems.instances import is_generated
from engine.problems.job_shop.gantt import draw_gantt
from engine.problems.job_shop.jobs import MAX_OPERATIONS, Jobs, Routes, generated, schedule
from engine.problems.job_shop.reading import is_taillard, match_jobs, read_jobs
from engine.problems.solutions import SolutionRows, Tabulated
from engine.support.errors import InputError
from engine.support.files import DataFile
from engine.support.wording import number

_OPERATIONS_SHOWN = 4


@kernel
def _makespan(genes: Ints, routes: Routes, order: Ints, ends: Ints, space: Ints) -> float:
    return schedule(genes, routes, order, ends, space) / routes.scale


@dataclass(eq=False, kw_only=True)
class JobShop(Bounded, Tabulated):
    """Each gene is an operation's number, and stands for the next operation of that one's job."""

    jobs: Jobs

    def working_space(self) -> tuple[Any, ...]:
        return self.jobs.working_space()

    def phenotype(self, words: Ints) -> str:
        ends = self.jobs.times(words)[1]
        return f"ends at {number(ends.max(), 15)}, with job {self._job_name(ends.argmax())}"

    def full_phenotype(self, words: Ints) -> str:
        """Each machine's jobs, in order, with their starts."""
        jobs, (starts, ends) = self.jobs, self.jobs.times(words)
        turns: dict[str, list[str]] = {name: [] for name in jobs.machine_names}
        for each in np.lexsort((ends, starts)).tolist():
            turn = f"job {self._job_name(each)} at {number(starts[each], 15)}"
            turns[jobs.machine_names[jobs.machine[each]]].append(turn)
        lists = (f"Machine {name}: {', '.join(own)}" for name, own in turns.items() if own)
        return ". ".join((f"Makespan {number(ends.max(), 15)}", *lists))

    def solution_rows(self, words: Ints) -> SolutionRows:
        jobs, (starts, ends) = self.jobs, self.jobs.times(words)
        yield "job", "step", "machine", "duration", "start", "end"
        for each, (job, machine) in enumerate(zip(jobs.job, jobs.machine, strict=True)):
            step, times = each - jobs.routes.first[job] + 1, (starts[each], ends[each])
            yield (
                jobs.job_names[job],
                step,
                jobs.machine_names[machine],
                jobs.durations[each],
                *times,
            )

    def draw(self, words: Ints, canvas: Canvas) -> None:
        draw_gantt(self.jobs, words, canvas)

    def _job_name(self, operation: Any) -> str:
        return self.jobs.job_names[int(self.jobs.job[operation])]


@problem
def job_shop(
    file: Annotated[
        DataFile | None, Param("Your own jobs: a benchmark file, or a table of operations.")
    ] = None,
    jobs: Annotated[
        int, Param("Without a file: how many jobs to generate.", 1, 1000, applies=is_generated)
    ] = 8,
    machines: Annotated[
        int, Param("The machines, which each job visits once.", 1, 1000, applies=is_generated)
    ] = 6,
    instance: Annotated[
        int, Param("Which shop of the file, or the seed of generated jobs.", low=1)
    ] = 1,
    columns: Annotated[
        tuple[str, ...] | None,
        Param(
            "What each column of a table holds, as in job,machine,duration; - skips one.",
            applies=lambda table: table["file"],
        ),
    ] = None,
    optimum: Annotated[float | None, Param("The shortest makespan, if you know it.", 0)] = None,
) -> Problem:
    """Plan the work of a few machines so that the last job is finished as early as possible.

    Each job is a series of operations, each on its own machine, and a machine does one at a time.
    The fitness is the makespan, which is the time when the last operation ends.
    """
    if file:
        chosen = read_jobs(file, instance, split_columns(columns))
    elif jobs * machines > MAX_OPERATIONS:
        cause = f"{jobs:,} jobs on {machines:,} machines make {jobs * machines:,} operations"
        raise InputError(
            f"problem.jobs: {cause}, and the limit is {MAX_OPERATIONS:,}.", "problem.jobs"
        )
    else:
        chosen = generated(jobs, machines, instance)
    bound, stated = chosen.routes.bound / chosen.routes.scale, chosen.stated_makespan
    if optimum is not None and optimum < bound:
        cause = f"no schedule is shorter than {number(bound, 15)}"
        raise InputError(f"problem.optimum cannot be {optimum:.15g}: {cause}.", "problem.optimum")
    references = {"Lower bound": bound, **({"Stated in the file": stated} if stated else {})}
    return JobShop(
        encoding=OperationOrder(len(chosen)),
        fitness=_makespan,
        data=(chosen.routes,),
        goal="min",
        optimum=optimum,
        bound=bound,
        references=references if optimum is None else {},
        notes=list(chosen.notes),
        row_meaning="Each row is one plan: the order in which operations get their machines.",
        picture_title="Gantt chart",
        jobs=chosen,
    )


_KIND = Kind(
    "job-shop",
    "a job shop (the OR-Library's layout, Taillard's, or a table with job, machine and duration)",
    is_taillard,
    match_jobs,
    "job,machine,duration",
    (".jss", ".jsp"),
)


@file_kind(_KIND)
def _describe(problem: JobShop) -> Facts:
    jobs = problem.jobs

    def route(job: int) -> str:
        own = np.flatnonzero(jobs.job == job)
        visits = [
            f"{number(jobs.durations[each], 15)} on {jobs.machine_names[jobs.machine[each]]}"
            for each in own[:_OPERATIONS_SHOWN]
        ]
        return f"{jobs.job_names[job]}: {', '.join(visits + ['…'] * (len(own) > len(visits)))}"

    return {
        "jobs": len(jobs.job_names),
        "machines": len(jobs.machine_names),
        "optimum": problem.optimum,
        "bound": problem.bound,
        "instances": jobs.instances,
        "layout": jobs.layout,
        "first_and_last_jobs": list(map(route, first_and_last(len(jobs.job_names)))),
    }
