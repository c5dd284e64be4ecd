import random
import tomllib

import pytest
import tomli_w

import engine
from engine.simulation.lessons.lesson import lesson_titles, read_lesson
from engine.simulation.loading import locate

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
