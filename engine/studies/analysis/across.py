"""The table of problems by algorithms, with the best of each problem and the mean ranks."""

import math

from engine.studies.analysis.comparisons import compare
from engine.studies.analysis.ranks import Ranking, Row, Standings, table_views
from engine.studies.analysis.success import cut_short_sentence
from engine.studies.analysis.tables import MISSING, ResultTable, p_text, percent, rounded
from engine.studies.design.grid import Grid
from engine.studies.design.measures import MEASURES
from engine.studies.design.study import Experiment, View
from engine.studies.storage.results import Results

_SHARES = ("success", "targets_reached")
_SIGNS = (
    "(+) and (−) mark a result that is {} than that of {}, by the paired test of their runs with "
    "Holm's correction."
)


def across_tables(results: Results, experiment: Experiment) -> list[ResultTable]:
    return [across_table(results, experiment, view) for view in table_views(experiment)]


def across_table(results: Results, experiment: Experiment, view: View) -> ResultTable:
    standings = Standings(results, experiment, view)
    measure, columns = MEASURES[view.measure], list(standings.grid.columns)
    signs = _signs(results, experiment, standings)
    kinds = {row.is_distance for row in standings.rows.values() if row.values}
    # Distances and fitness of either goal may share a table, so each row says which it holds.
    explains = measure.better == "fitter" and False in kinds
    first = 1 + explains
    rows, best = [], set()
    for place, (name, row) in enumerate(standings.rows.items()):
        texts = [_text(row, each, view) + signs.get((name, each), "") for each in columns]
        rows.append([name, *[_meaning(row)] * explains, *texts])
        if measure.better:
            best |= {(place, first + n) for n, each in enumerate(columns) if row.is_best(each)}
    for label, values, leaders in _totals(standings):
        best |= {(len(rows), first + columns.index(each)) for each in leaders if measure.better}
        rows.append([label, *[""] * explains, *(values.get(each, MISSING) for each in columns)])
    note = _note(standings, True in kinds, bool(signs))
    if view.measure == "targets_reached":
        note = f"{note} {cut_short_sentence(results, experiment.shown(view))}".strip()
    headings = "Problem", *["Value"] * explains, *columns
    title = view.title or f"{quantity(view, kinds == {True})} on each problem"
    verdicts = (friedman_sentence(standings.grid, each) for each in standings.rankings[:1])
    return ResultTable(
        title,
        headings,
        rows,
        range(first, len(headings)),
        note,
        best=frozenset(best),
        totals=len(rows) - len(standings.rows),
        headline=" ".join((f"{title}.", *verdicts)),
    )


def quantity(view: View, is_distance: bool = False) -> str:
    """Names the number that sums up an algorithm's runs on a problem."""
    label = MEASURES[view.measure].label
    if view.measure == "evaluations_to_target":
        return "Expected evaluations to the target"
    if is_distance and view.measure == "best_fitness":
        return "Distance to the optimum"
    return f"{label}, as its distance to the optimum" if is_distance else label


def friedman_sentence(grid: Grid, ranking: Ranking) -> str:
    def stated(p: float) -> str:
        return f"p = {p_text(p)}".replace("= <", "<")

    test = ranking.test
    shuffled = f"; by shuffling, {stated(test.shuffled_p)}" if test.shuffled_p else ""
    verdict = "the algorithms differ" if test.significant else "no clear difference"
    return (
        f"Friedman's test on {grid.name_of(ranking.group.problems)}: {verdict} (statistic "
        f"{test.statistic:.2f}, {stated(test.p)}{shuffled})."
    )


def _text(row: Row, algorithm: str, view: View) -> str:
    if (value := row.values.get(algorithm)) is None:
        return MISSING
    if row.objection:
        return "not judged"
    if view.measure == "evaluations_to_target":
        return rounded(value, 1) if math.isfinite(value) else "never"
    if not math.isfinite(value):
        return "no value"
    return (
        percent(value) if view.measure in _SHARES else rounded(value, 3 if row.is_distance else 6)
    )


def _meaning(row: Row) -> str:
    goal = "maximised" if row.sign > 0 else "minimised"
    return "" if not row.values else "distance to the optimum" if row.is_distance else goal


def _totals(standings: Standings) -> list[tuple[str, dict[str, str], list[str]]]:
    """Returns each last row's label, its texts by algorithm, and the algorithms that lead it."""
    totals = []
    for group in map(standings.judged, standings.grid.groups):
        if standings.view.measure in _SHARES and len(group.problems) > 1:
            shares = {
                each: math.fsum(standings.rows[name].values[each] for name in group.problems)
                / len(group.problems)
                for each in group.algorithms
            }
            label = f"Mean on {standings.grid.name_of(group.problems)}"
            texts = {each: percent(share) for each, share in shares.items()}
            totals.append((label, texts, _leaders(shares, 1)))
    for ranking in standings.rankings:
        ranks = dict(zip(ranking.group.algorithms, ranking.test.mean_ranks, strict=True))
        label = f"Mean rank on {standings.grid.name_of(ranking.group.problems)}"
        totals.append((label, {each: f"{r:.2f}" for each, r in ranks.items()}, _leaders(ranks, -1)))
    return totals


def _leaders(values: dict[str, float], sign: float) -> list[str]:
    row = Row(values, sign, is_distance=False)
    return list(filter(row.is_best, values))


def _signs(
    results: Results, experiment: Experiment, standings: Standings
) -> dict[tuple[str, str], str]:
    """Returns a sign for each place that clearly differs from the first column."""
    grid = standings.grid
    places = {cell: (name, each) for name, row in grid.rows.items() for each, cell in row.items()}
    first, signs = next(iter(grid.columns), ""), {}
    for found in compare(results, experiment, standings.view.measure):
        ours, theirs = (places.get(cell) for cell in found.cells)
        if found.significant and ours and theirs and ours == (theirs[0], first):
            ranks = standings.rows[theirs[0]].ranks
            if ranks.get(first) != ranks.get(theirs[1]):  # digits that count as 0 decide nothing
                signs[theirs] = " (−)" if found.test.rank_biserial > 0 else " (+)"
    return signs


def _note(standings: Standings, has_distances: bool, has_signs: bool) -> str:
    view, grid = standings.view, standings.grid
    better, sentences = MEASURES[view.measure].better, [view.caption]
    if view.measure not in ("success", "evaluations_to_target"):
        sentences.append(f"Each value is the {view.average} over the runs.")
    if view.measure == "targets_reached":
        sentences.append("There are 51 targets, from 1e2 to 1e-8 short of the optimum.")
    if has_distances:
        sentences.append(
            "A distance is 0 if the optimum stopped the run, or if it is within both 1e-8 and the "
            "problem's tolerance."
        )
    if better and len(grid.columns) > 1:
        sentences.append("The best of each row is marked, unless all are tied.")
    if has_signs:
        words = "better or worse" if better else "higher or lower"
        sentences.append(_SIGNS.format(words, next(iter(grid.columns))))
    if any(len(row.values) < len(grid.columns) for row in standings.rows.values()):
        sentences.append(f"{MISSING} stands for no runs.")
    sentences += dict.fromkeys(row.objection for row in standings.rows.values())
    if standings.rankings:
        side = "best" if better else "highest"
        sentences.append(f"Rank 1 is the {side}, and tied algorithms share their ranks.")
    sentences += (friedman_sentence(grid, ranking) for ranking in standings.rankings)
    return " ".join(filter(None, sentences))
