import csv
import errno
import os

import pytest

import engine
from engine.support.files import DataFile
from muga_gui.workspaces.simulate.exports import write_statistics


@pytest.mark.parametrize(("name", "written"), [("=1+1", "'=1+1"), ("MGA", "branch MGA")])
def test_a_branchs_name_stays_text_and_hides_no_other_run(window, settle, tmp_path, name, written):
    def fork(experiment):
        timeline = experiment.timeline
        timeline.reach(5)
        timeline.rename(timeline.branch, name)
        timeline.seek(2)
        timeline.extinguish()

    window.session.submit(fork)
    write_statistics(tmp_path / "statistics.csv", settle(window))
    with open(tmp_path / "statistics.csv", encoding="utf-8-sig", newline="") as stream:
        assert {row["run"] for row in csv.DictReader(stream)} == {"MGA", written}


def test_statistics_of_an_edited_run_come_with_its_first_setup_and_its_edits(
    window, settle, tmp_path, save_as
):
    window.session.step(5)
    window.session.change({"mutation.probability": 0.3})
    window.session.step(5)
    window.session.extinguish()
    settle(window)
    save_as(tmp_path / "run.csv")
    window.commands["Export statistics as CSV"].trigger()
    settle(window)
    text = (tmp_path / "run.csv.toml").read_text("utf-8")
    assert text.startswith("# The run was edited.") and "edited run" in window.notices.text
    assert "# Main, generation 5: mutation.probability 0.01 → 0.3\n" in text
    assert "# Main, generation 10: extinction\n" in text
    assert engine.load(tmp_path / "run.csv.toml") == engine.load("mga-knapsack")


@pytest.mark.parametrize(
    ("command", "typed", "existing"),
    [
        ("Export statistics as CSV", "run.csv", "run.csv.toml"),
        ("Export statistics as CSV", "run", "run.csv"),
        ("Export plots as PNG", "plots", "plots.png"),
        ("Save setup as", "mine", "mine.toml"),
        ("Save run as", "mine", "mine.muga"),
    ],
)
def test_a_file_that_was_not_picked_by_name_is_replaced_only_after_asking(
    window, settle, tmp_path, save_as, questions, command, typed, existing
):
    (folder := tmp_path / "out").mkdir()
    (own_file := folder / existing).write_bytes(b"my work")
    save_as(folder / typed)
    window.commands[command].trigger()
    settle(window)
    assert str(own_file) in questions.texts[0]
    assert (list(folder.iterdir()), own_file.read_bytes()) == ([own_file], b"my work")
    questions.answer = "Replace"
    window.commands[command].trigger()
    settle(window)
    assert own_file.read_bytes() != b"my work"


def test_a_problem_file_beside_a_setup_replaces_no_other_unasked(
    window, settle, tmp_path, save_as, questions
):
    gone = DataFile(tmp_path / "items.csv", b"value,weight\n3,1\n4,2\n")
    window.session.load({"problem": {"name": "knapsack", "file": gone, "capacity": 2}})
    settle(window)
    (own_file := tmp_path / "mine-items.csv").write_text("my work")
    save_as(tmp_path / "mine.toml")
    window.commands["Save setup as"].trigger()
    settle(window)
    assert own_file.read_text() == "my work" and str(own_file) in questions.texts[0]


@pytest.mark.parametrize(
    ("command", "name"), [("Export statistics as CSV", "a.csv"), ("Export plots as PNG", "a.png")]
)
@pytest.mark.parametrize(
    ("step", "code", "advice"),
    [("replace", errno.EACCES, "close it there"), ("fsync", errno.ENOSPC, "No space left")],
)
def test_a_failure_to_write_keeps_the_old_file_and_can_be_tried_again(
    window, settle, tmp_path, save_as, monkeypatch, command, name, step, code, advice
):
    def fail(*_):
        raise OSError(code, os.strerror(code))

    (path := tmp_path / name).write_bytes(b"earlier")
    save_as(path)
    with monkeypatch.context() as broken:
        broken.setattr(os, step, fail)
        window.commands[command].trigger()
        settle(window)
    assert str(path) in window.notices.text and advice in window.notices.text
    assert path.read_bytes() == b"earlier"
    window.notices.buttons[0].click()
    settle(window)
    assert path.read_bytes()[:4] in (b"gene", b"\x89PNG")
