"""One record for each role on the bench, and random parents that suit it."""

import numpy as np

from engine.bench import rounds
from engine.bench.bench_role import BenchRole, Rules
from engine.bench.rounds import LogField, Outcome
from engine.bench.sample import Sample, unscored
from engine.bench.tallies.extinction import ExtinctionTally
from engine.bench.tallies.rescaling import RescalingTally
from engine.bench.tallies.shares import ShareTally
from engine.bench.tallies.variation import VariationTally
from engine.core.encoding import Encoding, Flags


def _rules_for_children(outcome: Outcome, sample: Sample) -> Rules:
    same = (outcome.genes == sample.known.genes[outcome[LogField.ORIGIN]]).all(axis=1)
    return {"A changed child kept its parent's fitness.": same | np.isnan(outcome.score)}


def _rules_for_kept_rows(outcome: Outcome, sample: Sample) -> Rules:
    origin = outcome[LogField.ORIGIN]
    return {
        "It made up a genotype.": origin >= 0,
        "Each row must keep at least one copy.": outcome.copies >= 1,
        "A genotype came out with another's fitness.": outcome.score == sample.known.score[origin],
    }


def _is_novel(outcome: Outcome, sample: Sample) -> Flags:
    return outcome.novel(sample.known.genes)


def _chosen_rows(outcome: Outcome, sample: Sample) -> tuple[str, list[str]]:
    names = (*sample.row_names, "unknown")
    rows = zip(outcome[LogField.ORIGIN], outcome.copies, strict=True)
    return "chosen", [names[row] if count == 1 else f"{count}×{names[row]}" for row, count in rows]


BENCH_ROLES = {
    "breeding": BenchRole(
        round=rounds.breed,
        tally=VariationTally,
        rules=_rules_for_children,
        copies=(1,) * 12,
        parents=1,
        pool_multiple=1,
        reads_trace=True,
        follows_fitness=True,
        acts=_is_novel,
        idle_message="Every child was equal to its parent.",
    ),
    "selection": BenchRole(
        round=rounds.select,
        tally=ShareTally,
        rules=_rules_for_kept_rows,
        pool_multiple=2,
        chosen="mating pool",
        result=_chosen_rows,
    ),
    "crossover": BenchRole(
        round=rounds.cross,
        tally=VariationTally,
        rules=_rules_for_children,
        copies=(6, 6),
        parents=2,
        pool_multiple=2,
        reads_trace=True,
        has_probability=True,
        idle_message="It never crosses: each child was a copy of one parent, in every mating.",
    ),
    "mutation": BenchRole(
        round=rounds.mutate,
        tally=VariationTally,
        rules=_rules_for_children,
        copies=(8,),
        parents=1,
        pool_multiple=1,
        has_probability=True,
        acts=_is_novel,
        idle_message="Every child was equal to its parent. Does it change the array it returns?",
    ),
    "replacement": BenchRole(
        round=rounds.replace,
        tally=ShareTally,
        rows=lambda run: (1, run.size),
        rules=_rules_for_kept_rows,
        takes_children=True,
        chosen="survivors",
        result=_chosen_rows,
        acts=lambda outcome, sample: outcome[LogField.ORIGIN] >= len(sample.parents),
        idle_message="No child ever survived, not even one fitter than every parent.",
    ),
    "rescaling": BenchRole(
        round=rounds.rescale,
        tally=RescalingTally,
        rows=lambda run: (run.size, run.size),
        rules=_rules_for_kept_rows,
        copies=(9, 6, 4, 3, 2, 2, 1, 1),
        changes_copies=True,
        result=lambda outcome, _: ("copies after", outcome.copies),
        acts=lambda out, sample: out.copies != sample.known.copies[out[LogField.ORIGIN]],
        idle_message="The copies always stayed as they were.",
    ),
    "extinction": BenchRole(
        round=rounds.extinguish,
        tally=ExtinctionTally,
        rows=lambda _: (1, 1),
        rules=lambda out, _: {"A size must be from 0 to 1.": (out.score >= 0) & (out.score <= 1)},
        result=lambda outcome, _: ("size", outcome.score),
        acts=lambda outcome, _: outcome.score > 0,
        idle_message="It never struck a population that stood still.",
        may_be_idle=True,
    ),
}
"""Breeding has an entry, and so has each of `PLUGIN_ROLES`."""


def random_sample(encoding: Encoding, role: str, seed: int, clones: bool = False) -> Sample:
    """Parents that show what an operator of this role does.

    The parents of a crossover or a mutation have one copy each, unless `clones` asks for several.
    """
    record, rng = BENCH_ROLES[role], np.random.default_rng(seed)
    count = len(record.copies)
    genes = encoding.unlike_pair(rng) if record.parents == 2 else encoding.random(count, rng)
    parents = unscored(genes, record.copies if clones or not record.varies else None)
    children = unscored(encoding.random(count if record.takes_children else 0, rng))
    return Sample(encoding, parents, children)
