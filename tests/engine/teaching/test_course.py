import re

import pytest

import resources
from engine.teaching.lessons.checking import check_page
from engine.teaching.lessons.lesson import lesson_titles, read_lesson
from engine.teaching.lessons.playing import open_page
from engine.timeline.loading import locate, presets, read_toml

SEEDS = 5
ABOUT_ONE_DRAW = {"A tournament"}
"""The answer of these pages depends on the seed, and the student can read it from the view."""


@pytest.mark.parametrize("name", lesson_titles())
def test_every_page_has_one_right_answer_and_its_claims_hold_on_most_seeds(name):
    for page in read_lesson(name).pages:
        assert open_page(page).setup.algorithm != "recommended", page.title
        # Many trials or many runs already average over chance.
        seeds = 1 if page.measures else SEEDS
        report = check_page(page, seeds)
        assert report.faults == (), page.title
        if page.acts:
            assert page.claims and page.explanation and len(page.answers) > 1, page.title
            assert report.same_answer > seeds / 2 or page.title in ABOUT_ONE_DRAW, page.title


def test_the_lessons_fill_fourteen_weeks_in_order_as_the_manual_says():
    weeks = {name: read_lesson(name).week for name in lesson_titles()}
    assert list(weeks.values()) == sorted(weeks.values())
    assert set(weeks.values()) == set(range(1, 15))
    manual = (resources.MANUAL / "course.md").read_text("utf-8")
    lines = {int(found[1]): found[0] for found in re.finditer(r"^\| (\d+) \|.*", manual, re.M)}
    for name, title in lesson_titles().items():
        assert title in lines[weeks[name]]
    for line in lines.values():
        assert set(re.findall(r"`(.+?)`", line.split("|")[3])) <= set(presets())
    exercises = [line.split("|")[4].strip(" `") for line in lines.values()]
    assert [read_toml(locate(name, "exercises"))["week"] for name in exercises] == list(lines)


@pytest.mark.parametrize(
    ("name", "word"),
    [
        ("1-multisets", "multisets"),
        ("2-one-generation", "One generation"),
        ("3-why-copies", "Why copies"),
        ("4-rescaling", "Rescaling"),
        ("5-pressure-and-drift", "drift"),
        ("6-building-blocks", "Building blocks"),
        ("7-deception", "Deception"),
        ("8-crowding", "Crowding"),
        ("9-extinction", "extinction"),
    ],
)
def test_a_lesson_still_opens_by_its_former_name(name, word):
    assert word in read_lesson(name).title
