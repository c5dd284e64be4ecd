import numpy as np
import pytest

from engine.problems.knapsack.items import Items
from engine.support.errors import InputError
from muga_gui.problem_files import item_edits
from muga_gui.widgets.typed import read_number, split_list
from tests.muga_gui.conftest import type_into


@pytest.mark.parametrize(
    ("text", "kind", "value"),
    [
        ("10,000", int, 10_000),
        ("1 000", int, 1000),
        ("0,01", float, 0.01),
        ("0,125", float, 0.125),
        ("-2,5", float, -2.5),
        ("1,5e-3", float, 0.0015),
        ("32.768", float, 32.768),
        ("0.500", float, 0.5),
        ("many", int, "many"),
    ],
)
def test_numbers_are_read_as_typed(text, kind, value):
    assert read_number(text, kind) == value


@pytest.mark.parametrize(
    ("text", "kind", "advice"),
    [
        ("1.000", int, "Type 1000 or 1."),
        ("2.500", int, "Type 2500 if"),
        ("1.000.000", int, "Type 1000000,"),
        ("10.000", float, "Type 10000 or 10."),
        ("1,500", float, "Type 1500 or 1.5."),
        ("-123,456", float, "Type -123456 or -123.456."),
    ],
)
def test_a_number_with_two_readings_is_refused(text, kind, advice):
    with pytest.raises(InputError, match=advice):
        read_number(text, kind)


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("-2, 5", ["-2", "5"]),
        ("-2,-5", ["-2", "-5"]),
        ("-2.5,3.5", ["-2.5", "3.5"]),
        ("1,2,4", ["1", "2", "4"]),
        ("-2,5; 3", ["-2,5", "3"]),
    ],
)
def test_lists_are_split(text, items):
    assert split_list(text) == items


@pytest.mark.parametrize("text", ["-2,5", "0,5, 1,5", "-2,5,-3,5", "1,000,000", "1.234,5"])
def test_a_list_that_may_hold_decimal_commas_is_refused(text):
    with pytest.raises(InputError, match="ambiguous"):
        split_list(text)


@pytest.mark.parametrize(
    ("table", "key", "text", "advice"),
    [("problem", "lower", "-2,5", "-2.5"), ("size", "size", "1.000", "Type 1000 or 1.")],
)
def test_an_ambiguous_field_is_refused_beside_it(qtbot, window, settle, table, key, text, advice):
    window.session.load({"problem": {"name": "formula", "expression": "x^2 + y^2"}})
    before = settle(window).setup
    form = window.workspace("simulate").setup_panel.forms[table]
    shown = form.fields[key].text()
    type_into(qtbot, form.fields[key], text)
    assert (settle(window).setup, form.fields[key].text()) == (before, shown)
    assert "ambiguous" in form.error.text() and advice in form.error.text()


def test_an_ambiguous_generation_is_refused(qtbot, window, settle):
    window.session.step(3)
    settle(window)
    type_into(qtbot, window.timeline.generation, "1.000")
    assert settle(window).generation == 3 and "ambiguous" in window.notices.text


def test_the_item_editor_refuses_a_number_with_two_readings():
    items = Items(np.array([3.0]), np.array([2.0]), 5.0, "typed", ("Tent",))
    assert item_edits.typed(items, "1000", 0, 1).values.tolist() == [1000]
    with pytest.raises(InputError, match="ambiguous"):
        item_edits.typed(items, "1.000", 0, 1)
