"""A study says only what its runs show."""

import json
import re

import numpy as np
import pytest

import engine
from engine.simulation.simulation import Simulation
from engine.studies.analysis.comparisons import compare
from engine.studies.analysis.differences import differences_table
from engine.studies.analysis.notes import design_notes, result_notes
from engine.studies.analysis.overview import overview
from engine.studies.design.study import View
from engine.studies.exporting import plain_data, terminal
from engine.studies.exporting.latex import write_latex
from engine.studies.exporting.report import write_report
from engine.studies.running.recording import make_record
from engine.studies.storage.records import COARSE_BITS, pack
from engine.studies.storage.results import Results
from engine.studies.storage.store import Store
from engine.studies.views import figure_of

pytestmark = pytest.mark.filterwarnings("ignore:.*(cannot decide|are identical)")

TOO_FEW = """
runs = 10
tests = ["best_fitness"]
setup.stop.evaluations = 2000
problems = { sphere = {}, rastrigin = {}, ackley = {}, griewank = {}, schwefel = {} }
[algorithms]
a = {}
b.selection.size = 3
c.selection.size = 4
no_search.stop.generations = 0
"""


@pytest.fixture
def outputs(tmp_path):
    """The terminal's text, the report and the LaTeX tables, each on one line."""

    def of(results):
        write_report(results, tmp_path / "report.html")
        write_latex(results, tmp_path / "tables.tex")
        files = [(tmp_path / name).read_text("utf-8") for name in ("report.html", "tables.tex")]
        return [" ".join(text.split()) for text in (terminal.as_text(results), *files)]

    return of


def verdicts(results, measure):
    return [each.verdict for each in compare(results, results.study.experiments[0], measure)]


def figure(results, kind, **options):
    experiment = results.study.experiments[0]
    return figure_of(results, experiment, View(kind, experiment.problems[0], **options))


def test_every_output_lists_what_differs_and_which_setups_are_identical(results_of, outputs):
    algorithms = {
        "default": {},
        "same": {"mutation": {"name": "wave"}},
        "harsh": {"selection": {"size": 7}},
    }
    results = results_of(algorithms=algorithms)
    for text in outputs(results):
        assert "The setups default and same are identical on onemax." in text
        assert re.search(r"default against harsh\W.*selection.size[^\d]+2[^\d]+7", text)
    same, harsh, _ = plain_data.as_data(results)["experiments"][0]["pairs"]
    assert (same["identical"], same["differences"]) == (True, {})
    assert (harsh["identical"], harsh["differences"]) == (False, {"selection.size": [2, 7]})
    for measure in ("evaluations_to_target", "seconds"):
        assert verdicts(results, measure)[0] == "The two setups are identical."


def test_a_difference_on_some_problems_only_names_them():
    problems = {"onemax": {}, "trap": {"selection": {"size": 5}}}
    algorithms = {"a": {}, "b": {"selection": {"size": 5}}}
    study = engine.load_study({"problems": problems, "algorithms": algorithms})
    assert differences_table(study.experiments[0]).rows == [
        ("a against b", "onemax", "selection.size", "2", "5"),
        ("a against b", "trap", "None: the two setups are identical.", "", ""),
    ]


def test_too_few_runs_are_announced_first_and_give_no_verdict(muga, tmp_path):
    (path := tmp_path / "study.toml").write_text(TOO_FEW)
    status, out, errors = muga("study", path, "--json")
    assert status == 0
    assert re.match("muga: 10 runs of each setup cannot decide 30 pairs.* 11 runs can", errors)
    said = {each["verdict"] for each in json.loads(out)["experiments"][0]["comparisons"]}
    assert said == {"Too few runs to tell: at least 11 are needed."}
    _, out, errors = muga("study", path, "--set", "runs=11")
    assert not errors
    assert out.count("a is better (large effect).") >= 5


def test_python_warns_of_too_few_runs_before_the_first(small):
    study, seen = engine.load_study(small(runs=5)), []
    with pytest.warns(UserWarning, match="5 runs .* cannot decide 1 pair .* 6 runs can") as caught:
        engine.run_study(study, on_progress=lambda _: seen.append(len(caught)))
    assert seen[0] == 1
    assert not design_notes(engine.load_study(small(runs=6)))
    assert not design_notes(engine.load_study(small(runs=1, algorithms={})))


@pytest.mark.parametrize("average", ["mean", "median"])
def test_a_curve_of_five_runs_has_no_band_and_claims_none(results_of, average):
    few, enough = (figure(results_of(runs=runs), "curves", average=average) for runs in (5, 6))
    assert not any(line.band for line in few.lines)
    assert "95%" not in few.caption
    assert enough.lines[-1].band
    assert "95%" in enough.caption


@pytest.fixture
def recorded_differently(results_of):
    algorithms = {"dense": {}, "sparse": {"record": {"every": 25}}}
    problems = {"onemax": {"length": 100, "target": 80}}
    return results_of(runs=12, problems=problems, algorithms=algorithms)


def test_how_often_statistics_are_recorded_changes_no_result(recorded_differently):
    results = recorded_differently
    assert results.values(results.study.cells[0], "success").any()
    assert verdicts(results, "evaluations_to_target") == ["The same in every pair of runs."]
    for kind in ("curves", "sample", "distribution"):
        dense, sparse = figure(results, kind, against="evaluations").lines[-2:]
        assert (dense.x.tolist(), dense.y.tolist()) == (sparse.x.tolist(), sparse.y.tolist())


def test_older_runs_that_were_recorded_differently_are_not_compared(recorded_differently):
    results = recorded_differently
    opened_by_a_finite_value = pack(np.array([[1.0, 16, 400], [40, 60, 85]]))
    results.store._execute("UPDATE runs SET improvements = ?", opened_by_a_finite_value)
    assert verdicts(results, "evaluations_to_target")[0].startswith("Not comparable")
    line = figure(results, "curves", against="evaluations").lines[-1]
    assert line.y.tolist() == [85 if x >= 400 else 60 for x in line.x]


def test_a_curve_against_evaluations_is_the_best_of_that_many_evaluations():
    seen = []

    @engine.problem(engine.Reals(3, -1, 1), goal="min")
    def watched(genes):
        seen.append(float(genes @ genes))
        return seen[-1]

    setup = {"stop": {"generations": 40}, "record": {"every": 15}}
    problems = {"watched": {"target": 0.01}}
    study = engine.load_study({"runs": 1, "setup": setup, "problems": problems})
    simulation = Simulation(study.setup_of(study.cells[0], 1))
    record, store = make_record(simulation, 1, COARSE_BITS, bool), Store.claim(None, study)
    store.add(0, [record])
    results = Results(study, store, [{1: record.summary}])
    best = np.minimum.accumulate(seen[-record.summary["evaluations"] :])
    line = figure(results, "curves", against="evaluations").lines[-1]
    assert line.x[0] == 1
    assert line.y.tolist() == best[line.x.astype(int) - 1].tolist()
    assert results.values(study.cells[0], "evaluations_to_target") == (best <= 0.01).argmax() + 1


def test_different_targets_give_no_verdict_on_success(results_of):
    algorithms = {name: {"stop": {"target": it}} for name, it in (("easy", 15), ("hard", 24))}
    assert verdicts(results_of(algorithms=algorithms), "evaluations_to_target") == [
        "Not comparable: the two setups have different targets."
    ]


def test_captions_state_the_tolerance_where_it_applies(results_of, outputs):
    bowl = {"name": "formula", "expression": "x^2", "optimum": 0, "tolerance": 0.01}
    results = results_of(problems={"bowl": bowl, "fine": bowl | {"target": 0.001}}, algorithms={})
    sentence = "Success on bowl is reaching 0 (the optimum) to within 0.01."
    for text in outputs(results):
        assert sentence in text
        assert re.search(r"Success on fine is reaching 0.001 \(the study\S+ target\)\.", text)
    for kind in ("success", "expected", "distribution"):
        assert sentence in figure(results, kind).caption
    assert sentence in figure(results, "box", measure="evaluations_to_target").caption
    setups = plain_data.as_data(results)["experiments"][0]["setups"]
    assert [each["tolerance"] for each in setups] == [0.01, 0]


def test_a_beaten_optimum_is_named_and_is_not_the_target(results_of, outputs):
    problems = {"formula": {"expression": "x^2 + y^2 - 10", "optimum": 0}}
    results = results_of(problems=problems, algorithms={})
    for text in outputs(results):
        assert "A run did better than the stated optimum of 0" in text
    assert results.target(results.study.cells[0]).fitness == pytest.approx(-10, abs=0.01)


def test_an_optimum_that_one_setup_beats_is_no_target_for_another(results_of):
    problem = {"expression": "x^2 + y^2 - 0.5", "optimum": 0, "tolerance": 0.45}
    algorithms = {"hasty": {"stop": {"optimum": True}}, "thorough": {}}
    results = results_of(problems={"formula": problem}, algorithms=algorithms)
    hasty, thorough = results.study.cells
    assert results.finished(hasty)[1]["stop_reason"] == "optimum"
    assert results.target(hasty) == results.target(thorough)
    assert results.target(hasty).fitness == pytest.approx(-0.5, abs=0.01)
    assert not results.values(hasty, "success").any()


@pytest.fixture
def noisy(tmp_path, results_of):
    (tmp_path / "noisy.py").write_text(
        "import engine\n"
        "@engine.problem(engine.Bits(50), noisy=True, optimum=50)\n"
        "def loud(genes, rng):\n"
        "    return genes.sum() + rng.normal(0, 8)\n"
    )
    engine.load_plugin(tmp_path / "noisy.py")
    algorithms = {"a": {}, "b": {"selection": {"size": 3}}}
    return results_of(problems={"loud": {}}, algorithms=algorithms, runs=6)


def test_a_lucky_draw_is_neither_a_success_nor_a_result(noisy):
    cell = noisy.study.cells[0]
    assert noisy.values(cell, "final_best_fitness").max() > 50
    shown = overview(noisy, cell)
    assert (shown.success.value, shown.final_mean) == (0, None)
    assert shown.mean < 45
    assert (noisy.values(cell, "kept_fitness") == noisy.values(cell, "best_fitness")).all()
    assert verdicts(noisy, "final_best_fitness")[0].startswith("Not judged")
    assert not result_notes(noisy, noisy.study.experiments[0])


def test_the_lucky_draws_of_an_older_study_are_not_judged(noisy):
    def older(summary):
        kept = {key: value for key, value in summary.items() if key != "best_fitness_assured"}
        return kept | {"best_fitness": 55.0, "evaluations_to_optimum": 100}

    cells = noisy.study.cells
    summaries = [{run: older(each) for run, each in noisy.finished(c).items()} for c in cells]
    results = Results(noisy.study, noisy.store, summaries)
    assert overview(results, cells[0]).success is None
    assert verdicts(results, "success")[0].startswith("Not judged")
    assert figure(results, "success").empty
    assert "luckiest evaluation" in result_notes(results, results.study.experiments[0])[0]


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_huge_values_have_a_finite_mean(results_of, outputs):
    problems = {"formula": {"expression": "1e308 * (0.5 + (x^2 + y^2) / 100)"}}
    results = results_of(problems=problems, algorithms={"a": {}, "b": {"selection": {"size": 3}}})
    shown = overview(results, results.study.cells[0])
    assert all(5e307 <= each < 1e308 for each in (shown.mean, shown.median, shown.final_mean))
    assert not any(re.search(r"\b(nan|inf)\b|∞", text) for text in outputs(results))
    drawn = figure(results, "curves")
    assert drawn.y.label.endswith("(× 1e300)")
    assert drawn.lines[-1].y[-1] == pytest.approx(5e7, rel=0.01)
    assert drawn.y.low < drawn.lines[-1].y.min() < drawn.lines[-1].y.max() < drawn.y.high


def test_runs_that_one_target_stopped_tie_however_far_they_overshot():
    slow = {"crossover": {"probability": 0}, "population": {"size": 4}}
    document = {
        "runs": 30,
        "setup": {"stop": {"target": 100}},
        "problems": {"onemax": {}},
        "algorithms": {"default": {}, "slow": slow},
    }
    results = engine.run_study(engine.load_study(document))
    (experiment,) = results.study.experiments
    assert results.values(experiment.cells[0], "best_fitness").max() > 100
    for measure in ("best_fitness", "final_best_fitness", "kept_fitness"):
        (comparison,) = compare(results, experiment, measure)
        assert comparison.test.ties == 30 and comparison.verdict.startswith("Tied")
    assert compare(results, experiment, "evaluations_to_target")[0].significant


def test_undeclared_noise_is_told_and_no_success_is_judged():
    @engine.problem(engine.Bits(50), optimum=50)
    def shaky(genes):
        return genes.sum() + np.random.randint(-10, 11)

    document = {"runs": 2, "setup": {"stop": {"evaluations": 3000}}, "problems": {"shaky": {}}}
    results = engine.run_study(engine.load_study(document), jobs=1)
    (experiment,) = plain_data.as_data(results)["experiments"]
    notes, (setup,) = " ".join(experiment["notes"]), experiment["setups"]
    assert results.finished(results.study.cells[0])[1]["notes"][0] in notes
    assert "noisy=True" in notes and "wrong" not in notes
    assert setup["success"] is None and setup["mean"] is None
