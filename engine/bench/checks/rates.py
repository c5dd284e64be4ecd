"""Whether a crossover or a mutation acts as often as its `probability` says."""

import math
from dataclasses import dataclass

import numpy as np

from engine.bench.checks.behaviour import LONG
from engine.bench.checks.cases import Probe
from engine.bench.checks.chance import could_be
from engine.bench.checks.findings import Check, Example, Finding
from engine.bench.differences import differing, novel
from engine.bench.rounds import Column
from engine.bench.sample import Sample, resized, unlike_pair, unscored
from engine.core.encodings.permutation import Permutation

TRIALS = 5000
SLACK = 0.04
"""An operator may draw the same position twice, and so do nothing, this often at length 100."""
# Under either reading of the probability, one of these tells p from p squared.
_PROBABILITIES = (0.75, 0.02)
_AGREES = f" Over {TRIALS:,} trials, that fits."


@dataclass(frozen=True)
class Rate:
    declared: float
    acting: float
    """The share of trials that changed something."""
    genes: float
    """The share of genes that changed."""
    length: int
    first_trials: str

    def fits_trials(self) -> bool:
        return could_be(self.acting, TRIALS, self.declared * (1 - SLACK), self.declared)

    def fits_genes(self, permutation: bool) -> bool:
        """Either that share of genes changes, or each gene sets off a change that often."""
        low, high = self.declared * (1 - SLACK), min(1.0, self.declared * (1 + SLACK))
        if not permutation:
            if could_be(self.genes, TRIALS * self.length, low, high):
                return True
            # Flips at positions drawn with replacement may undo or repeat each other.
            drawn = could_be(self.genes, TRIALS * self.length, (1 - math.exp(-2 * low)) / 2, 1)
            return drawn and self._fits_events(low, high)
        # A swap moves two genes, and swaps may overlap.
        moved = 1 - math.exp(-low), min(1.0, 2 * high)
        return self._fits_events(low, high) or could_be(self.genes, TRIALS * self.length, *moved)

    def _fits_events(self, low: float, high: float) -> bool:
        return could_be(self.acting, TRIALS, *(1 - (1 - p) ** self.length for p in (low, high)))


def _measure(probe: Probe, variants: int = 1, length: int = LONG) -> Rate:
    """One trial to a round, so that trials are independent.

    With variants, each round is repeated on other parents from the same random state, and counts
    as a change if any of them changed. A redrawn bit then counts even if it comes out the same.
    """
    encoding, crossing = resized(probe.encoding, length), probe.subject.role == "crossover"
    acted, touched = np.zeros(TRIALS, bool), np.zeros((TRIALS, length), bool)
    for variant in range(variants):
        pair = unlike_pair(encoding, probe.rng(2000 + variant // 2))
        if variant % 2:
            reverse = encoding.pack(encoding.unpack(pair)[:, ::-1])
            pair = reverse if isinstance(encoding, Permutation) else pair[::-1]
        rig = probe.rig(Sample(encoding, unscored(pair[: 1 + crossing]), unscored(pair[:0])))
        for outcome in rig.batches(TRIALS):
            known, rounds = rig.sample.known.genes, outcome[Column.ROUND]
            acted[rounds[novel(outcome, known)]] = True
            firsts = slice(None, None, 1 + crossing)
            own = known[outcome[Column.ORIGIN][firsts]]
            touched[rounds[firsts]] |= differing(encoding, outcome.genes[firsts], own)
    marks = "".join("x" if flag else "." for flag in acted[:40])
    declared = probe.subject.resolved("probability", rig.run)
    return Rate(declared, float(acted.mean()), float(touched.mean()), length, marks)


def check_rate(probe: Probe) -> Finding:
    value = probe.subject.values.get("probability")
    if not probe.accepts(value if isinstance(value, float) else 0.5):
        return Check.RATE.skipped("Its `probability` is not a number from 0 to 1.")
    return _own_coins(probe) if probe.owns_probability else _stage_coins(probe)


def _own_coins(probe: Probe) -> Finding:
    """The probability may be for each trial or for each gene, but the same one at every value."""
    values = [p for p in _PROBABILITIES if p != probe.subject.values["probability"]]
    probes = [probe, *(probe.at(p) for p in values if probe.accepts(p))]
    permutation = isinstance(probe.encoding, Permutation)
    plain = [_measure(each) for each in probes]
    for variants in (1, 4):
        rates = plain if variants == 1 else [_measure(each, variants) for each in probes]
        if all(rate.fits_trials() for rate in rates):
            return Check.RATE.passed(_comparison(probe, plain[0], False) + _AGREES)
        if all(rate.fits_genes(permutation) for rate in rates):
            return Check.RATE.passed(_comparison(probe, plain[0], True) + _AGREES)
    per_gene = _looks_per_gene(plain)
    wrong = next(
        rate
        for rate, generous in zip(plain, rates, strict=True)
        if not (generous.fits_genes(permutation) if per_gene else generous.fits_trials())
    )
    measured = wrong.genes if per_gene else wrong.acting
    message = _comparison(probe, wrong, per_gene) + _likely_cause(wrong.declared, measured)
    return Check.RATE.failed(message, _example(probe, plain, wrong))


def _looks_per_gene(rates: list[Rate]) -> bool:
    """Whether the size of a change, where there is one, moves with the probability."""
    sizes = [rate.genes / rate.acting for rate in rates if rate.acting > 0.005]
    return len(sizes) > 1 and max(sizes) > 3 * min(sizes)


def _stage_coins(probe: Probe) -> Finding:
    rate = _measure(probe)
    message = _comparison(probe, rate, per_gene=False)
    if rate.fits_trials() or _measure(probe, 4).fits_trials():
        return Check.RATE.passed(message + _AGREES)
    always = _measure(probe.at(1.0))
    # Both measurements err, so this allows twice the error of one.
    due = rate.declared * always.acting
    if not could_be(rate.acting, TRIALS / 4, due, due):
        return Check.RATE.failed(message, _example(probe, [rate, always], rate))
    idle = f" Called every time, it changes nothing in {1 - always.acting:.0%} of calls."
    if probe.subject.role == "mutation" or _idles_less_when_longer(probe, always):
        return Check.RATE.passed(message + idle)
    return Check.RATE.failed(
        f"{message}{idle} The engine already tosses the coin: remove yours, or name its "
        "parameter `probability`.",
        _example(probe, [rate, always], rate),
    )


def _idles_less_when_longer(probe: Probe, always: Rate) -> bool:
    """True of coins for each gene, which may all fail, and false of one for the whole mating."""
    longer = _measure(probe.at(1.0), length=4 * LONG)
    return not could_be(longer.acting, TRIALS / 4, 0, always.acting)


def _comparison(probe: Probe, rate: Rate, per_gene: bool) -> str:
    if per_gene:
        measured = f"{rate.genes:.3g} of the genes change"
    elif probe.subject.role == "crossover":
        measured = f"{rate.acting:.2f} of the matings cross"
    else:
        measured = f"{rate.acting:.2f} of the children change"
    return f"With probability {rate.declared:.3g}, {measured}."


def _likely_cause(declared: float, measured: float) -> str:
    for guess, cause in (
        (declared**2, "is the coin tossed twice?"),
        (1 - declared, "is the comparison the wrong way round?"),
        (1.0, "is the parameter used at all?"),
    ):
        if guess > 0 and abs(measured / guess - 1) < 0.07:
            return f" That is about {guess:.2g}: {cause}"
    return ""


def _example(probe: Probe, rates: list[Rate], wrong: Rate) -> Example:
    unit = "matings" if probe.subject.role == "crossover" else "children"
    lines = tuple(
        (
            f"probability {rate.declared:.3g}",
            f"{round(rate.acting * TRIALS):,} of {TRIALS:,} {unit} changed, "
            f"and {rate.genes:.3g} of the genes",
        )
        for rate in rates
    )
    return (*lines, (f"first {unit} (x: changed)", wrong.first_trials))
