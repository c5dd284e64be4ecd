import csv
import json
import math
import re
from xml.etree import ElementTree

import numpy as np
import pytest
import tomli_w
from scipy import stats

import engine
from engine.studies.analysis.across import across_table, across_tables
from engine.studies.analysis.inference import friedman_test
from engine.studies.design.drafts import Draft
from engine.studies.design.grid import Grid
from engine.studies.design.pairs import pairs_of
from engine.studies.design.study import View
from engine.studies.running.runner import StudyRunner
from engine.studies.storage.records import completed, unpack
from engine.studies.views import all_views, figure_of
from engine.support.errors import InputError

pytestmark = pytest.mark.filterwarnings("ignore:.*cannot decide")

STUDY = {
    "runs": 10,
    "setup": {"stop": {"evaluations": 3000, "optimum": True}, "population": {"size": 24}},
    "problems": {
        "onemax": {"length": 24},
        "sphere": {"dimensions": [2, 6]},
        "nk": {"length": 80, "neighbours": "random"},
    },
    "algorithms": {
        "sga": {},
        "<blind>": {"algorithm": "random-search"},
        "de": {"problems": ["sphere"], "sweep": {"population": {"size": [10, 20]}}},
    },
}
COLUMNS = ["sga", "<blind>", "de, population.size = 10", "de, population.size = 20"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("across")
    engine.run_study(engine.load_study(STUDY), out)
    return out


@pytest.fixture(scope="module")
def results(folder):
    return engine.open_results(folder)


@pytest.fixture
def experiment(results):
    return results.study.experiments[0]


@pytest.mark.parametrize("levels", [2, 4, 10**9])
@pytest.mark.parametrize("shape", [(4, 3), (24, 3), (12, 7)])
def test_friedmans_test_is_scipys_with_and_without_ties(shape, levels):
    scores = np.random.default_rng(levels).integers(levels, size=shape).astype(float)
    ours, theirs = friedman_test(scores), stats.friedmanchisquare(*scores.T)
    assert (ours.statistic, ours.p) == pytest.approx(tuple(theirs))
    assert ours.mean_ranks == pytest.approx(stats.rankdata(-scores, axis=1).mean(axis=0))


def test_a_few_problems_get_the_verdict_of_the_exact_test():
    test = friedman_test(np.array([[1.0, 0]] * 4))
    assert test.p < 0.05 and not test.significant
    assert test.shuffled_p == pytest.approx(2 / 2**4, abs=0.01)
    assert friedman_test(np.array([[1.0, 0]] * 7)).significant


def test_ties_and_lacking_values_have_plain_ranks():
    tied = friedman_test(np.array([[0.3, 0.1 + 0.2], [-math.inf, -math.inf]]))
    assert (tied.mean_ranks, tied.p) == ((1.5, 1.5), 1)
    # The critical values of Nemenyi's test are 1.960 for two algorithms and 2.343 for three.
    assert tied.critical_difference == pytest.approx(1.960 / math.sqrt(2), abs=1e-3)
    assert friedman_test(np.eye(3)[[0, 1]]).critical_difference == pytest.approx(2.343, abs=1e-3)


def test_lists_and_own_sweeps_give_the_setups_and_pairs(results, experiment):
    assert experiment.problems == ["onemax", "sphere (dimensions 2)", "sphere (dimensions 6)", "nk"]
    assert list(Grid(experiment).columns) == COLUMNS
    on_sphere = experiment.on("sphere (dimensions 6)")
    assert [cell.setup["population.size"] for cell in on_sphere[2:]] == [10, 20]
    assert {cell.setup["problem.dimensions"] for cell in on_sphere} == {6}
    assert on_sphere[2].setup.algorithm == "de"
    assert len(pairs_of(experiment)) == 1 + 6 + 6 + 1
    assert set(results.table()["population.size"]) == {None, 10, 20}


def test_a_swept_key_of_the_problem_makes_rows_and_any_other_makes_columns():
    sweep = {"problem.length": "8-9, 12", "population.size": [4, 6]}
    grid = Grid(engine.load_study({"problems": {"onemax": {}}, "sweep": sweep}).experiments[0])
    assert list(grid.rows) == [f"onemax, problem.length = {length}" for length in (8, 9, 12)]
    assert list(grid.columns) == ["population.size = 4", "population.size = 6"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"problems": {"sphere": {"dimensions": "5-2"}}}, "must rise"),
        ({"problems": {"sphere": {"dimensions": "1-999999999"}}}, "the limit is"),
        ({"problems": {"sphere": {"dimensions": "1-3, 2"}}}, "a value twice"),
        ({"problems": {"sphere": {"dimensions": "1 to 3"}}}, "or a range such as"),
        ({"problems": {"sphere": {"dimensions": []}}}, "must be a list"),
        ({"algorithms": {"a": {"problems": ["spere"]}}}, "Did you mean 'sphere'"),
        ({"algorithms": {"a": {"problems": []}}}, "is empty"),
        ({"algorithms": {"a": {"problems": ["sphere"]}}}, "no algorithm lists 'onemax'"),
        ({"sweep": {"population.size": [8]}}, "sweeps that key already"),
        ({"figures": [{"problem": "nk", "algorithms": ["de"]}]}, "cannot be 'de'"),
        ({"figures": [{"kind": "ranks", "problem": "nk"}]}, "needs several problems"),
        ({"figures": [{"measure": "support", "log_fitness": True}]}, "of a fitness"),
    ],
)
def test_a_faulty_design_is_refused(changes, message):
    with pytest.raises(InputError, match=message):
        engine.load_study(STUDY | changes)


def test_renaming_keeps_an_algorithm_on_its_problems():
    draft = Draft(tomli_w.dumps(STUDY)).renamed("problems", "sphere", "bowl")
    last = draft.renamed("algorithms", "de", "other").study().experiments[0].on("bowl")[-1]
    assert (last.problem, last.setup.algorithm) == ("bowl (dimensions 6)", "de")


def test_the_table_marks_the_best_and_ranks_only_where_all_have_run(results, experiment):
    table = across_tables(results, experiment)[0]
    assert list(table.headings) == ["Problem", "Value", *COLUMNS]
    onemax, _, _, nk, everywhere, on_sphere = table.rows
    distance = 24 - results.values(experiment.cells[1], "best_fitness").mean()
    assert onemax[1:] == ["distance to the optimum", "0", f"{distance:.3g} (−)", "–", "–"]
    assert nk[1:3] == [
        "maximised",
        f"{results.values(experiment.cells[-2], 'best_fitness').mean():g}",
    ]
    assert everywhere == ["Mean rank on all 4 problems", "", "1.00", "2.00", "–", "–"]
    assert (on_sphere[0], on_sphere[3]) == ("Mean rank on sphere", "4.00")
    assert {(0, 2), (3, 2), (4, 2)} <= table.best and not any(c == 3 for _, c in table.best)


def test_the_share_of_targets_is_counted_from_each_improvement(results, experiment):
    figure = figure_of(results, experiment, View("targets", log=True))
    assert figure.title == "Targets reached: onemax and sphere"
    assert "known optimum or of results: nk." in figure.caption
    assert "runs were stopped by their target or tolerance" in figure.caption
    line, targets = figure.lines[0], np.logspace(2, -8, 51)
    cells = [cell for cell in experiment.cells[:-2] if cell.algorithm == "sga"]
    for place in (0, len(line.x) // 2, -1):
        reached = [
            np.abs(y[x <= line.x[place]] - cell.setup.problem.optimum).min() <= targets
            for cell in cells
            for _, (x, y) in results.improvements(cell)
        ]
        assert line.y[place] == pytest.approx(100 * np.mean(reached))
    table = across_table(results, experiment, View("table", measure="targets_reached"))
    assert table.rows[3][1] == "not judged"
    assert table.rows[4][:2] == ["Mean on onemax and sphere", f"{line.y[-1]:.1f}%"]


def test_a_logarithmic_axis_shows_the_distance_to_a_known_optimum(results, experiment):
    def figure(problem, kind="curves"):
        view = View(kind, problem, against="evaluations", log_fitness=True)
        return figure_of(results, experiment, view)

    ones, blind = figure("onemax"), results.values(experiment.cells[1], "best_fitness")
    assert ones.y.log and ones.y.label.startswith("Distance to the optimum (0 at ")
    assert ones.lines[1].y[-1] == pytest.approx(24 - blind.mean())
    assert all(ones.y.low <= part.min() for line in ones.lines for part in (line.y, *line.band))
    assert figure("nk").y.label == "Best fitness ever"
    boxes = figure("onemax", "box")
    assert boxes.x.log and list(boxes.dots[1].x) == list(24 - blind)
    assert len(boxes.dots[0].x) == 10  # runs at the optimum are drawn too


def test_the_budget_is_the_default_horizontal_axis(small):
    for stop in ("evaluations", "generations"):
        document = small(setup={"stop": {stop: 100}}, figures=[{}])
        asked, standard, *_ = all_views(engine.load_study(document).experiments[0])
        assert asked.against == standard.against == stop


def test_the_exports_agree_and_replace_only_their_own_files(muga, folder, tmp_path):
    figures, ranks, latex = (tmp_path / name for name in ("figures", "ranks.csv", "tables.tex"))
    command = "study", folder, "--export-only", "--figures", figures, "--ranks", ranks
    status, out, _ = muga(*command, "--latex", latex, "--json")
    assert status == 0
    ranking = json.loads(out)["experiments"][0]["across_problems"][0]["rankings"][0]
    assert ranking["mean_ranks"] == {"sga": 1, "<blind>": 2}
    with open(ranks, newline="", encoding="utf-8") as stream:
        row = next(row for row in csv.DictReader(stream) if row["quantity"] == "Mean rank")
    assert (row["value"], float(row["friedman_p"])) == ("1", ranking["friedman_p"])
    assert r"\midrule Mean rank on all 4 problems &  & \textbf{1.00} & 2.00" in latex.read_text()
    assert "<b>1.00</b>" in (folder / "report.html").read_text("utf-8")
    drawings = {path.stem: ElementTree.parse(path).getroot() for path in figures.glob("*.svg")}
    assert drawings.keys() == {path.stem for path in figures.glob("*.csv")}
    assert "<blind>" in drawings["all-targets"].itertext()
    assert "var(" not in "".join(drawings["all-targets"].itertext())
    status, out, _ = muga(*command)
    assert status == 0 and re.search(r"Mean rank on all 4 problems +\*1.00 +2.00", out)
    (figures / "all-targets.svg").write_text("<svg>mine</svg>")
    status, _, errors = muga(*command)
    assert status == 2 and "is not a study's figure" in errors
    assert (figures / "all-targets.svg").read_text() == "<svg>mine</svg>"


def test_a_study_without_runs_has_empty_figures_and_tables():
    results = StudyRunner(engine.load_study(STUDY)).results()
    (experiment,) = results.study.experiments
    assert all(figure_of(results, experiment, view).empty for view in all_views(experiment))
    assert across_tables(results, experiment)[0].rows[0] == ["onemax", "–", "–", "–", "–"]


def test_a_generation_that_the_budget_cuts_short_keeps_its_improvements(results_of):
    setup = {"population": {"size": 40}, "stop": {"evaluations": 70}}
    results = results_of(setup=setup)
    for cell in results.study.cells:
        for run, packed in results.store.column(cell.index, "improvements"):
            stored, summary = unpack(packed, 2), results.finished(cell)[run]
            assert stored[1, -1] == summary["best_fitness"]
            older = completed(stored[:, :-1], cell.setup.problem, summary)
            assert list(older[:, -1]) == [70, summary["best_fitness"]]
