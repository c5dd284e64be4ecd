import os

import pytest

import resources
from engine.cli import rehearsal
from engine.compiler import kernel_cache, linker


@pytest.fixture
def rehearsed(tmp_path, monkeypatch):
    """It notes the shipped kernels' folder as each rehearsal sees it."""
    seen = []
    work = "one", lambda: seen.append(os.environ.get(kernel_cache.SHIPPED_VARIABLE))
    monkeypatch.setenv("MUGA_CACHE", str(tmp_path))
    monkeypatch.setenv(kernel_cache.SHIPPED_VARIABLE, "a bundle's folder")
    monkeypatch.setattr(rehearsal, "rehearsals", lambda: [work])
    return seen


def test_it_compiles_for_this_processor_once_for_each_version(muga, rehearsed, monkeypatch):
    assert [muga("compile")[0] for _ in range(2)] == [0, 0]
    assert rehearsed == [None]
    monkeypatch.setattr(rehearsal, "key", lambda: "newer")
    muga("compile")
    monkeypatch.setattr(linker, "_target", lambda: "another processor")
    muga("compile")
    assert len(rehearsed) == 3


def test_it_does_no_work_that_cannot_be_kept(muga, rehearsed, tmp_path):
    (tmp_path / "kernels").write_text("a file stands where the folder should be")
    status, _, message = muga("compile")
    assert (status, rehearsed) == (2, []) and "MUGA_CACHE" in message


def test_every_preset_and_lesson_is_rehearsed_with_the_beginners_first():
    names = [name for name, _ in rehearsal.rehearsals()]
    assert names[0] == "first-run"
    assert set(resources.catalogue("presets")) < set(names)
    assert {f"lesson {name}" for name in resources.catalogue("lessons")} < set(names)
