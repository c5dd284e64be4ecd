"""Answers as people type them."""

from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from engine.encodings.trees import Tree
from engine.teaching.exercises.answers import (
    BitStrings,
    Expression,
    Labels,
    Multiset,
    Unreadable,
    real,
    whole,
)

ROWS = ["P0", "P1", "P2", "P3"]
# Each answer, with what is right, what is wrong and what cannot be read. A bar parts them.
TYPED = [
    (
        whole(1234),
        " 1234 |1,234|1.234|1 234|1234.0|x = 1234|１２３４|+1234|1234.",
        "1235|1234,4",
        "12x",
    ),
    (
        real(-2 / 3),
        "-0.67|-0,67|−0.667|- .67|-2/3|-66.7%|(-0.66)|≈ -0.67|'-0.67",
        "0.67|-0.68|-0.7|-67",
        "minus|1/0|nan|1e999|-0.67 or 0.5",
    ),
    (real(0.5), "0.5|1/2|50 %|0,504", "0.51|0.49", "%|half"),
    (
        real(1.5, -2.25),
        "1.5 -2.25|(1.50, -2.25)|1,5; −2,25|1,5 -2,25|[1.5,-2.25]|x=1.5, y=-2.25|1,5, -2,25",
        "-2.25 1.5|1.5 2.25",
        "1.5|1.5 -2.25 0",
    ),
    (
        whole(3, 0, 2, 1),
        "3 0 2 1|3,0,2,1|[3, 0, 2, 1]|3-0-2-1|3021|3 → 0 → 2 → 1",
        "0 2 1 3",
        "3 0 2",
    ),
    (BitStrings(["00110"]), "00110|0 0 1 1 0|[0,0,1,1,0]|'00110|110", "01100|1100", "0011|00120"),
    (BitStrings(["011", "100"]), "011 100|011,100|011 and 100|c1=011; c2=100", "100 011", "011"),
    (Labels(["P2"], ROWS, "one"), "P2|p2|2|row p 2|(P2)", "P1|3", "P1 P2|P9|C2"),
    (Labels(["P0", "P3"], ROWS), "P0 P3|p3,p0|{0; 3}|P3 and P0|P0P3", "P0|P0 P1 P3", "none"),
    (Labels(["P0", "C1"], [*ROWS, "C0", "C1"]), "c1 p0", "P0 P1", "0 1"),
    (Labels(["P3", "P3", "P0"], ROWS, "given"), "P3 P3 P0|3 > 3 > 0", "P0 P3 P3|P3 P0", "P"),
    (
        Multiset({"0110": 2, "1011": 1}),
        "0110 x2, 1011 x1|1011:1; 0110:2|2×0110 1×1011|{<2, 0110>, <1, 1011>}|0110 (2), 1011",
        "0110 x1, 1011 x2|0110 x2|0110 0110 1011",
        "110 x2, 1011 x1|2 1|x",
    ),
    (
        Expression(Tree.parse("(x + y) * (x - y)")),
        "(x+y)*(x-y)|(X + Y) × (X − Y)|[x+y]*((x-y))",
        "(y+x)*(x-y)|x*x - y*y",
        "(x+y|__import__('os')",
    ),
]


@pytest.mark.parametrize(("answer", "right", "wrong", "unreadable"), TYPED)
def test_forms_are_marked_alike(answer, right, wrong, unreadable):
    assert [each for each in (answer.text, *right.split("|")) if not answer.accepts(each)] == []
    assert [each for each in wrong.split("|") if answer.accepts(each)] == []
    for typed in ("", " ", "1" * 3000, *unreadable.split("|")):
        with pytest.raises(Unreadable, match="Write"):
            answer.accepts(typed)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.text() | st.text("0123456789 ,.;-/%()xXpP*+=e\0²٣", max_size=12), st.integers(1, 400))
def test_no_text_is_worse_than_unreadable(text, repeats):
    for answer, *_ in TYPED:
        for typed in (text, text * repeats):
            with suppress(Unreadable):
                assert answer.accepts(typed) in (True, False)
