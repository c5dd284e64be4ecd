import random
import tomllib
from contextlib import suppress

import pytest
import tomli_w

import engine
from engine.teaching.lessons import playing
from engine.teaching.lessons.lesson import lesson_titles, read_lesson
from engine.teaching.lessons.pictures import read_picture
from engine.timeline.loading import locate, read_toml

JUNK = [-1, 0.5, "", "a\0", "x" * 300, [], [[]], [{}], {}, {"name": 3}, True, float("nan"), 10**30]


@pytest.mark.parametrize("name", lesson_titles())
def test_any_value_gives_a_lesson_or_a_message(name, tmp_path):
    text, chance = locate(name, "lessons").read_text("utf-8"), random.Random(1)
    refused = 0
    for junk in JUNK:
        document = tomllib.loads(text)
        page = chance.choice(document["page"])
        page[chance.choice([*page, "setup", "set", "first", "compare", "study"])] = junk
        (tmp_path / "lesson.toml").write_text(tomli_w.dumps(document), "utf-8")
        try:
            assert read_lesson(tmp_path / "lesson.toml").pages
        except engine.InputError:
            refused += 1
    assert refused > 4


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
    assert playing.play(page)[1].explanation == "1.98e-06 ?"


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
    assert playing.judge(page, playing.Opening(now), now, now).explanation == "8 8"


def page_of(tmp_path, text):
    (tmp_path / "lesson.toml").write_text(f"setup = 'textbook'\n[[page]]\n{text}", "utf-8")
    return read_lesson(tmp_path / "lesson.toml").pages[0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("runn = 5", "page 1: Unknown key page.runn. Did you mean 'run'"),
        ("anwsers = {}", "Did you mean 'answers'"),
        ("question = 'So?'\nanswers = { a = 'best > 0' }", "a question needs"),
        ("explanation = '{bets}'", "Did you mean 'best'"),
        ("explanation = '{study.win}'", "Did you mean 'study.wins'"),
        ("claims = \"__import__('os')\"", "not a comparison"),
        ("show = ['tabel']", "Did you mean 'table'"),
        ("then = ['schema']", "needs the key schema"),
        ("event = 'matting'", "Did you mean 'mating'"),
        ("bench = 'selecton'", "Did you mean 'selection'"),
        ("compare = 'sga'", "compare must be true, or a table"),
        ("setup = ''", "needs a setup"),
        ("claims = 'count(1*0) > 0'", "it has 3 genes, not 5"),
        ("bench = 'selection'\nchart = 'share'", "Did you mean 'shares'"),
        ("study = { runs = 5000 }", "a page may make 2,000"),
        ("study = { runs = 2 }\nfigure = 99", "figure is 99"),
    ],
)
def test_a_bad_page_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(engine.InputError, match=message):
        playing.play(page_of(tmp_path, text))


def test_the_numbers_of_a_page_are_those_of_the_book(tmp_path):
    quotes = (
        "{start.count(1****)} {count(11***)} {input.mean} {output.mean:0} {output.genotypes} "
        "{events.choice} {worst} {feasible_share}"
    )
    page = page_of(tmp_path, f"run = 1\nevent = 'choice'\nexplanation = '{quotes}'")
    assert playing.play(page)[1].explanation == "2 2 292.5 420 3 4 144 100%"


def test_a_lesson_may_share_its_file_with_questions_and_says_its_week(tmp_path):
    path = tmp_path / "lesson.toml"
    path.write_text("week = 3\nsetup = 'classroom'\n[[question]]\nanything = 1\n[[page]]\n")
    assert read_lesson(path).week == 3
    path.write_text("week = 'third'\nsetup = 'classroom'\n[[page]]\n")
    with pytest.raises(engine.InputError, match="week must be a whole number"):
        read_lesson(path)


def test_only_a_picture_inside_the_folder_is_read(tmp_path):
    folder, png = tmp_path / "lesson", b"\x89PNG and so on"
    (folder / "more").mkdir(parents=True)
    for path in (folder / "more" / "a b.png", tmp_path / "outside.png"):
        path.write_bytes(png)
    (folder / "drawing.png").write_text("<svg/>")
    assert read_picture(folder, "more/a%20b.png") == png
    outside = ["../outside.png", "%2E%2E/outside.png", str(tmp_path / "outside.png")]
    outside += [(tmp_path / "outside.png").as_uri(), "https://example.invalid/a.png", "a\0"]
    with suppress(OSError):  # Windows may not allow links.
        (folder / "link.png").symlink_to(tmp_path / "outside.png")
    outside += ["link.png"] * (folder / "link.png").is_symlink()
    causes = dict.fromkeys(outside, "outside") | {"no.png": "missing", "drawing.png": "not a PNG"}
    for name, cause in causes.items():
        with pytest.raises(engine.InputError, match=cause):
            read_picture(folder, name)


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ("[[page]]\n" * 200, "200 pages at most"),
        (f"explanation = '{'![' * 10_001}'", "page 1: its explanation has 20,002 characters"),
        (f"claims = ['1{' ' * 500_000}x']", "is not a comparison"),
        ("#" * 2**20, "larger than the limit of 1 MB"),
        ("set." * 30_000 + "seed = 1", "line 3: a dotted key may have 100 parts"),
    ],
    ids=range(5),
)
def test_a_lesson_past_a_limit_is_refused(more, message, tmp_path):
    (tmp_path / "lesson.toml").write_text(f"setup = 'classroom'\n[[page]]\n{more}")
    with pytest.raises(engine.InputError, match=message):
        read_lesson(tmp_path / "lesson.toml")


def test_a_setup_may_be_larger_than_a_lesson(tmp_path):
    (tmp_path / "setup.toml").write_text("seed = 1\n" + "#" * 2**20)
    assert read_toml(tmp_path / "setup.toml") == {"seed": 1}
