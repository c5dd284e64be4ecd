"""The setups of a study folder, which open whatever has become of their plug-ins."""

import json
from collections.abc import Callable, Iterable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from engine.core.encoding import Encoding
from engine.core.registry import components
from engine.encodings.bits import Bits
from engine.encodings.permutation import Permutation
from engine.encodings.reals import Reals
from engine.plugins.placeholders import ProblemFacts
from engine.setups.setup import Setup
from engine.simulation.statistics import COLUMNS
from engine.studies.storage.manifest import cells_of
from engine.studies.storage.records import Record
from engine.support.errors import InputError
from engine.timeline.saved.problems import INFERRED, facts_of, stored_setup

_ANY_REAL = 1e100  # a study's results never depend on the bounds
_RUNS_TO_INFER_FROM = 100  # this many runs of each cell are read


class StoredSetups:
    def __init__(
        self,
        folder: Path,
        content: Mapping[str, Any],
        problems: Mapping[str, Any],
        finished: Callable[[int, int], list[Record]],
    ) -> None:
        """`finished(cell, most)` gives a cell's first finished runs."""
        self._folder, self._problems, self._finished = folder, problems, finished
        self._cells = cells_of(content)
        self._inferred = cache(self._infer)

    def setup(self, cell: int, document: dict[str, Any]) -> Setup:
        facts, fits = partial(self._facts, cell), partial(self._fits, cell)
        return stored_setup(document, self._folder, facts, fits)

    def _facts(self, cell: int) -> ProblemFacts:
        if str(cell) in self._problems:
            return facts_of(self._problems[str(cell)])
        return self._inferred(_problem_key(self._cells[cell]))

    def _fits(self, cell: int, encoding: Encoding) -> bool:
        try:
            for record in self._finished(cell, 1):
                if record.genotype is not None:
                    encoding.parse(record.genotype)
        except InputError:
            return False
        return True

    def _infer(self, problem: str) -> ProblemFacts:
        """MuGA 0.1 stored no description of a problem, so the runs on it must supply one."""
        cells = [cell for cell in self._cells if _problem_key(cell) == problem]
        runs = (self._finished(cell["index"], _RUNS_TO_INFER_FROM) for cell in cells)
        return _inferred_facts((run for each in runs for run in each), _operated_on(cells))


def _problem_key(cell: Mapping[str, Any]) -> str:
    return json.dumps(cell["setup"]["problem"])


def _operated_on(cells: list[dict[str, Any]]) -> Encoding:
    """Returns an encoding that suits the cells' operators, for a problem with no finished run."""
    used = [
        components(role).get(cell["setup"][role]["name"])
        for cell in cells
        for role in ("crossover", "mutation")
    ]
    encodings = Bits(2), _encoding_of([0.0, 0.0]), Permutation(2)
    return max(encodings, key=lambda encoding: sum(each.fits(encoding) for each in used if each))


def _inferred_facts(records: Iterable[Record], unknown: Encoding) -> ProblemFacts:
    encoding, lead, optimum, tolerance = unknown, 0.0, None, 0.0
    for record in records:
        if record.genotype is not None:
            encoding = _encoding_of(record.genotype)
        if not lead:
            curves = record.table()
            leads = curves[COLUMNS.index("best")] - curves[COLUMNS.index("mean")]
            lead = np.nan_to_num(leads, posinf=1, neginf=-1).sum()
        optimum = record.summary["optimum"]
        # A success shows that the tolerance was at least this gap.
        if record.summary["evaluations_to_optimum"]:
            tolerance = max(tolerance, record.summary["gap"] or 0.0)
    goal = "min" if lead < 0 else "max"
    return ProblemFacts(encoding, goal, optimum, tolerance, notes=(INFERRED,))


def _encoding_of(genotype: Any) -> Encoding:
    """Tells from a genotype's JSON which of the three encodings of MuGA 0.1 it has."""
    if isinstance(genotype, str):
        return Bits(len(genotype))
    if isinstance(genotype[0], int):
        return Permutation(len(genotype))
    return Reals(len(genotype), -_ANY_REAL, _ANY_REAL)
