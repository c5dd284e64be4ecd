"""The two measures of diversity, with the counts that make them up."""

from collections.abc import Iterable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTextBrowser

from engine.teaching.sandbox.state import SandboxState
from muga_gui.style import theme

_MAX_POSITIONS = 128


def diversity_html(state: SandboxState) -> str:
    if not state.support:
        return "<p>An empty population has no diversity.</p>"
    statistics, ones = state.measured.statistics, state.measured.ones
    genetic, alleles = statistics["genetic_diversity"], statistics["different_alleles"]
    if ones is None:
        return (
            f"<p>Genetic diversity: <b>{genetic:.4g}</b></p>"
            f"<p>Different alleles: <b>{alleles:.4g}</b></p>"
            "<p>The counts for each position are shown for genomes of bits.</p>"
        )
    n, length, counts = state.individuals, len(ones), ones.tolist()
    products = [k * (n - k) for k in counts]
    per_line = 8 if n < 20 else 4
    tables = [
        _table(start, counts[start : start + per_line], n)
        for start in range(0, min(length, _MAX_POSITIONS), per_line)
    ]
    rest = f"<p>… and {length - _MAX_POSITIONS:,} more.</p>" if length > _MAX_POSITIONS else ""
    return (
        f"<p><b>Genetic diversity</b> = 4 · Σ k(n − k) / (n² · L)<br>"
        f"= 4 · {sum(products):,} / ({n}² · {length}) = <b>{genetic:.4g}</b></p>"
        f"<p><b>Different alleles</b> = positions not fixed / L<br>"
        f"= {sum(map(bool, products)):,} / {length:,} = <b>{alleles:.4g}</b></p>"
        f"<p style='color:{theme.colours.muted}'>n counts every copy. k is the individuals with a "
        f"one at a position, and L the length.</p>{''.join(tables)}{rest}"
    )


def _table(start: int, counts: list[int], n: int) -> str:
    muted = theme.colours.muted

    def line(title: str, cells: Iterable[object], style: str = "") -> str:
        values = "".join(f"<td align='center' style='{style}'>{cell}</td>" for cell in cells)
        return f"<tr><td style='color:{muted}; white-space:nowrap'>{title}</td>{values}</tr>"

    return (
        "<table width='100%' cellspacing='0' cellpadding='1' style='margin-top:8px'>"
        + line("position", range(start, start + len(counts)), f"color:{muted}")
        + line("ones, k", counts)
        + line("zeros, n − k", (n - k for k in counts))
        + line("k(n − k)", (k * (n - k) for k in counts), "font-weight:600")
        + line("fixed", ("●" if k in (0, n) else "·" for k in counts))
        + "</table>"
    )


class DiversityView(QTextBrowser):
    def __init__(self) -> None:
        super().__init__()
        self._state: SandboxState | None = None
        self.setAccessibleName("Diversity")
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_state(self, state: SandboxState) -> None:
        if state is not self._state:
            self._state = state
            self.restyle()

    def restyle(self) -> None:
        if self._state:
            self.setHtml(diversity_html(self._state))
