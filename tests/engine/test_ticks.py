import pytest

from engine.charts.figures import Axis
from engine.charts.ticks import ticks


@pytest.mark.parametrize(
    ("low", "high", "labels"),
    [
        (0, 1e6, "0 200k 400k 600k 800k 1M"),
        (1000, 1003, "1000 1001 1002 1003"),
        (1e9, 1e9 + 2000, "1000000000 1000000500 1000001000 1000001500 1000002000"),
        (0, 2e20, "0 5e+19 1e+20 1.5e+20 2e+20"),
    ],
)
def test_labels_are_short_and_distinct(low, high, labels):
    assert [text for _, text in ticks(low, high, 5)] == labels.split()


def test_a_logarithmic_axis_has_powers_of_ten():
    labels = [text for _, text in Axis("", 0.5, 2e5, log=True).ticks(7)]
    assert labels == ["1", "10", "100", "1k", "10k", "100k"]
