import json

import pytest

import engine
import resources

LESSON = 'setup = "classroom"\n[[page]]\ntitle = "One"\n'
STUDY = "[problems.onemax]\n[algorithms.a]\n"
SETUP = '[problem]\nname = "onemax"\n[selection]\n'


@pytest.mark.parametrize(
    ("kind", "text", "fault", "cause"),
    [
        ("lesson", LESSON, "set.population.size = -1", "page 1"),
        ("study", STUDY, 'mutation.name = "nonesuch"', "no mutation called 'nonesuch'"),
        ("setup", SETUP, "sise = 3", "sise"),
    ],
)
def test_a_toml_file_is_checked_as_what_it_is(muga, tmp_path, kind, text, fault, cause):
    path = tmp_path / "mine.toml"
    path.write_text(text)
    assert muga("check", path)[:2] == (0, f"{path} is a valid {kind}.\n")
    path.write_text(text + fault)
    status, _, errors = muga("check", path)
    assert status == 2 and cause in errors


def test_another_kind_of_file_is_told_what_check_takes(muga, tmp_path):
    (tmp_path / "items.csv").write_text("value,weight\n5,2\n")
    status, _, errors = muga("check", tmp_path / "items.csv")
    assert status == 2 and "takes a plug-in (.py), or a setup, study, lesson" in errors


@pytest.mark.parametrize(
    ("keys", "fault"),
    [
        ("claims = 'best > 8'", "The claim “best > 8” is false.\n    The run gave best = "),
        ("question = '?'\nanswers = { a = 'best > 0', b = 'mean > 0' }", "Several answers are"),
        ("question = '?'\nanswers = { a = 'best < 0' }", "No answer is right"),
        ("explanation = '{compared.best}'", "no value for compared.best"),
        ("show = ['hypervolume']", "no statistic hypervolume"),
        ("event = 'mating'\noccurrence = 5", "has 4 events of the kind 'mating'"),
        ("event = 'mating'\nstep = 9", "the page shows number 9"),
        ("text = '![a map](map.png)'", "map.png is missing"),
    ],
)
def test_a_lesson_is_played_and_its_faults_are_named(muga, tmp_path, keys, fault):
    (tmp_path / "mine.toml").write_text(f"{LESSON}run = 1\n{keys}")
    status, said, _ = muga("check", tmp_path / "mine.toml")
    assert status == 1 and fault in said and said.endswith("Failed: page 1.\n")


def test_a_claim_that_holds_only_for_one_seed_fails_under_others(muga, tmp_path):
    best = engine.run(engine.load("mga-knapsack", {"stop.generations": 1})).summary["best_fitness"]
    path = tmp_path / "mine.toml"
    path.write_text(f"[[page]]\nsetup = 'mga-knapsack'\nrun = 1\nclaims = 'best_ever == {best}'")
    assert muga("check", path)[0] == 0
    status, said, _ = muga("check", path, "--seeds", "5", "--json")
    (page,) = json.loads(said)["pages"]
    assert (status, page["seeds"], page["faults"]) == (
        1,
        5,
        ["The claims do not hold on most seeds."],
    )


@pytest.mark.parametrize(
    ("page", "kind"), [("", "exercise"), ("[[page]]\nsetup = 'textbook'", "lesson")]
)
def test_the_questions_of_a_file_are_tried_with_or_without_pages(muga, tmp_path, page, kind):
    path, text = (
        tmp_path / "mine.toml",
        (resources.FOLDER / "exercises/genotypes.toml").read_text("utf-8"),
    )
    path.write_text(f"{text}\n{page}", "utf-8")
    assert muga("check", path)[:2] == (0, f"{path} is a valid {kind}.\n")
    path.write_text(f"{text}\n[[question]]\nkind = 'nonesuch'\n{page}", "utf-8")
    assert muga("check", path)[0] == 2
