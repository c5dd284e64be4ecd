"""Turns a `View` and results into a `Figure`."""

from dataclasses import replace

from engine.charts.figures import Figure
from engine.studies.analysis.success import (
    LUCKY_DRAWS,
    TARGET_MEASURES,
    is_lucky_draw,
    success_sentences,
)
from engine.studies.design.measures import MEASURES
from engine.studies.design.study import Experiment, View
from engine.studies.storage.results import Results
from engine.studies.views import at_the_end, over_time
from engine.studies.views.panel import Panel

_BUILDERS = {
    "curves": over_time.curves,
    "sample": over_time.sample,
    "distribution": over_time.distribution,
    "box": at_the_end.box_plots,
    "success": at_the_end.success_rates,
    "expected": at_the_end.expected_costs,
    "heat": at_the_end.heat_map,
}
_OF_THE_TARGET = ("distribution", "success", "expected")


def figure_of(results: Results, experiment: Experiment, view: View) -> Figure:
    panel = Panel(results, experiment, view)
    measure = "success" if view.kind in _OF_THE_TARGET else view.measure
    if measure in TARGET_MEASURES and any(is_lucky_draw(results, c, measure) for c in panel.cells):
        return Figure(view.title or f"{MEASURES[measure].label}: {view.problem}", LUCKY_DRAWS)
    figure = _BUILDERS[view.kind](panel)
    if measure in TARGET_MEASURES:
        panel.remarks.append(success_sentences(results, panel.cells))
    if any(is_lucky_draw(results, cell, measure) for cell in panel.cells):
        panel.remarks.append(LUCKY_DRAWS)
    caption = " ".join(filter(None, (view.caption, figure.caption, *panel.remarks)))
    return replace(figure, title=view.title or f"{figure.title}: {view.problem}", caption=caption)


def standard_views(experiment: Experiment, problem: str) -> list[View]:
    """Returns the figures that are worth seeing for any experiment."""
    main = experiment.main_measure
    views = [
        View("curves", problem, main),
        View("curves", problem, main, against="evaluations", average="median", log=True),
        View("box", problem, main),
        View("success", problem),
        View("expected", problem, log=True),
        View("distribution", problem, log=True),
    ]
    views = [view for view in views if experiment.can_show(view.kind)]
    views += [View("curves", problem, name) for name in experiment.own_measures if name != main]
    if len(experiment.swept_keys) == 2:
        maps = [
            View("heat", problem, measure, (algorithm,))
            for algorithm in experiment.algorithms
            for measure in (main, "success")
            if measure in experiment.measures()
        ]
        return maps + views
    return views
