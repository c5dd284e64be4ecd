"""`muga worksheet` and `muga mark`."""

import csv
from pathlib import Path

import pytest

from engine.teaching.exercises import marking
from engine.teaching.exercises.answers import Numbers
from engine.teaching.exercises.exercise import read_exercise
from engine.teaching.exercises.hand_ins import write_hand_in
from engine.teaching.exercises.tasks import Homework

EXERCISE = "one-generation"
STUDENTS = ["00123", "00456", "José Núñez"]


def read(path):
    with open(path, encoding="utf-8-sig", newline="") as stream:
        return list(csv.DictReader(stream))


def write(path, rows, encoding="utf-8", headings=("student", "question", "answer"), **dialect):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    with open(path, "w", encoding=encoding, newline="") as stream:
        csv.writer(stream, **dialect).writerows([headings, *rows])


def scores():
    return {row["student"]: int(row["score"]) for row in read("marks.csv")}


@pytest.fixture
def worksheet(muga, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*more, students=STUDENTS, exercise=EXERCISE, roster="roster.csv"):
        if students:
            write(roster, [[each] for each in students], headings=["student"])
        return muga("worksheet", exercise, "--students", roster, "--out", "out", *more)

    return run


@pytest.fixture
def key(worksheet):
    """Each student's right answers, as rows."""
    assert worksheet()[0] == 0
    rows = [list(row.values()) for row in read("out/key.csv")]
    return {student: [row for row in rows if row[0] == student] for student in STUDENTS}


@pytest.fixture
def mark(muga):
    return lambda *more, exercise=EXERCISE: muga("mark", exercise, *more, "--out", "marks.csv")


@pytest.mark.parametrize("exercise", [EXERCISE, "multisets", "real-genes", "constraints", "trees"])
def test_the_key_earns_full_marks(worksheet, mark, exercise):
    assert worksheet("--class", "B", exercise=exercise)[0] == 0
    assert list(read("out/key.csv")[0]) == ["student", "question", "answer"]
    status, _, errors = mark("out/key.csv", "--class", "b", exercise=exercise)
    assert (status, errors) == (0, "")
    rows = read("marks.csv")
    assert [row["student"] for row in rows] == STUDENTS
    assert all(row["score"] == row["out_of"] != "0" for row in rows)


def test_a_forgotten_class_code_is_suspected(worksheet, mark):
    worksheet("--class", "B")
    assert "class code" in mark("out/key.csv")[2]


def test_the_students_folder_has_a_sheet_each_and_no_answers(key):
    sheets = sorted(Path("out/sheets").iterdir())
    assert len(sheets) == len(STUDENTS)
    for student, sheet in zip(STUDENTS, sheets, strict=True):
        page, others = sheet.read_text("utf-8"), set(STUDENTS) - {student}
        assert student in page and not any(other in page for other in others)
        assert not any(answer in page for _, name, answer in key[student] if name != "spin")
    assert Path("out/all-sheets.html").read_text("utf-8").count("<article>") == len(STUDENTS)


def test_names_stay_text_and_decide_no_path(worksheet, mark, tmp_path):
    names = ["../../up", "<script>x</script>", "=SUM(A1)", "a/b", "A\\B", "con", "...", "é" * 200]
    assert worksheet(students=names)[0] == 0
    pages = list(tmp_path.rglob("one-generation-*.html"))
    assert {page.parent for page in pages} == {tmp_path / "out/sheets"}
    assert len({page.name.casefold() for page in pages}) == len(names)
    assert "<script>" not in Path("out/all-sheets.html").read_text("utf-8")
    mark("out/key.csv", "--students", "roster.csv")
    assert scores() == {name.replace("=", "'="): 4 for name in names}


@pytest.mark.parametrize(
    "content",
    [
        "Student\r\n007\r\nAna Silva, Jr\r\n".encode("utf-8-sig"),
        "Class list\n\nname;STUDENT;\nJosé;'007;\n;;\nx;Ana Silva, Jr;\n".encode("cp1252"),
        'group\tstudent\n1\t="007"\n2\tAna Silva, Jr\n'.encode("utf-16"),
        b'"student","name"\n"007","a"\n"Ana  Silva, Jr","b"',
        b"```csv\nstudent\n007\nAna Silva, Jr\n```\n",
    ],
)
def test_rosters_as_spreadsheets_save_them(worksheet, content):
    Path("roster.csv").write_bytes(content)
    assert worksheet(students=None)[0] == 0
    assert {row["student"] for row in read("out/key.csv")} == {"007", "Ana Silva, Jr"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name\nAna", "has the heading 'student'"),
        ("student\n", "no students"),
        ("student\nAna\nANA", "line 3: 'ANA' is also in line 2"),
        ("student,name\n,Ana", "line 2: the student is missing"),
        ("student\n2.02401E+11", "has shortened"),
        ("student,group\nSilva, Ana,1", "more cells than headings"),
        ("student\n" + "\n".join(map(str, range(5001))), "5,000 students at most"),
    ],
    ids=range(7),
)
def test_a_doubtful_roster_is_refused(worksheet, content, message):
    Path("roster.csv").write_text(content)
    status, _, errors = worksheet(students=None)
    assert (status, Path("out").exists()) == (2, False)
    assert message in errors


def test_numbers_that_may_have_lost_zeros_are_noted(worksheet):
    assert "leading zeros" in worksheet(students=["12345", "2345"])[2]


def test_only_earlier_outputs_are_replaced_without_force(worksheet, mark):
    assert worksheet()[0] == worksheet()[0] == 0
    assert "1 file from before" in worksheet(students=STUDENTS[1:])[2]
    Path("out/key.csv").write_text("my notes")
    assert worksheet()[0] == 2 and Path("out/key.csv").read_text() == "my notes"
    assert worksheet("--force")[0] == 0
    assert mark("out/key.csv")[0] == mark("out/key.csv")[0] == 0
    Path("marks.csv").write_text("my notes")
    assert mark("out/key.csv")[0] == 2 and Path("marks.csv").read_text() == "my notes"
    assert mark("out/key.csv", "--force")[0] == 0
    assert mark("marks.csv", "--force")[0] == 2
    assert worksheet("--force", roster="out/key.csv")[0] == 2


def test_a_form_that_is_being_filled_in_is_never_replaced(key, worksheet):
    assert {row["answer"] for row in read("out/answers.csv")} == {""}
    write("out/answers.csv", key["00123"])
    assert "left as it is" in worksheet("--force")[2]
    assert [list(row.values()) for row in read("out/answers.csv")] == key["00123"]


def test_wrong_and_missing_answers_earn_nothing_and_the_hard_question_is_named(key, mark):
    for student, (spin, crossover, mutation, _) in key.items():
        flipped = mutation[2].translate(str.maketrans("01", "10"))
        write(f"in/{student}.csv", [spin, crossover, [student, "mutation", flipped]])
    write("in/late/more.csv", [key["00123"][3], key["00456"][3]])
    _, printed, _ = mark("in")
    assert scores() == {"00123": 3, "00456": 3, "José Núñez": 2}
    assert "found these hard: mutation." in printed and "2 of 3 right" in printed


def test_a_score_in_a_hand_in_is_not_believed(key, mark):
    headings = "student", "question", "answer", "score", "version"
    write("in.csv", [["00123", "spin", "P0", "4", "v000000"]], headings=headings)
    assert "saw other numbers in spin" in mark("in.csv")[2]
    assert scores() == {"00123": 0}


def test_hand_ins_as_people_and_spreadsheets_write_them(key, mark):
    openpyxl = pytest.importorskip("openpyxl")
    book = openpyxl.Workbook()
    book.active.append(["Student", "Question", "Answer"])
    for number, (student, _, answer) in enumerate(key["00123"], 1):
        book.active.append([int(student), number, int(answer) if answer.isdigit() else answer])
    by_hand = [
        f"00456, {name.upper()}, {a.replace(' ', ', ').lower()}" for _, name, a in key["00456"]
    ]
    write("in/c.csv", key["José Núñez"], "cp1252", delimiter=";")
    Path("in/b.txt").write_text("\n".join(["student, question, answer", *by_hand]))
    book.save("in/a.xlsx")
    assert "00123: It was handed in as 123." in mark("in", "--students", "roster.csv")[2]
    assert scores() == dict.fromkeys(STUDENTS, 4)
    assert "mark with the roster" in mark("in")[2]


def test_bad_hand_ins_are_reported_and_cost_nobody_else(key, mark):
    write("in/good.csv", key["00123"])
    write("in/muddled.csv", [["00456", "spin", "the third"], *key["00456"][1:]])
    write("in/stranger.csv", [["999", "spin", "P1"], ["", "spin", "P1"]])
    write("in/other-week.csv", [["00123", "pmx", "1 2 3"]])
    bad = {"a.png": bytes(range(256)), "b.xlsx": b"PK\3\4", "c.csv": b"", "d.csv": b'x,"y\nz'}
    for name, content in {**bad, ".DS_Store": b"\0"}.items():
        Path("in", name).write_bytes(content)
    status, printed, errors = mark("in", "--students", "roster.csv")
    assert (status, scores()) == (0, {"00123": 4, "00456": 3, "José Núñez": 0})
    causes = "'999' is not on", "student is missing", "no question called 'pmx'", "'the third'"
    assert all(each in errors for each in (*bad, *causes, "José Núñez: Nothing was handed in"))
    assert ".DS_Store" not in errors and "1 handed in nothing" in printed


def test_a_hand_in_with_too_many_students_takes_nobodys_place(key, mark, monkeypatch):
    monkeypatch.setattr(marking, "MAX_STUDENTS", 3)
    write("in/a.csv", [[number, "spin", "P1"] for number in range(5)])
    write("in/b.csv", key["00123"])
    assert "at most 3 students" in mark("in")[2]
    assert scores()["00123"] == 4


def test_a_question_gets_one_note_however_many_of_its_answers_cannot_be_read(key, mark):
    write("in/a.csv", [["00123", "spin", f"guess {number}?"] for number in range(50)])
    assert mark("in")[2].count("cannot be read") == 1


def test_duplicates_cannot_buy_a_mark(key, mark):
    write("in/a.csv", key["00123"] + key["00456"])
    write("in/b.csv", key["00123"])
    write("in/c.csv", [["00456", "spin", f"P{row}"] for row in range(6)])
    errors = mark("in", "in/a.csv")[2]
    assert scores() == {"00123": 4, "00456": 3}
    assert "00123: There are duplicate answers" in errors and "They disagree on spin" in errors


def test_a_key_among_the_hand_ins_is_pointed_out(key, mark):
    assert "If it is the key" in mark("out")[2]


def test_without_any_answer_there_are_no_marks(key, mark):
    for source, cause in (("out/answers.csv", "has no answers"), ("nowhere", "no such file")):
        status, _, errors = mark(source)
        assert (status, Path("marks.csv").exists()) == (2, False)
        assert cause in errors


def test_a_student_who_gives_their_name_is_marked_on_the_numbers_that_they_saw(worksheet, mark):
    worksheet(students=["Student A"])
    write("roster.csv", [["007", "Student A"]], headings=["Student number", "Name"])
    assert mark("out/key.csv", "--students", "roster.csv")[0] == 0
    assert scores() == {"007": 4}


def test_the_note_says_what_a_student_who_left_out_the_class_code_would_have_earned(
    worksheet, mark
):
    tasks = Homework(read_exercise(EXERCISE)).tasks("007")
    write_hand_in(Path("in.csv"), "007", [(task, task.answer.text) for task in tasks])
    errors = mark("in.csv", "--class", "B")[2]
    assert "left out the class code" in errors and "would be 4" in errors
    assert scores()["007"] < 4


def test_a_wrong_class_code_is_not_blamed_on_the_class(key, mark):
    printed = mark("out/key.csv", "--class", "B")[1]
    assert "Check that the exercise and the class code" in printed and "hard" not in printed


def test_a_number_may_be_followed_by_what_it_counts():
    assert Numbers([2.912], 2).accepts("2.91 times") and not Numbers([2.5], 2).accepts("2 times")
