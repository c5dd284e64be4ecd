import random
import tomllib

import pytest
import tomli_w

import engine
from engine.teaching.lessons import playing
from engine.teaching.lessons.lesson import lesson_titles, read_lesson
from engine.timeline.loading import locate

JUNK = [-1, 0.5, "", "a\0", "x" * 300, [], [[]], [{}], {}, {"name": 3}, True, float("nan"), 10**30]


@pytest.mark.parametrize("name", lesson_titles())
def test_any_value_gives_a_lesson_or_a_message(name, tmp_path):
    text, chance = locate(name, "lessons").read_text("utf-8"), random.Random(1)
    refused = 0
    for junk in JUNK * 2:
        document = tomllib.loads(text)
        page = chance.choice(document["page"])
        page[chance.choice([*page, "setup", "set", "first"])] = junk
        (tmp_path / "lesson.toml").write_text(tomli_w.dumps(document), "utf-8")
        try:
            assert read_lesson(tmp_path / "lesson.toml").pages
        except engine.InputError:
            refused += 1
    assert refused > 10


def test_a_setup_whose_name_no_file_could_have_is_refused(tmp_path):
    (tmp_path / "lesson.toml").write_text(f"[[page]]\nsetup = '{'x' * 300}'")
    with pytest.raises(engine.InputError, match="no such file"):
        engine.load(read_lesson(tmp_path / "lesson.toml").pages[0].setup)


def test_a_first_population_past_the_limit_is_refused_before_it_is_made(tmp_path):
    first = ", ".join(f"{genotype:016b} = 100000" for genotype in range(20_000))
    (tmp_path / "lesson.toml").write_text(f"[[page]]\nsetup = 'classroom'\nfirst = {{{first}}}")
    with pytest.raises(engine.InputError, match=r"page 1: first must give .* in all at most"):
        read_lesson(tmp_path / "lesson.toml")


def test_a_tiny_number_keeps_its_digits_and_an_unknown_one_is_a_question_mark(tmp_path):
    (tmp_path / "lesson.toml").write_text(
        "[[page]]\nsetup = 'multiset-rastrigin'\nexplanation = '{best} {rival.best}'\n"
        "first = {'0.0001 0 0 0 0' = 1}"
    )
    (page,) = read_lesson(tmp_path / "lesson.toml").pages
    now = playing.open_page(page).snapshot()
    assert playing.judge(page, now, now, None, None).explanation == "1.98e-06 ?"


def test_formats_1_and_2_read_alike_and_a_later_one_is_refused(tmp_path):
    def read(number):
        text = f"format = {number}\n[[page]]\nsetup = 'classroom'\nrun = 3"
        (tmp_path / "lesson.toml").write_text(text)
        return vars(read_lesson(tmp_path / "lesson.toml").pages[0])

    assert read(1) == read(2) and read(1)["run"] == 3
    with pytest.raises(engine.InputError, match="formats up to 2"):
        read(3)


def test_the_compared_run_has_its_name_of_format_1_too(tmp_path):
    text = "[[page]]\nsetup = 'classroom'\nexplanation = '{rival.support} {compared.support}'"
    (tmp_path / "lesson.toml").write_text(text)
    (page,) = read_lesson(tmp_path / "lesson.toml").pages
    now = playing.open_page(page).snapshot()
    assert playing.judge(page, now, now, now, None).explanation == "8 8"
