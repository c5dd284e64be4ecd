"""Whether a crossover or a mutation acts as often as its `probability` says."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from engine.bench.checks.behaviour import LONG
from engine.bench.checks.chance import could_be
from engine.bench.checks.findings import Check, Example, Finding
from engine.bench.checks.probe import Probe
from engine.bench.rounds import LogField
from engine.bench.sample import Sample, unscored

TRIALS = 5000
SLACK = 0.04
"""An operator may draw the same position twice, and so do nothing, this often at length 100."""
# Under either reading of the probability, one of these tells p from p squared.
_PROBABILITIES = (0.75, 0.02)
_MOST_PARENTS = 16
_AGREES_UNSEEN = " It acts as often as declared, but not every act changes these parents."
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

    def exceeds(self, other: "Rate") -> bool:
        """While some trials still change nothing, compare trials. After that, compare genes."""
        if self.acting < 1 - SLACK:
            return self.acting > 1.005 * other.acting
        return self.genes > 1.005 * other.genes

    def fits_trials(self) -> bool:
        return could_be(self.acting, TRIALS, self.declared * (1 - SLACK), self.declared)

    def fits_genes(self, is_ordering: bool) -> bool:
        """Either that share of genes changes, or each gene sets off a change that often."""
        low, high = self.declared * (1 - SLACK), min(1.0, self.declared * (1 + SLACK))
        if not is_ordering:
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


class Meter:
    """A meter makes one trial in each round, so that the trials are independent.

    A trial may act and still change nothing, as when a redrawn bit comes out the same. So where
    the rate falls short, each round is repeated on other parents from the same random state, and
    counts if it changed any of them.
    """

    def __init__(self, probe: Probe, length: int = LONG) -> None:
        self._probe, self._encoding = probe, probe.encoding.resized(length)
        self._acted, self._touched = np.zeros(TRIALS, bool), np.zeros((TRIALS, length), bool)
        self.plain = self._add(0)
        """The rate on the first parents alone."""
        self._rates = [self.plain]

    def satisfies(self, fits: Callable[[Rate], bool]) -> bool:
        rates = self._rates
        while not any(map(fits, rates)):
            settled = len(rates) > 2 and not rates[-1].exceeds(rates[-3])
            if settled or len(rates) == _MOST_PARENTS:
                return False
            rates.append(self._add(len(rates)))
        return True

    def _add(self, variant: int) -> Rate:
        probe, encoding = self._probe, self._encoding
        parents = probe.role.parents
        pair = encoding.unlike_pair(probe.rng(2000 + variant // 2))
        if variant % 2:
            reverse = encoding.pack(encoding.unpack(pair)[:, ::-1])
            pair = reverse if encoding.is_ordering else pair[::-1]
        harness = probe.harness(Sample(encoding, unscored(pair[:parents]), unscored(pair[:0])))
        for outcome in harness.batches(TRIALS):
            known, rounds = harness.sample.known.genes, outcome[LogField.ROUND]
            self._acted[rounds[outcome.novel(known)]] = True
            own = known[outcome[LogField.ORIGIN][::parents]]
            self._touched[rounds[::parents]] |= encoding.differing(outcome.genes[::parents], own)
        return Rate(
            probe.subject.resolved("probability", harness.run),
            float(self._acted.mean()),
            float(self._touched.mean()),
            encoding.length,
            "".join("x" if flag else "." for flag in self._acted[:24]),
        )


def check_rate(probe: Probe) -> Finding:
    value = probe.subject.values.get("probability")
    if not probe.accepts(value if isinstance(value, float) else 0.5):
        return Check.RATE.skipped("Its `probability` is not a number from 0 to 1.")
    if probe.subject.takes("generation"):
        return Check.RATE.skipped("Its rate may be meant to change with the generation.")
    return _own_coins(probe) if probe.owns_probability else _stage_coins(probe)


def _own_coins(probe: Probe) -> Finding:
    """The probability may be for each trial or for each gene, but the same one at every value."""
    values = [p for p in _PROBABILITIES if p != probe.subject.values["probability"]]
    probes = [probe, *(probe.at(p) for p in values if probe.accepts(p))]
    meters = [Meter(each) for each in probes]
    plain = [meter.plain for meter in meters]
    readings: dict[bool, Callable[[Rate], bool]] = {
        False: Rate.fits_trials,
        True: partial(Rate.fits_genes, is_ordering=probe.encoding.is_ordering),
    }
    likelier = _looks_per_gene(plain)
    for per_gene in (likelier, not likelier):
        if all(meter.satisfies(readings[per_gene]) for meter in meters):
            remark = _AGREES if readings[per_gene](plain[0]) else _AGREES_UNSEEN
            return Check.RATE.passed(_comparison(probe, plain[0], per_gene) + remark)
    wrong = next(meter.plain for meter in meters if not meter.satisfies(readings[likelier]))
    measured = wrong.genes if likelier else wrong.acting
    message = _comparison(probe, wrong, likelier) + _likely_cause(wrong.declared, measured)
    return Check.RATE.failed(message, _example(plain, wrong, likelier))


def _looks_per_gene(rates: list[Rate]) -> bool:
    """Whether the size of a change, where there is one, moves with the probability."""
    sizes = [rate.genes / rate.acting for rate in rates if rate.acting > 0.005]
    return len(sizes) > 1 and max(sizes) > 3 * min(sizes)


def _stage_coins(probe: Probe) -> Finding:
    meter = Meter(probe)
    rate = meter.plain
    message = _comparison(probe, rate, per_gene=False)
    if rate.fits_trials():
        return Check.RATE.passed(message + _AGREES)
    always = rate if rate.declared == 1 else Meter(probe.at(1.0)).plain
    # Both measurements err, so this allows twice the error of one.
    due = rate.declared * always.acting
    if not could_be(rate.acting, TRIALS / 4, due, due):
        return Check.RATE.failed(message, _example([rate, always], rate))
    idle = f" Called every time, it changes nothing in {1 - always.acting:.0%} of calls."
    if probe.role.parents == 1 or _idles_less_when_longer(probe, always):
        return Check.RATE.passed(message + idle)
    if meter.satisfies(Rate.fits_trials):
        return Check.RATE.passed(message + _AGREES_UNSEEN)
    return Check.RATE.failed(
        f"{message}{idle} The engine already tosses the coin: remove yours, or name its "
        "parameter `probability`.",
        _example([rate, always], rate),
    )


def _idles_less_when_longer(probe: Probe, always: Rate) -> bool:
    """This holds with a coin for each gene, and not with one coin for the whole mating."""
    longer = Meter(probe.at(1.0), 4 * LONG).plain
    return not could_be(longer.acting, TRIALS / 4, 0, always.acting)


def _comparison(probe: Probe, rate: Rate, per_gene: bool) -> str:
    if per_gene:
        measured = f"{rate.genes:.3g} of the genes change"
    elif probe.role.parents == 2:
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


def _example(rates: list[Rate], wrong: Rate, per_gene: bool = False) -> Example:
    if per_gene:
        return tuple(
            (f"at {rate.declared:.3g}", f"{rate.genes * rate.length:.3g} of {rate.length} genes")
            for rate in rates
        )
    lines = tuple(
        (f"at {rate.declared:.3g}", f"{round(rate.acting * TRIALS):,} of {TRIALS:,} changed")
        for rate in rates
    )
    return (*lines, ("x: changed", wrong.first_trials))
