"""The forms that show and edit the setup: the essentials, then a folded line for each table."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import Slot
from PySide6.QtWidgets import QTabBar, QWidget

from engine.core.registry import components
from engine.setups.algorithms import ALGORITHM, ALL_OPTIMA, algorithms_for
from engine.setups.objectives import operators_for
from engine.setups.setup import SEED, Setup
from engine.setups.tables import PLAIN_TABLES, TABLE_ORDER
from engine.setups.variants import differing_keys
from engine.stages.roles import OPERATOR_ROLES
from engine.support.errors import InputError
from engine.support.wording import listing
from muga_gui.session.frame import Frame, RunView
from muga_gui.session.session import Done, Failed, Session
from muga_gui.session.setup_text import label_of, summary
from muga_gui.views.forms import TableForm
from muga_gui.widgets.fold import Fold
from muga_gui.widgets.glossary import explanations
from muga_gui.widgets.labels import in_words, mid_sentence
from muga_gui.widgets.layout import Button, card, column, fill, label, row, scrolled, set_role
from muga_gui.widgets.prose import Prose
from muga_gui.widgets.text import tooltip
from muga_gui.workspaces.simulate.first_population import FirstPopulationDialog

_SEED = {"seed": SEED}
_ALL_OPTIMA = {"all_optima": ALL_OPTIMA}
_SIZE = {"size": PLAIN_TABLES["population"]["size"]}
_POPULATION = {key: each for key, each in PLAIN_TABLES["population"].items() if key != "size"}
_WITH_OBJECTIVES = {
    table: {key: each for key, each in keys.items() if key not in ("radius", "target", "optimum")}
    for table, keys in (("population", _POPULATION), ("stop", PLAIN_TABLES["stop"]))
}
_KEYS_OF_A_FILE = ("problem.capacity", "problem.columns", "problem.instance")
_MOST_LINES_OF_CHOICES = 20
_AT_THE_START = ("problem", "population", "initialisation")
_IN_A_GENERATION = tuple(
    name for name in TABLE_ORDER
    if name not in _AT_THE_START and (name in OPERATOR_ROLES or name == "evaluation")
)  # fmt: skip
_GROUPS = {
    "At the start": _AT_THE_START,
    "In each generation": _IN_A_GENERATION,
    "The whole run": [t for t in TABLE_ORDER if t not in (*_AT_THE_START, *_IN_A_GENERATION)],
}
_TITLES = {"problem": "Details", "stop": "Stop at", "initialisation": "First genes"}
_PURPOSES = {
    "problem": "The problem's size and other settings.",
    "population": "How the individuals are stored, and how many children they have.",
    "evaluation": "Which children have their fitness calculated.",
    "islands": "Several populations that evolve apart, and now and then exchange migrants.",
    "record": "How often the plots get a point.",
    "stop": "The run pauses at the first of these rules that is met.",
}


class SetupPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._compared: RunView | None = None
        self.forms = {
            "algorithm": TableForm("Algorithm", ALGORITHM.help, "algorithm"),
            "size": TableForm("Population", table="population"),
            "seed": TableForm("Random"),
            "all_optima": TableForm("Aim"),
            **{name: TableForm(in_words(name), table=name) for name in TABLE_ORDER},
        }
        self._descriptions = {name: Prose(f"About {name}", muted=True) for name in OPERATOR_ROLES}
        self.folds = {name: self._fold(name) for name in TABLE_ORDER}
        for table, form in self.forms.items():
            form.edited.connect(partial(self._edit, table))
        self._lay_out()
        session.setup_changed.connect(self._show)
        self.restyle()

    def _fold(self, table: str) -> Fold:
        form, role = self.forms[table], OPERATOR_ROLES.get(table)
        parts: list[QWidget] = [form]
        if role:
            form.heading.setText("Method")
            set_role(form.heading, "muted")
            parts.append(self._descriptions[table])
        else:
            form.heading.hide()
        if table == "initialisation":
            tip = "Start from genotypes of your own, typed or pasted"
            self.first = Button("Type the first population…", self._ask_first, tip, "edit")
            parts.append(self.first)
        fold = Fold(_TITLES.get(table) or in_words(table), column(*parts))
        purpose = role.summary if role else _PURPOSES.get(table, "")
        fold.line.setToolTip(tooltip(f"{purpose}\nIts table in a setup file is [{table}].".strip()))
        return fold

    def _lay_out(self) -> None:
        self.sides = QTabBar(drawBase=False)
        self.sides.setAccessibleName("The run whose setup is shown")
        self.sides.addTab("Left run")
        self.sides.addTab("Right run")
        self.sides.currentChanged.connect(self._show)
        self._relation = label(role="muted", wrap=True)
        end = Button("", lambda: self._session.compare(False), "Stop comparing", "close")
        self._pair = column(row((self.sides, 1), end), self._relation, margin=4)
        self._pair.hide()
        problem = TableForm("Problem")
        problem.adopt_choice(self.forms["problem"].choice)
        for name in ("size", "seed", "all_optima"):
            self.forms[name].heading.hide()
            self.forms[name].caption_role = "heading"
        names = "algorithm", "size", "seed", "all_optima"
        essentials = problem, *(self.forms[name] for name in names)
        parts: list[QWidget] = [column(*essentials, margin=4)]
        for title, tables in _GROUPS.items():
            heading = label(title.upper(), "section")
            heading.setToolTip(explanations(title))
            parts += [heading, *(self.folds[table] for table in tables)]
        self._chosen = label(role="muted", wrap=True)
        tip = "Remove the choices, so that the seed decides every draw"
        leave = Button("Leave all to chance", lambda: self._session.change({"choices": []}), tip)
        self.choices = Fold("Choices", column(self._chosen, leave))
        self.choices.line.setToolTip(
            "Draws that are decided in advance. Choose one in Step through."
        )
        self.sheet = column(*parts, self.choices, None, margin=3, spacing=1)
        self._area = scrolled(self.sheet)
        fill(self, card(self._pair, (self._area, 1), margin=3))

    def restyle(self) -> None:
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 39)
        self._show()

    @property
    def edits_compared(self) -> bool:
        return self._compared is not None and self.sides.currentIndex() == 1

    @property
    def setup(self) -> Setup | None:
        """The setup that the forms show."""
        compared = self._compared
        return compared.snapshot.setup if compared and self.edits_compared else self._session.setup

    def show_frame(self, frame: Frame) -> None:
        before, self._compared = self._compared, frame.compared
        setups = [view and view.snapshot.setup for view in (before, frame.compared)]
        if setups[0] is not setups[1]:
            self._pair.setVisible(frame.compared is not None)
            if frame.compared is None:
                self.sides.setCurrentIndex(0)
            self._show()

    @Slot()
    def _show(self, _result: object = None) -> None:
        if (setup := self.setup) is None:
            return
        for form in self.forms.values():
            form.show_error("")
        self.forms["algorithm"].show_choice(algorithms_for(setup.problem), setup.algorithm)
        self.forms["size"].show_values(_SIZE, setup["population"])
        self.forms["seed"].show_values(_SEED, {"seed": setup.seed})
        self.forms["all_optima"].show_values(_ALL_OPTIMA, {"all_optima": setup.all_optima})
        self.forms["all_optima"].setHidden(bool(setup.problem.objectives or setup.problem.noisy))
        self.choices.setVisible(bool(setup.choices))
        self.choices.line.set_summary(setup.choices.summary)
        self._chosen.setText("\n".join(setup.choices.lines[:_MOST_LINES_OF_CHOICES]))
        differing = self._show_relation()
        for table in TABLE_ORDER:
            self._show_table(setup, table)
            colour = self._colour() if table in differing else ""
            self.folds[table].line.set_summary(summary(setup, table), colour)

    def _show_table(self, setup: Setup, table: str) -> None:
        form = self.forms[table]
        if table not in setup.components:
            parameters = _POPULATION if table == "population" else setup.parameters(table)
            if setup.problem.objectives:
                parameters = _WITH_OBJECTIVES.get(table, parameters)
            form.show_values(parameters, setup[table])
            self.folds[table].setVisible(bool(form.fields))
            return
        offered = components(table) if table == "problem" else operators_for(table, setup.problem)
        form.show_component(offered, setup.components[table], setup[table])
        if table == "problem":
            self.folds[table].setVisible(bool(form.fields))
            return
        self._descriptions[table].set_text(setup.components[table].summary)
        has_options = form.choice.count() > 1 or bool(form.fields) or table == "initialisation"
        self.folds[table].setVisible(has_options and table in setup.roles_in_use)

    def _colour(self) -> str:
        frame = self._session.frame
        return frame.views[-1 if self.edits_compared else 0].colour if frame else ""

    def _show_relation(self) -> set[str]:
        """Say how the two runs differ, and return the tables in which they do."""
        left, compared = self._session.setup, self._compared
        if left is None or compared is None:
            return set()
        keys = differing_keys(left, compared.snapshot.setup)
        names = [mid_sentence(label_of(left, key)) for key in keys]
        names[3:] = [f"{len(names) - 3} more"] if len(names) > 4 else names[3:]
        said = f"The runs differ in {listing(names)}." if keys else "The runs are the same so far."
        if self.edits_compared:
            self._relation.setText(f"{said} A change here is for the right run alone.")
        else:
            self._relation.setText(
                f"{said} {'Any other' if keys else 'A'} change here is for both."
            )
        return {key.partition(".")[0] for key in keys}

    def _edit(self, table: str, name: str, value: Any) -> None:
        key = {"size": "population.size"}.get(table) or (
            f"{table}.{name}" if table in TABLE_ORDER else table
        )
        changes = {key: value}
        if key == "problem.file":
            if value and not self.edits_compared:
                self._session.problem_file_chosen.emit(value)
                return
            changes |= dict.fromkeys(_KEYS_OF_A_FILE)
        if key == "problem.name":
            self.folds["problem"].line.setChecked(True)
        self._change(changes, self._show, partial(self._refuse, table))

    def _change(self, changes: Mapping[str, Any], done: Done, failed: Failed) -> None:
        change = self._session.change_compared if self.edits_compared else self._session.change
        if not change(changes, done, failed):
            self._show()

    def _ask_first(self) -> None:
        if (setup := self.setup) and (frame := self._session.frame):
            shown = frame.views[-1 if self.edits_compared else 0].snapshot
            example = shown.problem.encoding.text(shown.genes[0])
            FirstPopulationDialog(self.window(), setup, example, self._change).open()

    def _refuse(self, table: str, error: BaseException) -> None:
        self._show()
        if isinstance(error, InputError):
            self.forms[table].show_error(str(error))
            if fold := self.folds.get(table):
                fold.show()
                fold.line.setChecked(True)
            self._area.ensureWidgetVisible(self.forms[table])
        else:
            self._session.failed.emit(error)
