import pytest

import engine
from engine.teaching.lessons.lesson import read_lesson
from engine.teaching.lessons.playing import compared_setup, open_page
from engine.teaching.lessons.writing import NewPage, add_page, answers_from, changes_between

OWN = '﻿# My notes\r\nsetup = "textbook"\r\nset.seed = 7\r\n[[page]]\r\nrun = 1  # no line end'


def test_a_page_is_added_after_all_that_the_file_holds(tmp_path):
    path, setup = tmp_path / "mine.toml", engine.load("classroom")
    path.write_bytes(OWN.encode())
    (tmp_path / "mine-setup-2.toml").write_text("someone else's")
    text = 'Two "lines" with a \\ and """,\nand [[page]].'
    keys = {"text": text, "run": 2, "answers": answers_from("At 2: 30: best > 1 and mean > 0")}
    assert [add_page(path, NewPage(setup, keys)) for _ in range(2)] == [2, 3]
    assert path.read_bytes().startswith(OWN.encode())
    assert b"\n" not in path.read_bytes().replace(b"\r\n", b"")
    first, second, third = read_lesson(path).pages
    assert (first.run, second.text, list(second.answers)) == (1, text, ["At 2: 30"])
    assert open_page(second).setup.seed == setup.seed and third.setup == second.setup
    assert (tmp_path / "mine-setup-2.toml").read_text() == "someone else's"


@pytest.mark.parametrize(
    ("content", "keys", "cause"),
    [
        ('[problem]\nname = "onemax"\n', {}, "is not a lesson"),
        ('title = "A study"\n[problems.onemax]\n', {}, "a setup or a study"),
        ("a, b\n1, 2\n", {}, "not valid TOML"),
        ('page = [{ setup = "classroom" }]\n', {}, r"not written as \[\[page\]\]"),
        (OWN, {"question": "So?"}, "page 2: a question needs"),
        (OWN, {"event": "front"}, "has 0 events of the kind 'front'"),
    ],
)
def test_a_refused_page_leaves_the_folder_as_it_was(tmp_path, content, keys, cause):
    path = tmp_path / "mine.toml"
    path.write_bytes(content.encode())
    with pytest.raises(engine.InputError, match=cause):
        add_page(path, NewPage(engine.load("classroom"), keys))
    assert list(tmp_path.iterdir()) == [path] and path.read_bytes() == content.encode()


@pytest.mark.parametrize(
    "changes",
    [{"selection.name": "roulette"}, {"algorithm": "de"}, {"mutation.sigma": 0.3, "seed": 4}, {}],
)
def test_a_compared_run_is_written_as_what_differs(tmp_path, changes):
    setup = engine.load("funnel")
    other = setup.changed(changes)
    add_page(tmp_path / "new.toml", NewPage(setup, {"compare": changes_between(setup, other)}))
    (page,) = read_lesson(tmp_path / "new.toml").pages
    again = compared_setup(page, open_page(page).setup)
    assert again.seed == other.seed
    assert {**again.tables, "stop": None} == {**other.tables, "stop": None}


@pytest.mark.parametrize("text", ["Yes", "Yes:", "Yes: best > 1\nYes: best < 1", "Yes: big"])
def test_a_badly_typed_answer_is_refused(text):
    with pytest.raises(engine.InputError, match=r"Each answer needs|not a comparison"):
        answers_from(text)
