"""The row of choices that says which figure to draw."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from engine.studies.design.grid import Grid
from engine.studies.design.measures import MEASURES, OF_THE_FRONT
from engine.studies.design.study import ACROSS_PROBLEMS, Experiment, Study, View
from engine.studies.views import MANY_PROBLEMS, spans_decades
from muga_gui.views.fields import Choice, Switch
from muga_gui.widgets.layout import column, fill, row

_KINDS = {
    "Curves": View("curves"),
    "One run": View("sample", measure="final_best_fitness"),
    "Box plots": View("box"),
    "Success rates": View("success"),
    "Expected evaluations": View("expected", log=True),
    "Runs that reached the target": View("distribution", log=True),
    "Heat map": View("heat"),
    "Targets reached": View("targets", log=True),
}
_ON_ALL_PROBLEMS = {
    "All problems: targets reached": View("targets", log=True),
    "All problems: mean ranks": View("ranks"),
}
_BY_LABEL = {measure.label: name for name, measure in (MEASURES | OF_THE_FRONT).items()}
_OPTIONS = {
    "curves": ("measure", "against", "average", "log", "log_fitness"),
    "sample": ("measure", "against", "log", "log_fitness"),
    "box": ("measure", "log", "log_fitness"),
    "targets": ("log",),
    "ranks": ("measure", "average"),
    "success": (),
    "expected": ("log",),
    "distribution": ("log",),
    "heat": ("measure", "average"),
}
"""Each kind of figure uses only these fields of a view."""


def _parts_of(study: Study) -> dict[str, tuple[Experiment, str]]:
    """Returns each problem of each experiment, under the shortest name that is unique."""
    parts = {}
    for experiment in study.experiments:
        title, several = experiment.title, len(experiment.problems) > 1
        for problem in experiment.problems:
            name = f"{title}: {problem}" if title and several else title or problem
            parts[f"{name} ({experiment.name})" if name in parts else name] = experiment, problem
    return parts


def _switch(text: str, name: str, tip: str) -> Switch:
    switch = Switch()
    switch.setText(text)
    switch.setAccessibleName(name)
    switch.setToolTip(tip)
    return switch


def _figures_of(experiment: Experiment, problem: str) -> dict[str, View]:
    """Returns the study's own figures, and then each kind of figure that makes sense."""
    own = {
        view.title: view
        for view in experiment.figures
        if view.title
        and view.is_figure
        and view.problem in ("", problem, _suite(experiment, problem))
    }
    in_logs = spans_decades(experiment, problem)
    kinds = {
        title: replace(view, problem=problem, against=experiment.budget, log_fitness=in_logs)
        for title, view in _KINDS.items()
        if view.kind != "heat" or experiment.mapped(problem)
    }
    kinds |= _ON_ALL_PROBLEMS if Grid(experiment).is_table else {}
    return own | {title: view for title, view in kinds.items() if experiment.can_show(view.kind)}


def _suite(experiment: Experiment, problem: str) -> str:
    return experiment.on(problem)[0].suite


class ViewBar(QWidget):
    changed = Signal()

    def __init__(self, export: QWidget) -> None:
        super().__init__()
        self.view = View()
        self._parts: dict[str, tuple[Experiment, str]] = {}
        self._figures: dict[str, View] = {}
        self.part = Choice({}, "Problem", "The problem whose runs are shown")
        self.figure = Choice({}, "Figure", "One of the study's own figures, or a kind of figure")
        self.options: dict[str, Any] = {
            "measure": Choice({}, "Measure", "What is measured of each run"),
            "average": Choice({"mean": "", "median": ""}, "Average", "How runs are averaged"),
            "against": Choice(
                {"generations": "", "evaluations": ""}, "Against", "The horizontal axis"
            ),
            "algorithms": Choice({}, "Algorithm", "The algorithms that the figure shows"),
            "log": _switch(
                "log scale", "Logarithmic scale", "Make the horizontal axis logarithmic"
            ),
            "log_fitness": _switch(
                "log fitness",
                "Logarithmic fitness",
                "Draw the fitness on a logarithmic axis, as its distance to the optimum if that is "
                "known",
            ),
        }
        for choice in (self.part, self.figure):
            choice.setSizeAdjustPolicy(
                QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
            )
        for name, field in self.options.items():
            field.edited.connect(lambda value, name=name: self._set_option(name, value))
            if isinstance(field, Choice):
                field.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.part.edited.connect(self.choose_part)
        self.figure.edited.connect(self.choose_figure)
        self._option_row = row(*self.options.values(), None)
        fill(self, column(row((self.part, 1), (self.figure, 1), export), self._option_row))

    @property
    def experiment(self) -> Experiment:
        return list(self._parts.values())[self.part.currentIndex()][0]

    @property
    def problem(self) -> str:
        """The problem of the tables. The figure may show all problems."""
        return list(self._parts.values())[self.part.currentIndex()][1]

    def show_problem(self, problem: str) -> None:
        """Show one problem of the same experiment, in a figure of that problem alone."""
        part = self.experiment, problem
        name = next(name for name, each in self._parts.items() if each == part)
        self.choose_part(name)
        if self.view.problem != problem:
            self.choose_figure("Curves")

    def restyle(self) -> None:
        """The row keeps its height for a figure that has no options."""
        self._option_row.setMinimumHeight(self.part.sizeHint().height())

    def show_study(self, study: Study) -> None:
        """Show another study, keeping the chosen problem and figure if it has them."""
        self.restyle()
        chosen, figure = self.part.currentText(), self.figure.currentText()
        self._parts = _parts_of(study)
        self.part.offer(dict.fromkeys(self._parts, ""))
        if chosen in self._parts:
            self.choose_part(chosen)
        else:
            self.choose_part(next(iter(self._parts)), keep_kind=False)
        if figure in self._figures and chosen in self._parts:
            self.choose_figure(figure)

    def choose_part(self, name: str, keep_kind: bool = True) -> None:
        self.part.show_value(name)
        experiment, problem = self._parts[name]
        kind = self.figure.currentText() if keep_kind else ""
        self._figures = _figures_of(experiment, problem)
        self.figure.offer(dict.fromkeys(self._figures, ""))
        if kind in _KINDS and kind in self._figures:
            self.figure.show_value(kind)
            self._show(replace(self.view, problem=problem, algorithms=None))
        else:
            first = next(iter(self._figures))
            # A study of many problems opens on all of them, until one is chosen.
            is_suite = len(experiment.problems) > MANY_PROBLEMS and not keep_kind
            usual = *(_ON_ALL_PROBLEMS if is_suite else ()), "Heat map", first
            offered = (title for title in usual if title in self._figures)
            self.choose_figure(next(offered) if first in _KINDS else first)

    def choose_figure(self, title: str) -> None:
        self.figure.show_value(title)
        self._show(self._figures[title])

    def step_figure(self, step: int) -> None:
        if titles := list(self._figures):
            self.choose_figure(titles[(self.figure.currentIndex() + step) % len(titles)])

    def _set_option(self, name: str, value: Any) -> None:
        if name == "measure":
            value = _BY_LABEL.get(value, value)  # a plug-in's own statistic is its own label
        elif name == "algorithms":
            value = self._groups()[value]
        view = replace(self.view, **{name: value})
        if name == "measure":  # it is no longer the figure that the study names
            kinds = (_KINDS | _ON_ALL_PROBLEMS).items()
            self.figure.show_value(next(t for t, each in kinds if each.kind == view.kind))
            view = replace(view, title="", caption="")
        self._show(view)

    def _groups(self) -> dict[str, tuple[str, ...] | None]:
        """Returns the choices of algorithms. A heat map has room for only one."""
        experiment, view = self.experiment, self.view
        if view.kind == "heat":
            return {name: (name,) for name in experiment.mapped(view.problem)}
        cells = experiment.on(view.problem)
        groups: dict[str, tuple[str, ...] | None] = {"all algorithms": None}
        grid = Grid(experiment, cells)
        if grid.is_table and len(grid.groups) > 1:  # some algorithms run on only some problems
            groups = {f"on {grid.name_of(grid.groups[0].problems)}": None}
            for group in grid.groups[1:]:
                name, algorithms = f"on {grid.name_of(group.problems)}", grid.algorithms_in(group)
                groups[f"{name}, with {algorithms[-1]}" if name in groups else name] = algorithms
        if experiment.swept_keys:
            groups |= {cell.algorithm: (cell.algorithm,) for cell in cells}
        if view.algorithms and view.algorithms not in groups.values():
            groups[", ".join(view.algorithms)] = view.algorithms
        return groups

    def _show(self, view: View) -> None:
        measures = self.experiment.measures(view.is_over_time)
        view = view if view.measure in measures else replace(view, measure=measures[0])
        options = set(_OPTIONS[view.kind])
        if MEASURES[view.measure].better != "fitter" or "log_fitness" not in options:
            options.discard("log_fitness")
            view = replace(view, log_fitness=False)
        self.view = view
        self.options["measure"].offer({MEASURES[name].label: "" for name in measures})
        groups, experiment = self._groups(), self.experiment
        self.options["algorithms"].offer(dict.fromkeys(groups, ""))
        chosen = [name for name, group in groups.items() if group == view.algorithms]
        # A sweep multiplies the curves, and one algorithm's are easier to tell apart.
        is_crowded = bool(experiment.swept_keys) and len(experiment.algorithms) > 1
        if is_crowded or (len(groups) > 1 and view.kind in ACROSS_PROBLEMS):
            options.add("algorithms")
        values = vars(view) | {
            "measure": MEASURES[view.measure].label,
            "algorithms": (chosen or view.algorithms or list(groups))[0],
        }
        for name, field in self.options.items():
            field.show_value(values[name])
            field.setVisible(name in options)
        self.changed.emit()
