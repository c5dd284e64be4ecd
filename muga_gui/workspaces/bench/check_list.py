"""The automatic checks, with what went wrong and an example."""

from collections.abc import Sequence
from html import escape

from PySide6.QtCore import QUrl, Signal, Slot
from PySide6.QtWidgets import QTextBrowser

from engine.bench import Check, Finding, Report, Verdict
from engine.debugging.lines.events import Calls
from muga_gui.style import theme
from muga_gui.widgets.text import as_html, counted, tooltip

_MARKS = {Verdict.FAILED: "✕", Verdict.WARNING: "!", Verdict.PASSED: "✓", Verdict.SKIPPED: "–"}


class CheckList(QTextBrowser):
    case_chosen = Signal(object)
    """It carries the `Calls` that show a fault, to be stepped through."""

    def __init__(self) -> None:
        super().__init__(openLinks=False)
        self.anchorClicked.connect(self._choose_case)
        self.reports: Sequence[Report] = ()
        self.setAccessibleName("Checks")
        self.setToolTip(tooltip("The checks of `muga check`, made on parents of their own"))
        self.setPlaceholderText("Checking…")
        self.restyle()

    def show_reports(self, reports: Sequence[Report]) -> None:
        if list(reports) != list(self.reports):
            self.reports = reports
            self.restyle()

    @Slot(QUrl)
    def _choose_case(self, link: QUrl) -> None:
        side, check = link.path().split("/")
        finding = self.reports[int(side)][Check[check]]
        if invocation := finding.invocation:
            remark = "" if invocation.failure else finding.message
            self.case_chosen.emit(Calls((invocation,), 0, remark))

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
    # An earlier check's fault is often the cause of a later one's, so faults keep their order.
    shown = [finding for finding in report.findings if finding.is_fault]
    shown += [finding for finding in report.findings if finding.verdict is Verdict.PASSED]
    shown += [finding for finding in report.findings if finding.verdict is Verdict.SKIPPED]
    return (
        f"<div><b style='color:{colours.series[side]}'>{escape(report.component.name)}</b> "
        f"<b style='color:{colour}'>{summary}</b></div>"
        f"<table width='100%' cellspacing='0' cellpadding='3' style='margin-top:4px'>"
        f"{''.join(_finding(finding, side) for finding in shown)}</table>"
    )


def _finding(finding: Finding, side: int) -> str:
    colours = theme.colours
    colour = {
        Verdict.FAILED: colours.bad,
        Verdict.WARNING: colours.simple,
        Verdict.PASSED: colours.good,
    }.get(finding.verdict, colours.muted)
    grave = finding.is_fault
    text = f"<div style='font-weight:{600 if grave else 400}'>{finding.headline}</div>"
    if finding.invocation:
        link = f"<a href='{side}/{finding.check.name}' style='color:{colours.accent}'>"
        text += f"<div style='margin-bottom:2px'>{link}<b>Step through it</b></a></div>"
    if finding.message:
        style = f"white-space:pre-wrap; color:{colours.text if grave else colours.muted}"
        text += f"<div style='{style}'>{as_html(finding.message)}</div>"
    if finding.example:
        family = theme.monospace().family()
        lines = "".join(
            f"<tr valign='bottom'><td style='color:{colours.muted}; padding-right:8px'>"
            f"{escape(name)}</td><td style=\"font-family:'{family}'\">{escape(value)}</td></tr>"
            for name, value in finding.example
        )
        text += f"<table cellspacing='0' style='margin-top:4px'>{lines}</table>"
    ground = f" bgcolor='{colours.bad_ground}'" if finding.failed else ""
    mark = f"<b style='color:{colour}'>{_MARKS[finding.verdict]}</b>"
    return f"<tr{ground}><td width='18' align='center'>{mark}</td><td>{text}</td></tr>"
