"""The limits and the odd shapes of rosters and hand-ins."""

import gzip

import openpyxl
import pytest

from engine.support.errors import InputError
from engine.teaching.exercises.hand_ins import read_hand_in
from engine.teaching.exercises.students import Roster, Student, records


@pytest.fixture
def write(tmp_path):
    def written(content):
        path = tmp_path / "table"
        if isinstance(content, openpyxl.Workbook):
            content.save(path)
        else:
            path.write_bytes(content)
        return path

    return written


def test_a_code_fence_that_was_pasted_into_a_workbook_is_no_student(write):
    book = openpyxl.Workbook()
    for cell in ("```", "student", "Ana", "```"):
        book.active.append([cell])
    assert Roster(write(book)).students == [Student("Ana")]


def test_only_filled_lines_count_towards_the_limit(write):
    assert Roster(write(b"student,name\n1,Ana\n" + b",\n" * 30_000)).students == [
        Student("1", "Ana")
    ]
    with pytest.raises(InputError, match="limit of 20,000 lines"):
        Roster(write(b"student\n" + b"a\n" * 20_000))
    with pytest.raises(InputError, match="limit of 300,000 lines"):
        read_hand_in(write(b"student,question,answer\n" + b"a,1,2\n" * 300_000))


def test_compression_does_not_raise_the_limit(write):
    with pytest.raises(InputError, match="unpacks to more than the limit of 16 MB"):
        Roster(write(gzip.compress(b"a" * (17 << 20), 1)))


def test_the_sheets_of_a_workbook_share_the_limit_of_cells(write):
    book = openpyxl.Workbook()
    for name in "ab":
        book.create_sheet(name)["ALL600"] = 1
    with pytest.raises(InputError, match=r"sheet 'b' reaches .* limit is 1,000,000 cells"):
        read_hand_in(write(book))


def test_a_short_row_takes_no_room_for_the_headings_that_it_leaves_empty(write):
    [record] = records(write(b"student,a,b,answer\nAna\n"), ["student", "answer"], 10)
    assert record.cells == {"student": "Ana", "answer": ""}


def test_a_student_is_found_by_name_or_without_zeros_only_if_one_fits(write):
    roster = Roster(write(b"student,name\n007,Ana\n08,Rui\n008,Rui\n"))
    assert roster.find("7") == roster.find("ANA") == Student("007", "Ana")
    assert [roster.find(each) for each in ("8", "Rui", "9")] == [None] * 3
