"""The automatic checks, with what went wrong and an example."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import QUrl, Signal, Slot
from PySide6.QtWidgets import QTextBrowser

from engine.bench import Check, Finding, Report, Verdict
from engine.debugging.lines.events import Calls
from muga_gui.style import theme
from muga_gui.widgets.text import counted

_MARKS = {Verdict.FAILED: "✕", Verdict.WARNING: "!", Verdict.PASSED: "✓", Verdict.SKIPPED: "–"}


class CheckList(QTextBrowser):
    case_chosen = Signal(object)
    """It carries the `Calls` that show a fault, to be stepped through."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.anchorClicked.connect(self._choose_case)
        self.reports: Sequence[Report] = ()
        self.setAccessibleName("Checks")
        self.setToolTip("The checks of `muga check`, made on parents of their own")
        self.setPlaceholderText("Checking…")
        self.restyle()

    def show_reports(self, reports: Sequence[Report]) -> None:
        if list(reports) != list(self.reports):
            self.reports = reports
            self.restyle()

    @Slot(QUrl)
    def _choose_case(self, link: QUrl) -> None:
        side, check = link.path().split("/")
        if invocation := self.reports[int(side)][Check[check]].invocation:
            self.case_chosen.emit(Calls((invocation,)))

    def restyle(self) -> None:
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("0") * 24)
        self.setHtml("<br>".join(_report(report, side) for side, report in enumerate(self.reports)))


def _report(report: Report, side: int) -> str:
    colours = theme.colours
    summary, colour = "passes", colours.good
    if report.failures:
        summary, colour = f"fails {counted(len(report.failures), 'check')}", colours.bad
    elif report.warnings:
        summary, colour = f"passes, with {counted(len(report.warnings), 'warning')}", colours.simple
    worst_first = sorted(report.findings, key=lambda finding: list(_MARKS).index(finding.verdict))
    return (
        f"<div><b style='color:{colours.series[side]}'>{escape(report.component.name)}</b> "
        f"<b style='color:{colour}'>{summary}</b></div>"
        f"<table width='100%' cellspacing='0' cellpadding='3' style='margin-top:4px'>"
        f"{''.join(_finding(finding, side) for finding in worst_first)}</table>"
    )


def _finding(finding: Finding, side: int) -> str:
    colours = theme.colours
    colour = {
        Verdict.FAILED: colours.bad,
        Verdict.WARNING: colours.simple,
        Verdict.PASSED: colours.good,
    }.get(finding.verdict, colours.muted)
    grave = finding.verdict in (Verdict.FAILED, Verdict.WARNING)
    text = f"<div style='font-weight:{600 if grave else 400}'>{finding.check.value}</div>"
    if finding.message:
        style = f"white-space:pre-wrap; color:{colours.text if grave else colours.muted}"
        text += f"<div style='{style}'>{escape(finding.message)}</div>"
    if finding.example:
        family = theme.monospace().family()
        lines = "".join(
            f"<tr><td style='color:{colours.muted}; padding-right:8px'>{escape(name)}</td>"
            f"<td style=\"font-family:'{family}'\">{escape(value)}</td></tr>"
            for name, value in finding.example
        )
        text += f"<table cellspacing='0' style='margin-top:4px'>{lines}</table>"
    if finding.invocation:
        link = f"<a href='{side}/{finding.check.name}' style='color:{colours.accent}'>"
        text += f"<div style='margin-top:4px'>{link}<b>Step through it</b></a></div>"
    ground = f" bgcolor='{colours.bad_ground}'" if finding.failed else ""
    mark = f"<b style='color:{colour}'>{_MARKS[finding.verdict]}</b>"
    return f"<tr{ground}><td width='18' align='center'>{mark}</td><td>{text}</td></tr>"
