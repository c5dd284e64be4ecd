"""Exercises that a lecturer writes."""

import re
from collections import Counter
from pathlib import Path

import pytest

from engine.support.errors import InputError
from engine.teaching.exercises.checking import check_exercise
from engine.teaching.exercises.exercise import read_exercise
from engine.teaching.exercises.markup import html_of
from engine.teaching.exercises.tasks import Homework, Setter

OWN = """
format = 2
title = "Mine"
set = { algorithm = "sga", problem = { name = "x-squared", length = 7 }, population.size = 4 }

[[question]]
name = "binary"
kind = "decoding"
answer = "integer"
text = "Which number is {genotype}?"
"""


@pytest.fixture
def write(tmp_path):
    def written(text=OWN, name="mine.toml"):
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return written


def versions(path, student, class_code=""):
    return [task.fingerprint for task in Homework(read_exercise(path), class_code).tasks(student)]


def test_the_manuals_example_is_sound(write):
    page = (Path(__file__).parents[3] / "docs/homework.md").read_text("utf-8")
    assert check_exercise(write(re.search("```toml\n(.*?)```", page, re.DOTALL)[1])) == []


def test_the_numbers_follow_the_student_and_the_class_and_not_the_spelling():
    def own(student, class_code=""):
        return versions("one-generation", student, class_code)

    assert own("José Núñez") == own("  JOSE\u0301  nu\u0301n\u0303ez\u200b ") != own("Jose Nunez")
    assert own("007") != own("7")
    assert own("007", "Spring") == own("007", " spring") != own("007")


def test_renaming_the_file_or_rewording_a_question_keeps_the_numbers(write):
    reworded = write(OWN.replace("Which number", "What"), "mine (1).toml")
    assert versions(write(), "007") == versions(reworded, "007")


def test_practice_is_not_the_homework():
    exercise = read_exercise("one-generation")
    setter = Setter(exercise, exercise.questions[1])
    practice = {setter.practice(turn).fingerprint for turn in range(20)}
    assert len(practice) == 20
    assert not practice & {setter.homework(str(turn)).fingerprint for turn in range(20)}


def test_an_answer_that_most_would_share_is_made_rarer(write):
    first = (
        '\nfirst = { "0000011" = 8, "0000101" = 1, "0001001" = 1, "0010001" = 1, "0100001" = 1 }'
    )
    exercise = read_exercise(write(OWN.replace("size = 4", "size = 12") + first))
    setter = Setter(exercise, exercise.questions[0])
    assert 0 < Counter(setter.homework(str(n)).answer.text for n in range(200))["3"] < 100


def test_a_lessons_pages_may_stand_beside_the_questions(write):
    assert len(read_exercise(write(OWN + '[[page]]\ntext = "Read on."')).questions) == 1


def test_markdown_is_rendered_and_html_stays_text(write):
    text = "**{genotype}** <script>x</script> ![a](http://b/c.png) {problem.length} {1, 2}"
    exercise = read_exercise(write(OWN.replace("Which number is {genotype}?", text)))
    page = html_of(Homework(exercise).tasks("a")[0])
    assert "<strong>" in page and "&lt;script&gt;" in page and ">7<" in page and "{1, 2}" in page
    assert "<img" not in page and "<a " not in page


def test_a_question_may_state_its_precision(write):
    text = OWN.replace('"decoding"', '"population"').replace('"integer"', '"mean"\ndecimals = 1')
    [task] = Homework(read_exercise(write(text.replace("{genotype}", "{parents}")))).tasks("a")
    assert re.fullmatch(r"\d+\.\d", task.answer.text) and "1 decimal place." in task.answer.form


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('title = "Mine"', "", "needs a title"),
        ("format = 2", "format = 3", "formats up to 2"),
        ("format = 2", 'week = "one"', "week must be a whole number"),
        ("format = 2", "titel = 1", "Did you mean 'title'"),
        ("[[question]]", "[question]", r"\[\[question\]\] tables"),
        ('"decoding"', '"decodeing"', "question 1: there is no kind.*Did you mean 'decoding'"),
        ('"decoding"', '"tour"', "this kind needs the problem tsp"),
        ('"integer"', '"intger"', "no answer called 'intger'. Did you mean 'integer'"),
        ('name = "binary"', "", "some text for its name"),
        ('name = "binary"', 'name = "Q2"', "cannot be a number"),
        ('name = "binary"', 'name = "b"\nruns = 3', "Unknown key question.runs"),
        ('name = "binary"', 'name = "b"\nset = 3', "set must be a table"),
        ("{genotype}", "{genotyp}", "no value called {genotyp}. Did you mean 'genotype'"),
        ("{genotype}", "{problem.size}", "no value called {problem.size}"),
        ("{genotype}", "{integer}", "quotes its answer"),
        ("{genotype}", "it", "same text have different answers"),
        ("size = 4", "size = 4000", "4,000 rows"),
        ("size = 4", "size = 4, islands.count = 11", "44 rows"),
        pytest.param("Which", "a" * 20_000, "text has .* the limit is 20,000", id="long text"),
        ("size = 4", 'size = 1, population.first = ["0000011"]', "would have the same answer, 3"),
        ('?"', '?"\n' + OWN[OWN.index("[[") :].replace("binary", "Binary"), "also called 'Binary'"),
    ],
)
def test_a_fault_is_named(write, old, new, message):
    with pytest.raises(InputError, match=f"mine.toml: .*{message}"):
        check_exercise(write(OWN.replace(old, new)))


def test_relying_on_the_recommended_algorithm_is_noted(write):
    [note] = check_exercise(write(OWN.replace('algorithm = "sga", ', "")), students=10)
    assert "names no algorithm" in note
