"""Lists that are only as tall as their lines, so that a short one leaves no empty card."""

from PySide6.QtWidgets import QAbstractItemView, QSizePolicy

_MOST_TEXT_LINES = 9


def fit_to_lines(view: QAbstractItemView) -> None:
    """Call this again when the text changes size."""
    view.setSizeAdjustPolicy(QAbstractItemView.SizeAdjustPolicy.AdjustToContents)
    view.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    view.setMinimumHeight(1)
    view.setMaximumHeight(_MOST_TEXT_LINES * view.fontMetrics().height())
    view.updateGeometry()
