"""Draws a schedule as a Gantt chart: a row for each machine, and a bar for each operation."""

from collections.abc import Collection

import numpy as np

from engine.compiler.structs import Ints
from engine.core.canvas import Canvas
from engine.problems.job_shop.jobs import Jobs
from engine.support.wording import number

_MOST_BARS = 600
"""With more operations than this, each is a plain line, so that drawing stays quick."""
_BAR_HEIGHT = 0.76


def draw_gantt(jobs: Jobs, genes: Ints, canvas: Canvas, marked: Collection[int] = ()) -> None:
    """Operations that are `marked` stand out, because the others are paler."""
    starts, ends = jobs.times(genes)
    makespan, machines = float(ends.max()), len(jobs.machine_names)
    heights, span = machines - 1 - jobs.machine, makespan or 1.0
    canvas.caption(f"The last job ends at {number(makespan, 15)}. Each colour is one job")
    names = [f"Machine {name}" if name.isdigit() else name[:16] for name in jobs.machine_names]
    margin = span * (0.03 + 0.016 * max(map(len, names)))
    foot = 0.1 * machines
    canvas.stretch()
    canvas.limits(-margin, 1.04 * span, -0.5 - foot, machines - 0.5)
    _draw_time_axis(span, machines, foot, canvas)
    for row, name in enumerate(reversed(names[:_MOST_BARS])):
        canvas.text(-0.012 * span, row, name, "muted", align="right", room=(margin, 1))
    if len(jobs) > _MOST_BARS:
        for job in range(len(jobs.job_names)):
            own = jobs.job == job
            lefts, rights = (
                np.column_stack((times[own], heights[own])) for times in (starts, ends)
            )
            canvas.segments(lefts, rights, job, width=3)
        return
    for each, job in enumerate(jobs.job.tolist()):
        name, start, end = jobs.job_names[job], starts[each], ends[each]
        tip = f"Job {name}, step {each - jobs.routes.first[job] + 1}: {start:.15g} to {end:.15g}"
        bottom = heights[each] - _BAR_HEIGHT / 2
        fill = 0.35 if marked and each not in marked else 1.0
        canvas.rectangle(
            start, bottom, end - start, _BAR_HEIGHT, job, text=name, fill=fill, tip=tip
        )


def _draw_time_axis(span: float, machines: int, foot: float, canvas: Canvas) -> None:
    """The canvas's own axes would number the machines, which have names."""
    power = 10 ** np.floor(np.log10(span / 5))
    step = next(power * each for each in (1, 2, 5, 10) if span / (power * each) <= 8)
    for time in (*np.arange(0, 0.94 * span, step).tolist(), span):
        is_end = time == span
        canvas.line(time, [-0.5, machines - 0.5], "text" if is_end else "border", width=1)
        canvas.text(time, -0.5 - foot / 2, number(time), "text" if is_end else "muted", bold=is_end)
