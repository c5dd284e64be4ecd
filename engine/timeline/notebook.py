"""A result as a notebook shows it: its main facts above a plot of its fitness."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from engine.charts.figures import Axis, Figure, Line
from engine.charts.pages import render
from engine.simulation.history import Columns

_MOST_POINTS = 400
_LOG_FROM = 1000  # a fitness that spans this factor is plotted on a logarithmic axis


def as_html(summary: Mapping[str, Any], best: str, history: Columns) -> str:
    fitness = summary["best_fitness"]
    fields = {
        "Best fitness": None if fitness is None else f"{fitness:.10g}",
        "Best genes": best,
        "Phenotype": summary["best_phenotype"],
        "Front": f"{summary['front_size']:,} points" if summary.get("front_size") else None,
        "Hypervolume": f"{summary['hypervolume']:.6g}" if summary.get("front_size") else None,
        "Least violation": f"{summary['violation']:.4g}" if summary.get("violation") else None,
        "Evaluations": f"{summary['evaluations']:,}",
        "Generations": f"{summary['generations']:,}",
        "Stopped by": summary["stop_reason"],
        "Seed": str(summary["seed"]),
    }
    return render(
        "result.html",
        fields={name: text for name, text in fields.items() if text},
        notes=filter(None, (summary.get("message"), *summary["notes"])),
        figure=_fitness_figure(history),
    )


def _fitness_figure(history: Columns) -> Figure:
    rows = np.unique(np.linspace(0, len(history["generation"]) - 1, _MOST_POINTS).astype(int))
    evaluations, lines = history["evaluations"][rows].astype(float), []
    title, curves = "Fitness", {"best_ever": "Best", "mean": "Mean"}
    if "hypervolume" in history:
        title, curves = "Hypervolume", {"hypervolume": "Of the front"}
    for series, (column, label) in enumerate(curves.items()):
        values = history[column][rows]
        if (known := np.isfinite(values)).any():
            lines.append(Line(series, evaluations[known], values[known], label))
    shown = np.concatenate([np.empty(0), *(line.y for line in lines)])
    is_wide = bool(lines) and 0 < _LOG_FROM * shown.min() < shown.max()
    x, y = Axis.fitting("Evaluations", evaluations), Axis.fitting(title, shown, is_wide)
    return Figure(title, "", x, y, lines)
