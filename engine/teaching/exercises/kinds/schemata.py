"""A schema, the rows that match it, and what the schema theorem says of it."""

import math
from collections.abc import Iterator
from typing import Annotated

from engine.core.parameters import Param
from engine.debugging.schema_theorem import Prediction, pool_shares, predict
from engine.encodings.bits import Bits
from engine.playback.steps.work import Step
from engine.simulation.schema import ANY, Schema
from engine.support.wording import listing
from engine.teaching.exercises.answers import real, shown, whole
from engine.teaching.exercises.case import Case, Value, kind, need
from engine.teaching.exercises.sample import Sample, across, labels, table


def _theorem_step(sample: Sample, theorem: Prediction) -> Step:
    factors = {
        "selection": theorem.selection,
        "crossover": theorem.crossover,
        "mutation": theorem.mutation,
    }
    stages = {"expected": [*factors][:1], "survival": [*factors][1:]}.get(sample.asked, [*factors])
    terms = [theorem.count] * ("selection" in stages) + [factors[each].value for each in stages]
    product = f"{' × '.join(map(shown, terms))} = {shown(math.prod(terms))}"
    text = {
        "expected": f"Selection multiplies the individuals that match by a factor: {product}.",
        "survival": f"The schema must survive both crossover and mutation: {product}.",
    }.get(sample.asked, f"Each stage multiplies the individuals that match: {product}.")
    sums = table(
        stage=stages,
        working=[factors[each].working for each in stages],
        factor=[float(factors[each].value) for each in stages],
    )
    return sample.step("The schema theorem", text, table=sums)


@kind
def schema(
    sample: Sample, most_fixed: Annotated[int, Param("The highest order.", 2, 16)] = 3
) -> Case:
    """A schema that some rows match, made from a few bits of one of them."""
    need(isinstance(sample.encoding, Bits), "this kind needs genotypes of bits")
    rows, population = sample.parents, sample.state.population
    bits = sample.encoding.text(sample.pick(rows).genes)
    fixed = sorted({sample.pick(range(len(bits))) for _ in range(most_fixed)})
    need(len(fixed) > 1, "the schema fixes one bit")
    text = "".join(bit if place in fixed else ANY for place, bit in enumerate(bits))
    pattern = Schema.parse(text, sample.encoding)
    matching = [
        row for row, fits in zip(rows, pattern.matches(population.genes), strict=True) if fits
    ]
    is_about_rows = sample.asked in ("matching", "expected", "bound")
    need(len(matching) > 1 or not is_about_rows, "only one row matches")
    values: dict[str, Value] = {
        "parents": sample.table(rows),
        "genotypes": sample.table(rows, without="fitness violation"),
        "schema": text,
        "order": whole(pattern.order),
        "defining_length": whole(pattern.defining_length),
        "shape": whole(pattern.order, pattern.defining_length),
        "matching": labels(matching, rows),
    }
    shares = pool_shares(sample.setup, population)
    theorem = None if shares is None else predict(sample.setup, pattern, population, shares)
    if theorem:
        values |= {
            "expected": real(theorem.count * theorem.selection.value),
            "survival": real(theorem.crossover.value * theorem.mutation.value, decimals=3),
            "bound": real(theorem.bound),
        }

    def working() -> Iterator[Step]:
        asked = sample.asked
        if asked not in ("matching", "expected"):
            words = (
                f"{text} fixes positions {listing(fixed)}. So its order is {pattern.order}, and "
                f"its defining length is {fixed[-1]} − {fixed[0]} = {pattern.defining_length}."
            )
            genes = across(table(position=range(len(text)), schema=text))
            yield sample.step("The fixed bits", words, table=genes)
        if asked in ("matching", "expected", "bound"):
            names = listing(row.label for row in matching)
            words = f"The rows that have all the fixed bits of {text} are {names}."
            yield sample.step("The rows that match", words, *matching)
        if theorem and asked in ("expected", "survival", "bound"):
            yield _theorem_step(sample, theorem)

    return Case(values, working)
