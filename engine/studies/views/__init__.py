"""Turns a `View` and results into a `Figure`."""

from dataclasses import replace

from engine.charts.figures import Figure
from engine.studies.analysis.success import (
    LUCKY_DRAWS,
    TARGET_MEASURES,
    cut_short_sentence,
    is_lucky_draw,
    success_sentences,
)
from engine.studies.design.grid import Grid
from engine.studies.design.measures import MEASURES
from engine.studies.design.study import ACROSS_PROBLEMS, Experiment, View
from engine.studies.storage.results import Results
from engine.studies.views import across_problems, at_the_end, over_time
from engine.studies.views.panel import Panel

MANY_PROBLEMS = 4
"""With more than these, the figures across problems lead and those of each problem follow."""
_BUILDERS = {
    "curves": over_time.curves,
    "sample": over_time.sample,
    "distribution": over_time.distribution,
    "box": at_the_end.box_plots,
    "success": at_the_end.success_rates,
    "expected": at_the_end.expected_costs,
    "heat": at_the_end.heat_map,
    "targets": across_problems.targets,
    "ranks": across_problems.mean_ranks,
}


def figure_of(results: Results, experiment: Experiment, view: View) -> Figure:
    panel, measure = Panel(results, experiment, view), view.shown_measure
    # A figure across problems leaves out those that it cannot judge, and names its problems.
    is_across = view.kind in ACROSS_PROBLEMS
    is_lucky = not is_across and any(is_lucky_draw(results, c, measure) for c in panel.cells)
    if is_lucky and measure in TARGET_MEASURES:
        return Figure(view.title or f"{MEASURES[measure].label}: {view.problem}", LUCKY_DRAWS)
    figure = _BUILDERS[view.kind](panel)
    if measure in TARGET_MEASURES:
        panel.remarks.append(success_sentences(results, panel.cells))
    if measure == "targets_reached":
        panel.remarks.append(cut_short_sentence(results, panel.cells))
    if is_lucky:
        panel.remarks.append(LUCKY_DRAWS)
    caption = " ".join(filter(None, (view.caption, figure.caption, *panel.remarks)))
    title = figure.title if is_across else f"{figure.title}: {view.problem}"
    return replace(figure, title=view.title or title, caption=caption)


def all_views(experiment: Experiment) -> list[View]:
    """Returns the figures that the study's file asks for, and then the standard ones."""
    asked = [view for view in experiment.figures if view.is_figure]
    each = (view for name in experiment.problems for view in standard_views(experiment, name))
    return [*asked, *across_views(experiment), *each]


def across_views(experiment: Experiment) -> list[View]:
    """Returns the standard figures that sum up an experiment of several problems."""
    grid, views = Grid(experiment), []
    for place, group in enumerate(grid.groups if grid.is_table else ()):
        algorithms = grid.algorithms_in(group) if place else None
        if experiment.can_show("targets") and len(group.problems) > 1:
            views.append(View("targets", algorithms=algorithms, log=True))
        if min(map(len, group)) > 1:
            measure = next(iter(experiment.tests), experiment.main_measure)
            views.append(View("ranks", measure=measure, algorithms=algorithms))
    return views


def spans_decades(experiment: Experiment, problem: str) -> bool:
    """Whether runs close in on an optimum by powers of ten, which a plain axis would hide."""
    found = experiment.on(problem)[0].setup.problem
    is_smooth = found.encoding.is_continuous and found.optimum is not None
    return not experiment.has_fronts and (is_smooth or found.spans_decades)


def standard_views(experiment: Experiment, problem: str) -> list[View]:
    """Returns the figures that are worth seeing for any problem."""
    main, in_logs = experiment.main_measure, spans_decades(experiment, problem)
    curves = View("curves", problem, main, against=experiment.budget)
    views = [
        curves,
        replace(curves, against="evaluations", average="median", log=True, log_fitness=in_logs),
        View("box", problem, main, log_fitness=in_logs),
        View("success", problem),
        View("expected", problem, log=True),
        View("distribution", problem, log=True),
    ]
    views = [view for view in views if experiment.can_show(view.kind)]
    views += [replace(curves, measure=name) for name in experiment.own_measures if name != main]
    maps = [
        View("heat", problem, measure, (algorithm,))
        for algorithm in experiment.mapped(problem)
        for measure in (main, "success")
        if measure in experiment.measures()
    ]
    return maps + views
