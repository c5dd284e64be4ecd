"""The row of choices that says which figure to draw."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QWidget

from engine.studies.design.measures import MEASURES, OF_THE_FRONT
from engine.studies.design.study import Experiment, Study, View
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
}
_BY_LABEL = {measure.label: name for name, measure in (MEASURES | OF_THE_FRONT).items()}
_OPTIONS = {
    "curves": ("measure", "against", "average", "log"),
    "sample": ("measure", "against", "log"),
    "box": ("measure", "log"),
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
            "algorithms": Choice({}, "Algorithm", "The algorithm whose sweep is shown"),
            "log": Switch(),
        }
        log = self.options["log"]
        log.setText("log scale")
        log.setToolTip("Make the horizontal axis logarithmic")
        log.setAccessibleName("Logarithmic scale")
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
        own = [it for it in experiment.figures if it.problem == problem and it.title]
        self._figures = {view.title: view for view in own if view.kind in _OPTIONS} | {
            title: replace(view, problem=problem)
            for title, view in _KINDS.items()
            if view.kind != "heat" or len(experiment.swept_keys) == 2
            if experiment.can_show(view.kind)
        }
        self.figure.offer(dict.fromkeys(self._figures, ""))
        if kind in _KINDS and kind in self._figures:
            self.figure.show_value(kind)
            self._show(replace(self.view, problem=problem, algorithms=None))
        else:
            swept = "Heat map" in self._figures and not own
            self.choose_figure("Heat map" if swept else next(iter(self._figures)))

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
            self.figure.show_value(next(t for t, each in _KINDS.items() if each.kind == view.kind))
            view = replace(view, title="", caption="")
        self._show(view)

    def _groups(self) -> dict[str, tuple[str, ...] | None]:
        """Returns the choices of algorithms. A heat map has room for only one."""
        singles = {name: (name,) for name in self.experiment.algorithms}
        if self.view.kind == "heat":
            return {**singles}
        named = self.view.algorithms
        return {"all algorithms": None, **singles, **({", ".join(named): named} if named else {})}

    def _show(self, view: View) -> None:
        measures = self.experiment.measures(over_time=view.kind in ("curves", "sample"))
        self.view = view = view if view.measure in measures else replace(view, measure=measures[0])
        self.options["measure"].offer({MEASURES[name].label: "" for name in measures})
        groups, experiment = self._groups(), self.experiment
        self.options["algorithms"].offer(dict.fromkeys(groups, ""))
        chosen = [name for name, group in groups.items() if group == view.algorithms]
        # A sweep multiplies the curves, and one algorithm's are easier to tell apart.
        is_crowded = bool(experiment.swept_keys) and len(experiment.algorithms) > 1
        values = vars(view) | {
            "measure": MEASURES[view.measure].label,
            "algorithms": (chosen or view.algorithms or experiment.algorithms)[0],
        }
        for name, field in self.options.items():
            field.show_value(values[name])
            field.setVisible(is_crowded if name == "algorithms" else name in _OPTIONS[view.kind])
        self.changed.emit()
