import pytest

LESSON = 'setup = "classroom"\n[[page]]\ntitle = "One"\n'
STUDY = "[problems.onemax]\n[algorithms.a]\n"
SETUP = '[problem]\nname = "onemax"\n[selection]\n'


@pytest.mark.parametrize(
    ("kind", "text", "fault", "cause"),
    [
        ("lesson", LESSON, "set.population.size = -1", "page 1"),
        ("study", STUDY, 'mutation.name = "nonesuch"', "no mutation called 'nonesuch'"),
        ("setup", SETUP, "sise = 3", "sise"),
    ],
)
def test_a_toml_file_is_checked_as_what_it_is(muga, tmp_path, kind, text, fault, cause):
    path = tmp_path / "mine.toml"
    path.write_text(text)
    assert muga("check", path)[:2] == (0, f"{path} is a valid {kind}.\n")
    path.write_text(text + fault)
    status, _, errors = muga("check", path)
    assert status == 2 and cause in errors


def test_another_kind_of_file_is_told_what_check_takes(muga, tmp_path):
    (tmp_path / "items.csv").write_text("value,weight\n5,2\n")
    status, _, errors = muga("check", tmp_path / "items.csv")
    assert status == 2 and "takes a plug-in (.py), or a setup, study or lesson" in errors
