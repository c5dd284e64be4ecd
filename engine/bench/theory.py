"""The share of the mating pool that each row of a sample should get."""

import numpy as np

from engine.bench.sample import Sample
from engine.bench.subject import Subject
from engine.compiler.structs import Floats
from engine.playback.chances import FORMULAS, copy_weights


def has_formula(subject: Subject) -> bool:
    return subject.component.function in FORMULAS


def expected_shares(subject: Subject, sample: Sample) -> Floats | None:
    """The share of each parent of a scored sample, or None if no formula is known."""
    parents = sample.parents
    rows, parent_of_row = parents, np.arange(len(parents))
    if sample.kind == "simple":
        rows, parent_of_row = parents.regrouped(False), np.repeat(parent_of_row, parents.copies)
    each = copy_weights(subject.component.function, rows, subject.values, sample.encoding)
    if each is None:
        return None
    weights = each * rows.copies
    if not weights.sum() > 0:
        weights = rows.copies.astype(float)
    shares: Floats = np.bincount(parent_of_row, weights) / weights.sum()
    return shares
