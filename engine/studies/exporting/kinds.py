"""The kinds of file that a study writes. Each may replace only an earlier file of its kind."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from engine.simulation.statistics import with_own
from engine.support.errors import InputError
from engine.support.files import WriteError
from engine.support.outputs import check_output, holds_other_work, opening_text, write_or_rescue

LATEX_OPENING = r"% Needs \usepackage{booktabs,graphicx}."
RANK_HEADINGS = (
    "experiment", "measure", "problem", "algorithm", "quantity", "value", "rank", "best",
    "friedman_p",
)  # fmt: skip
_PICTURE_MARK = "<!-- A figure of a study by MuGA -->"
_LABELS = "problem,algorithm,experiment,"


class OtherWorkError(InputError):
    """An output was refused, because it would replace something that is not its own."""


@dataclass(frozen=True)
class Kind:
    name: str
    is_own: Callable[[Path], bool]

    def check(self, path: str | os.PathLike[str] | None, force: bool = False) -> None:
        """Refuse a path that holds other work, or that cannot be written."""
        if path is None:
            return
        try:
            check_output(Path(path), self.name, self.is_own, force)
        except InputError as error:
            refused = not force and holds_other_work(Path(path), self.is_own)
            raise (OtherWorkError if refused else WriteError)(str(error)) from None


def write_somewhere(path: Path, write: Callable[[Path], object]) -> str:
    """Write an output that was checked before the work began, or else a copy in another folder.

    Returns what the user must be told, which is nothing if all went well.
    """

    def attempt(place: Path) -> None:
        try:
            write(place)
        except OtherWorkError as error:  # the file has appeared since the check
            raise WriteError(str(error)) from None

    return write_or_rescue(path, attempt)[1]


def _headings(path: Path) -> str:
    return next(iter(opening_text(path).splitlines()), "")


def _whole_text(path: Path) -> str:
    with suppress(OSError):
        return path.read_text("utf-8", "replace")
    return ""


def _is_runs(path: Path) -> bool:
    headings = _headings(path)
    return headings.startswith(_LABELS) and headings.endswith(",best_genotype,error")


def _is_curves(path: Path) -> bool:
    labels, _, columns = _headings(path).partition(",run,seed,")
    names = columns.split(",")
    return f"{labels},".startswith(_LABELS) and set(names) <= set(with_own(names))


def _is_figure(path: Path) -> bool:
    headings = _headings(path)
    is_of_dots = headings.startswith("setup,run,") and headings.count(",") == 2
    return is_of_dots or (headings.startswith("setup,") and headings.endswith(",low,high"))


def _is_latex(path: Path) -> bool:
    """Every line is checked, because a user's paper may begin with our tables."""
    if _headings(path) != LATEX_OPENING:
        return False
    starts = LATEX_OPENING, r"\begin{table}", r"\end{table}", "  "
    return all(line.startswith(starts) for line in _whole_text(path).splitlines() if line)


def _is_report(path: Path) -> bool:
    is_page = opening_text(path).lstrip().startswith("<!DOCTYPE html>")
    return is_page and "<h2>Setups, seeds and versions</h2>" in _whole_text(path)


RUNS = Kind("a table of a study's runs", _is_runs)
CURVES = Kind("a table of a study's curves", _is_curves)
FIGURE = Kind("a table of a figure's numbers", _is_figure)
PICTURE = Kind("a study's figure", lambda path: _PICTURE_MARK in opening_text(path))
RANKS = Kind("a table of a study's ranks", lambda path: _headings(path) == ",".join(RANK_HEADINGS))
LATEX = Kind("a study's tables in LaTeX", _is_latex)
REPORT = Kind("a study's report", _is_report)
