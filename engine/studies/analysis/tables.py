"""Tables of text, which the terminal, the window, the report and LaTeX all show."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace

from engine.studies.analysis.claims import check_claims
from engine.studies.analysis.comparisons import compare
from engine.studies.analysis.estimates import FEWEST_FOR_A_BAND, Estimate
from engine.studies.analysis.overview import FrontOverview, overview
from engine.studies.analysis.success import TARGET_MEASURES, success_sentences
from engine.studies.design.measures import MEASURES
from engine.studies.design.study import Experiment, View
from engine.studies.storage.results import Results
from engine.support.gil import sharing_gil

MISSING = "–"
_LISTED_RUNS = 5


@dataclass(frozen=True)
class ResultTable:
    title: str
    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    numeric: range
    """The columns that hold numbers."""
    note: str = ""
    marks: Sequence[str] = ()
    """Each row's mark is "good", "bad" or "", and colours its verdict."""
    best: frozenset[tuple[int, int]] = frozenset()
    """The row and column of each entry that is marked as the best of its row."""
    totals: int = 0
    """How many of the last rows sum up the others."""
    headline: str = ""
    """The window shows this above a table whose tab does not say what it holds."""

    def only(self, problem: str) -> "ResultTable":
        """Returns one problem's rows, without the first column, which names the problem."""
        kept = [place for place, row in enumerate(self.rows) if row[0] == problem]
        return replace(
            self,
            headings=self.headings[1:],
            rows=[self.rows[place][1:] for place in kept],
            numeric=range(self.numeric.start - 1, self.numeric.stop - 1),
            marks=[self.marks[place] for place in kept if self.marks],
        )


def rounded(value: float | None, digits: int = 6) -> str:
    """Write a number with that many significant digits, but with every digit before the point."""
    if value is None or math.isnan(value):
        return MISSING
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return f"{value:,.0f}" if 10 ** (digits - 1) <= abs(value) < 1e15 else f"{value:,.{digits}g}"


def uncapitalised(title: str) -> str:
    return title[:1].lower() + title[1:]


def percent(share: float) -> str:
    return f"{100 * share:.1f}%".replace(".0%", "%")


def with_interval(estimate: Estimate | None, write: Callable[[float], str] = rounded) -> str:
    if estimate is None:
        return MISSING
    value, low, high = map(write, estimate)
    return f"{value} ({low} to {high})" if estimate.has_interval and low != high else value


def summary_table(
    results: Results, experiment: Experiment, problem: str | None = None
) -> ResultTable:
    cells, rows = experiment.on(problem) if problem else experiment.cells, []
    for cell in sharing_gil(cells):
        each = overview(results, cell)
        lost = {"failed": each.failed, "infeasible": each.infeasible}
        remarks = "".join(f", {count:,} {what}" for what, count in lost.items() if count)
        expected = with_interval(each.expected_evaluations, lambda value: rounded(value, 1))
        spread = f" ± {rounded(each.deviation, 3)}" if each.deviation else ""
        others = [
            rounded(each.final_mean),
            with_interval(each.success, percent),
            "never reached" if each.success and not each.expected_evaluations else expected,
        ]
        if isinstance(each, FrontOverview):
            others = [rounded(each.igd, 4), rounded(each.front_size, 4)]
        rows.append(
            (
                cell.problem,
                experiment.label(cell),
                f"{each.runs:,}{remarks}",
                rounded(each.mean) + spread,
                rounded(each.median),
                *others,
                rounded(each.evaluations, 1),
            )
        )
    headings: tuple[str, ...] = (
        *("Problem", "Algorithm", "Runs", "Best ever", "Median best ever", "Best at the end"),
        *("Success", "Expected evaluations", "Evaluations"),
    )
    note = (
        "Best ever is the mean over the runs ± one standard deviation. Best at the end is the mean "
        "of the last generation's best. Expected evaluations are all those spent before the "
        "target, over the successes. Brackets hold 95% intervals, which for expected evaluations "
        f"need {FEWEST_FOR_A_BAND} runs and 2 successes. {success_sentences(results, cells)}"
    )
    if experiment.has_fronts:
        headings = (
            *("Problem", "Algorithm", "Runs", "Hypervolume", "Median hypervolume", "IGD"),
            *("Size of the front", "Evaluations"),
        )
        note = (
            "Each figure is a mean over the runs, and ± gives one standard deviation. "
            "IGD is the mean distance from a point of the true front to the nearest that was found."
        )
    return ResultTable("Summary", headings, rows, range(2, len(headings)), note)


def tests_table(
    results: Results,
    experiment: Experiment,
    measures: Iterable[str] | None = None,
    problem: str | None = None,
) -> ResultTable:
    """If `problem` is given, the note states the target of that problem alone."""
    measures = list(measures or experiment.tests)
    comparisons = [
        comparison for measure in measures for comparison in compare(results, experiment, measure)
    ]
    comparisons.sort(key=lambda each: experiment.problems.index(each.problem))
    rows = [
        (
            each.problem,
            MEASURES[each.measure].label,
            each.pair,
            f"{each.test.wins:,} / {each.test.ties:,} / {each.test.losses:,}",
            p_text(each.test.p),
            p_text(each.adjusted_p),
            f"{each.test.rank_biserial:+.2f}",
            f"{each.test.superiority:.2f}",
            each.verdict,
        )
        for each in comparisons
    ]
    headings = "Problem", "Measure", "Pair", "Won / tied / lost", "p", "Holm p", "r", "A", "Verdict"
    note = (
        "Runs are paired by seed. The test is Wilcoxon's signed-rank, or McNemar's exact test for "
        "success; a run that lacks a value ranks last. Holm's correction covers each measure's "
        "rows, and a verdict needs a Holm p below 0.05. r is the rank-biserial correlation, and A "
        "the chance that a run of the first beats a run of the second. For a measure with no "
        "better side, the higher value wins. Runs that were stopped by the same target or optimum "
        "tie on their best fitness."
    )
    if any(measure in TARGET_MEASURES for measure in measures):
        cells = experiment.on(problem) if problem else experiment.cells
        note += f" {success_sentences(results, cells)}"
    marks = ["good" if each.significant else "" for each in comparisons]
    return ResultTable("Tests", headings, rows, range(3, 8), note, marks)


def p_text(p: float) -> str:
    return "< 0.0001" if p < 0.0001 else f"{p:.2g}"


def claims_table(results: Results, experiment: Experiment) -> ResultTable:
    findings, rows = check_claims(results, experiment), []
    for each in findings:
        claim = each.claim
        write = percent if claim.measure == "success" else _claimed
        why = claim.why if each.agrees is False else ""
        rows.append(
            (
                claim.text or f"{claim.problem}, {claim.algorithm}: {claim.measure}",
                claim.printed or write(claim.paper or 0),
                with_interval(each.ours, write),
                " ".join(filter(None, (each.verdict, claim.note, why))),
            )
        )
    note = (
        "Ours is the mean and its 95% interval. The paper's figure is a sample too, so the two "
        "differ only if the chance in both cannot explain the gap, at the 5% level."
    )
    judged = {each.problem for each in experiment.claims if each.measure in TARGET_MEASURES}
    cells = [cell for cell in experiment.cells if cell.problem in judged]
    note = f"{note} {success_sentences(results, cells)}".strip()
    note = note if findings else "This experiment quotes no published number."
    marks = [{True: "good", False: "bad", None: ""}[each.agrees] for each in findings]
    headings = "Result", "Paper", "Ours", "Verdict"
    return ResultTable("The paper's numbers and ours", headings, rows, range(1, 3), note, marks)


def _claimed(value: float) -> str:
    return rounded(value, 3 if abs(value) < 1 else 4 if abs(value) < 1000 else 5)


def first_runs_table(results: Results, experiment: Experiment, view: View) -> ResultTable:
    """List the results of the first few runs of each algorithm."""
    cells = experiment.shown(view)
    rows = [
        (
            experiment.label(cell),
            summary["kept_phenotype"],
            rounded(summary["kept_fitness"], 10),
            rounded(summary["best_fitness"], 10),
            rounded(summary["generations"]),
            rounded(cell.setup["population.size"]),
            str(summary["seed"]),
        )
        for cell in cells
        for summary in list(results.finished(cell).values())[:_LISTED_RUNS]
    ]
    problem = cells[0].setup.problem
    problem.settle()
    known = {**problem.references, "Optimum": problem.optimum}
    facts = " ".join(f"{name}: {rounded(v, 10)}." for name, v in known.items() if v is not None)
    headings = "Algorithm", "Solution", "Result", "Best ever", "Generations", "Size", "Seed"
    title = view.title or f"First runs on {view.problem}"
    return ResultTable(title, headings, rows, range(2, 7), f"{view.caption} {facts}".strip())


def failures_table(results: Results) -> ResultTable:
    """The table has one row for each setup and error message."""
    seeds: dict[tuple[str, str], list[int]] = {}
    for cell, run, error in results.failures:
        seeds.setdefault((cell.name, error), []).append(results.study.seed_of(run))
    rows = [(name, f"{len(s):,}", str(s[0]), error) for (name, error), s in seeds.items()]
    note = "These runs are left out of every figure and test, and are tried again on resuming."
    return ResultTable(
        "Failed runs", ("Setup", "Runs", "First seed", "Error"), rows, range(1, 3), note
    )
