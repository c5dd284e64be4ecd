import random
import tomllib

import pytest
import tomli_w

import engine
from engine.studies.design.drafts import Draft
from engine.studies.design.reading import studies

ITEMS = "name,value,weight\nmap,5,2\nrope,4,3\nlamp,7,4\n"


def test_a_study_is_problems_by_algorithms_by_swept_values(small):
    problems = {"onemax": {"length": 24}, "road": {"name": "royal-road"}}
    sweep = {"mutation": {"probability": [0.01, 0.1]}, "selection.size": [2, 3, 4]}
    study = engine.load_study(small(problems=problems, sweep=sweep))
    assert (len(study.cells), study.total_runs) == (24, 192)
    last = study.cells[-1]
    assert last.name == "road, mga, mutation.probability = 0.1, selection.size = 4"
    keys = "problem.name", "population.kind", "population.size", "selection.size"
    assert [last.setup[key] for key in keys] == ["royal-road", "multiset", 16, 4]


@pytest.mark.parametrize(("version", "generations"), [(1, None), (2, 30)])
def test_later_layers_win_and_stop_rules_stood_alone_in_format_1(small, version, generations):
    document = small(
        format=version,
        problems={"knapsack": {"constraint": "penalty", "population": {"size": 20}}},
        algorithms={
            "plain": {"base": "mga-mz1"},
            "own": {
                "base": "mga-mz1",
                "problem": {"constraint": "reject"},
                "population": {"size": 30},
                "crossover": {"name": "uniform"},
                "stop": {"evaluations": 500},
            },
        },
    )
    plain, own = (c.setup for c in engine.load_study(document, {"selection.size": 5}).cells)
    keys = "problem.constraint", "population.size", "stop.generations", "selection.size"
    assert [plain[key] for key in keys] == ["penalty", 20, 30, 5]
    assert [own[key] for key in keys] == ["reject", 30, generations, 5]
    assert "cuts" not in own["crossover"]


def test_shared_problem_keys_reach_each_problem_that_takes_them(small):
    problems = {"sphere": {}, "ackley": {"dimensions": 5}, "onemax": {}}
    document = small(setup={"problem": {"dimensions": 30}}, problems=problems, algorithms={})
    cells = engine.load_study(document).cells
    assert [cell.setup.problem.encoding.length for cell in cells] == [30, 5, 128]
    with pytest.warns(UserWarning, match="dimension is ignored.*Did you mean 'dimensions'"):
        cells = engine.load_study(document | {"setup": {"problem": {"dimension": 30}}}).cells
    assert [cell.setup.problem.encoding.length for cell in cells] == [10, 5, 128]


def test_a_study_around_a_setup_keeps_a_target_of_zero():
    stop = {"target": 0, "evaluations": 500}
    study = Draft.around(engine.load({"problem": {"name": "sphere"}, "stop": stop})).study()
    assert [cell.setup.stop_rules for cell in study.cells] == [stop, stop]


def test_algorithms_start_from_the_same_population_and_study_seeds_share_no_run(small):
    first, second = (engine.load_study(small(), {"seed": seed, "runs": 50}) for seed in (1, 2))
    sga, mga = (engine.Simulation(first.setup_of(cell, 3)).snapshot() for cell in first.cells)
    assert (sga.genes == mga.genes).all()
    assert len({study.seed_of(run) for study in (first, second) for run in range(1, 51)}) == 100


def test_files_are_relative_to_the_study_and_read_once(small, tmp_path):
    (tmp_path / "items.csv").write_text(ITEMS)
    problems = {"trip": {"name": "knapsack", "file": "items.csv", "capacity": 6}}
    (tmp_path / "trip.toml").write_text(tomli_w.dumps(small(problems=problems)), "utf-8-sig")
    study = engine.load_study(tmp_path / "trip.toml")
    draft = Draft.read(tmp_path / "trip.toml").with_value(("runs",), 3)
    assert study.title == draft.study().title == "trip"
    assert draft.save(tmp_path / "tour.toml").study().title == "tour"
    assert study.cells[0].setup["problem.file"] is study.cells[1].setup["problem.file"]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"run": 3}, "Did you mean 'runs'"),
        ({"runs": 0}, "runs must be a whole number from 1"),
        ({"format": 3}, "reads formats up to 2"),
        ({"problem": {"name": "onemax"}}, "one setup, not a study"),
        ({"problems": ["onemax"]}, r"\[problems.NAME\]"),
        ({"problems": {"onemx": {}}}, "onemx, sga: .*Did you mean 'onemax'"),
        ({"algorithms": {"a": {"mutaton": {}}}}, "algorithms.a.mutaton. Did you mean 'mutation'"),
        ({"algorithms": {"a": {"base": "nowhere.toml"}}}, "no such file"),
        ({"sweep": {"seed": [1, 2]}}, "sweep a table's key"),
        ({"sweep": {"selection.size": 2}}, "must be a list"),
        ({"sweep": {"selection.size": [2, 2]}}, "lists a value twice"),
        ({"sweep": {"mutation.probability": [0.5, 7]}}, "mutation.probability must be"),
        ({"sweep": {f"selection.{key}": list(range(99)) for key in "abcdef"}}, "limit is 5,000"),
        ({"runs": 150_000}, "limit is 200,000"),
        ({"tests": ["speed"]}, "tests must be one of best_fitness"),
        ({"figures": [{"kind": "heat"}]}, "needs a sweep of two keys"),
        ({"figures": [{"measure": "seconds"}]}, r"figures\[1\].measure cannot be"),
        ({"claims": [{"algorithm": "sga"}]}, "needs a number"),
    ],
)
def test_a_mistake_is_named(small, changes, words):
    with pytest.raises(engine.InputError, match=words):
        engine.load_study(small(**changes))


def test_a_swept_key_cannot_be_set(small):
    with pytest.raises(engine.InputError, match="which the study sweeps"):
        engine.load_study(small(sweep={"selection.size": [2, 3]}), {"selection.size": 4})


@pytest.mark.parametrize("name", studies())
def test_any_damage_to_a_built_in_study_gives_a_study_or_a_message(name):
    text, rng = Draft.read(name).text, random.Random(1)
    junk = [-1, 0.5, "", "x", "a\0", [], [[]], [{}], {}, {"name": 3}, True, float("nan"), 10**30]
    refused = 0
    for _ in range(40):
        document = holder = tomllib.loads(text)
        key = rng.choice(list(holder))
        while isinstance(holder[key], dict | list) and holder[key] and rng.random() < 0.85:
            holder = holder[key]
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
        holder[key] = rng.choice(junk)
        try:
            assert engine.load_study(document).cells
        except engine.InputError:
            refused += 1
    assert refused > 20


def test_a_draft_holds_the_setup_exactly_and_its_counterpart():
    setup = engine.load("mga-knapsack", {"selection.size": 3})
    draft = Draft.around(setup).with_algorithm(setup.changed({"mutation.probability": 0.02}))
    cells = draft.study().cells
    assert [cell.algorithm for cell in cells] == ["mga", "sga", "mga, mutation probability 0.02"]
    assert cells[0].setup.tables == setup.tables
    with pytest.raises(engine.InputError, match="has that already, as 'mga'"):
        draft.with_algorithm(setup)


def test_a_renamed_problem_stays_the_same_problem():
    cell = Draft.read("multiset-extinction").renamed("problems", "mz1", "wavy").study().cells[-1]
    assert (cell.problem, cell.setup["problem.name"]) == ("wavy", "mz1")


def test_a_saved_draft_keeps_its_files_and_its_comments(tmp_path):
    (tmp_path / "items.csv").write_text(ITEMS)
    (tmp_path / "deeper").mkdir()
    text = '# mine\n[problems.knapsack]\nfile = "items.csv"\ncapacity = 6\n'
    assert Draft(text, tmp_path).save(tmp_path / "beside.toml").text == text
    Draft(text, tmp_path).save(tmp_path / "deeper" / "moved.toml")
    setup = engine.load_study(tmp_path / "deeper" / "moved.toml").cells[0].setup
    assert setup["problem.file"].path == tmp_path / "items.csv"


def test_a_problems_keys_may_be_spelled_out_as_under_an_algorithm():
    short = {"problems": {"ones": {"name": "onemax", "length": 9}}}
    spelled_out = {"problems": {"ones": {"problem": short["problems"]["ones"]}}}
    first, second = (engine.load_study(study).cells[0].setup for study in (short, spelled_out))
    assert first["problem"] == second["problem"] == {"name": "onemax", "length": 9}
