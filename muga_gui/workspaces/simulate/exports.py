"""Writes the numbers that the plots show to a file."""

from pathlib import Path

import numpy as np

from engine.setups.variants import differing_keys
from engine.simulation.history import Columns, aligned, as_columns, write_csv
from engine.simulation.statistics import COLUMNS, with_own
from engine.support.files import replacing, spreadsheet_text
from muga_gui.session.frame import Frame
from muga_gui.session.setup_text import value_text
from muga_gui.shell.saving import files_beside


def write_statistics(path: Path, frame: Frame) -> None:
    """Write every plotted run's statistics, and beside them the setup that the run began with."""
    runs = {view.label: (view.history, view.columns) for view in frame.views}
    for name, history in frame.other_branches.items():
        while name in runs:  # The user may have called a branch MGA.
            name = f"branch {name}"
        runs[name] = history, COLUMNS
    names = with_own(name for view in frame.views for name in view.columns)
    parts = [
        as_columns(aligned(np.hstack(history)[: len(own)], own, names), names)
        for history, own in runs.values()
    ]
    columns: Columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    counts = [len(part["generation"]) for part in parts]
    columns["run"] = np.repeat(np.array([*map(spreadsheet_text, runs)], object), counts)
    columns["seed"] = np.full(sum(counts), frame.setup.seed)
    write_csv(path, columns)
    beside = _setup_path(path)
    frame.first_setup.save(beside, force=True)
    if remarks := _remarks(frame):
        comments = "".join(f"# {_printable(line)}\n" for line in remarks)
        with replacing(beside) as draft:
            draft.write_text(f"{comments}\n{beside.read_text('utf-8')}", "utf-8")


def written_beside(frame: Frame, path: Path) -> list[Path]:
    """Return the other files that `write_statistics` would overwrite."""
    return [_setup_path(path), *files_beside(frame.first_setup, _setup_path(path))]


def was_edited(frame: Frame) -> bool:
    return any(branch.edits for branch in frame.branches)


def _setup_path(path: Path) -> Path:
    return path.with_name(f"{path.name}.toml")


def _remarks(frame: Frame) -> list[str]:
    """Return lines that say what the setup alone does not tell about the statistics."""
    lines = []
    if was_edited(frame):
        lines += [
            "The run was edited. It started with this setup, which gives the statistics only up",
            "to the first edit. A saved run (File > Save run) holds the edits too.",
        ]
        lines += [
            f"{branch.name}, generation {generation}: {edit}"
            for branch in frame.branches
            for generation, edit in branch.edits
        ]
    if frame.compared:
        theirs = frame.compared.snapshot.setup
        keys = differing_keys(frame.setup, theirs)
        settings = ", ".join(f"{key} = {value_text(theirs[key])}" for key in keys) or "nothing"
        lines.append(
            f"The rows of {frame.compared.label} come from a run that differs in {settings}."
        )
    return lines


def _printable(text: str) -> str:
    """Replace unprintable characters, since a line break would end the comment."""
    return "".join(letter if letter.isprintable() else " " for letter in text)
