"""Writing what the plots show to a file."""

from pathlib import Path

import numpy as np

from engine.core.files import spreadsheet_text
from engine.simulation.history import Columns, as_columns, write_csv
from muga_gui.frame import Frame


def write_statistics(path: Path, frame: Frame) -> Path:
    """Every plotted run's recorded rows, and beside them the setup. Returns the setup's path."""
    runs = {view.label: view.history for view in frame.views}
    for name, history in frame.other_branches.items():
        while name in runs:  # the user may have called a branch MGA
            name = f"branch {name}"
        runs[name] = history
    parts = [as_columns(np.hstack(history)) for history in runs.values()]
    columns: Columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    counts = [len(part["generation"]) for part in parts]
    columns["run"] = np.repeat(np.array([*map(spreadsheet_text, runs)], object), counts)
    columns["seed"] = np.full(sum(counts), frame.setup.seed)
    write_csv(path, columns)
    beside = path.with_name(f"{path.name}.toml")
    frame.setup.save(beside)
    return beside
