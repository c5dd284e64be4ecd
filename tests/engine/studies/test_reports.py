import csv
import json
import re
from html.parser import HTMLParser

import numpy as np
import pytest

import engine
from engine.studies.analysis.claims import check_claims
from engine.studies.analysis.comparisons import compare
from engine.studies.design.study import View
from engine.studies.exporting import plain_data, spreadsheets, terminal
from engine.studies.exporting.iohprofiler import write_iohprofiler
from engine.studies.exporting.latex import write_latex
from engine.studies.exporting.report import write_report
from engine.studies.views import figure_of, standard_views

NASTY = '=1+1 <script>alert("x")</script> \\input{a} 50% & $_'
SWEEP = {"mutation.probability": [0.0, 0.03], "selection.size": [1, 2, 4]}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def figure(results, *view, **options):
    return figure_of(results, results.study.experiments[0], View(*view, **options))


def test_a_curve_is_the_mean_of_the_runs_histories(results_of):
    results = results_of()
    cell = results.study.cells[1]
    histories = [engine.run(results.study.setup_of(cell, run)).history for run in range(1, 9)]
    drawn = figure(results, "curves", "onemax", "genetic_diversity")
    line = drawn.lines[1]
    assert line.label == "mga"
    assert line.y == pytest.approx(np.mean([it["genetic_diversity"] for it in histories], axis=0))
    assert drawn.y.low < line.band[0].min() < line.band[1].max() < drawn.y.high < 1.1


def test_each_dot_leads_to_its_run(results_of):
    results = results_of()
    for dots in figure(results, "box", "onemax", "evaluations").dots:
        finished = results.finished(results.study.cells[dots.cell])
        assert dots.x.tolist() == [finished[run]["evaluations"] for run in dots.runs]


def test_the_distribution_ends_at_the_success_rate(results_of):
    results = results_of()
    rates = [100 * results.values(cell, "success").mean() for cell in results.study.cells]
    assert 0 < min(rates) < 100
    assert [line.y[-1] for line in figure(results, "distribution", "onemax").lines] == rates
    assert [box.right for box in figure(results, "success", "onemax").boxes] == rates


def test_a_heat_map_is_brightest_where_a_minimised_problem_is_lowest(results_of):
    problems = {"sphere": {"encoding": "gray", "dimensions": 2}}
    results = results_of(problems=problems, algorithms={"mga": {"base": "mga-mz1"}}, sweep=SWEEP)
    drawn = figure(results, "heat", "sphere")
    assert (list(drawn.x.names), list(drawn.y.names)) == (["0.0", "0.03"], ["1", "2", "4"])
    lowest = min(drawn.boxes, key=lambda box: box.numbers[0])
    assert lowest.heat == 1
    assert (
        lowest.numbers[0] == results.values(results.study.cells[lowest.cell], "best_fitness").mean()
    )


def test_the_better_minimiser_wins(results_of):
    algorithms = {
        name: {"base": "sga-mz1", "stop": {"generations": generations}}
        for name, generations in (("hasty", 0), ("thorough", 60))
    }
    results = results_of(problems={"sphere": {"encoding": "gray"}}, algorithms=algorithms)
    (comparison,) = compare(results, results.study.experiments[0], "best_fitness")
    assert comparison.verdict == "thorough is better (large effect)."


@pytest.mark.parametrize(
    "changes",
    [
        {"runs": 1},
        {"sweep": SWEEP, "runs": 2},
        {"setup": {"stop": {"generations": 0}}},
        {"setup": {"stop": {"generations": 25}, "record": {"every": 10}}},
        {"problems": {"onemax": {"length": 1}}},
        {"problems": {"knapsack": {"capacity": 2, "constraint": "penalty"}}},
        {"problems": {"knapsack": {"capacity": 2, "constraint": "reject"}}, "runs": 1},
    ],
    ids=["one run", "sweep", "no generation", "sparse", "trivial", "infeasible", "all fail"],
)
def test_an_odd_study_still_gives_a_sound_report(results_of, changes, tmp_path):
    results = results_of(**changes)
    write_report(results, tmp_path / "report.html")
    write_latex(results, tmp_path / "tables.tex")
    write_iohprofiler(results, tmp_path / "ioh")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert not re.search(r"\b(nan|inf|None)\b", page + terminal.as_text(results))
    assert json.dumps(plain_data.as_data(results), allow_nan=False)


def test_users_text_stays_text(results_of, tmp_path):
    results = results_of(
        title=NASTY,
        description=NASTY,
        problems={NASTY: {"name": "onemax", "length": 24}},
        algorithms={NASTY: {"base": "sga-mz1"}, "[b]": {"base": "mga-mz1"}},
    )
    write_report(results, tmp_path / "report.html")
    page = Page(tmp_path / "report.html")
    assert NASTY in page.text
    assert "svg" in page.tags
    assert not page.tags & {"script", "link", "img", "iframe"}
    assert all(value.startswith("#") for name, value in page.attributes if name in ("href", "src"))

    for write in (spreadsheets.write_runs_csv, spreadsheets.write_curves_csv):
        write(results, tmp_path / "table.csv", force=True)
        with open(tmp_path / "table.csv", newline="", encoding="utf-8") as stream:
            assert next(csv.DictReader(stream))["algorithm"] == f"'{NASTY}"

    write_latex(results, tmp_path / "tables.tex")
    latex = (tmp_path / "tables.tex").read_text("utf-8")
    assert r"\textbackslash{}input\{a\} 50\% \& \$\_" in latex
    assert r"\input" not in latex

    write_iohprofiler(results, tmp_path / "ioh")
    assert all(re.fullmatch(r"[\w.]+", path.name) for path in (tmp_path / "ioh").rglob("*"))


def test_every_standard_figure_exports_its_numbers(results_of, tmp_path):
    results = results_of(sweep=SWEEP)
    experiment = results.study.experiments[0]
    for view in standard_views(experiment, "onemax"):
        spreadsheets.write_figure_csv(figure_of(results, experiment, view), tmp_path / "figure.csv")
        with open(tmp_path / "figure.csv", newline="", encoding="utf-8") as stream:
            _, *rows = csv.reader(stream)
        assert rows
        assert all(float(row[1]) >= 0 for row in rows)


def test_a_claim_differs_only_beyond_chance(small):
    claims = [
        {"algorithm": "sga", "measure": "individuals", "paper": 16, "paper_runs": 5},
        {"algorithm": "sga", "measure": "best_fitness", "paper": 23.5, "paper_runs": 5},
        {"algorithm": "sga", "measure": "best_fitness", "paper": 30, "paper_runs": 5},
        {"algorithm": "mga", "measure": "evaluations", "relative_to": "sga", "paper": 0.1},
    ]

    def verdicts(overrides):
        study = engine.load_study(small(claims=claims), overrides)
        return [it.verdict for it in check_claims(engine.run_study(study), study.experiments[0])]

    differences = ["Differs: ours is lower.", "Differs: ours is higher."]
    assert verdicts({}) == ["The same.", "Agrees, within chance.", *differences]
    assert set(verdicts({"selection.size": 3})) == {"Not comparable: the setups were changed."}


def test_a_claim_relative_to_nothing_known_names_what_is(results_of):
    claims = [{"algorithm": "sga", "relative_to": "greedy", "paper": 1}]
    results = results_of(problems={"knapsack": {}}, claims=claims)
    (finding,) = check_claims(results, results.study.experiments[0])
    assert "Did you mean 'Greedy'" in finding.verdict
