"""The kinds of era that the portfolio for real genes has, and how it shares its children out."""

import math
from collections.abc import Mapping
from enum import IntEnum
from typing import Annotated

from engine.compiler.kernels import kernel
from engine.compiler.structs import Floats
from engine.core.declarations import State, StateGroup
from engine.core.details import Detail
from engine.core.run import Run


class Era(IntEnum):
    """Each kind ends with CMA-ES. The first two search in another way before that."""

    MATING = 0
    SHADE = 1
    LARGE = 2
    SMALL = 3
    NEARBY = 4


KINDS = len(Era)
NAMES = {
    Era.MATING: "mating",
    Era.SHADE: "SHADE",
    Era.LARGE: "large CMA-ES",
    Era.SMALL: "small CMA-ES",
    Era.NEARBY: "CMA-ES near the best",
}


class Eras(StateGroup):
    """The era in progress, and what each kind of era has cost."""

    kind: Annotated[
        Floats, State("This era's kind, from 0: mating, SHADE, and large, small or nearby CMA-ES.")
    ]
    bred: Annotated[Floats, State("The children that this era has bred.", resets=True)]
    brood: Annotated[Floats, State("The children in each generation of CMA-ES.")]
    begun: Annotated[Floats, State("The eras of each kind so far.", size=KINDS)]
    spent: Annotated[Floats, State("The children that each kind has bred.", size=KINDS)]


@kernel
def kind_of(eras: Eras) -> int:
    """This era's kind, which is a valid index even if the state was edited by hand."""
    return int(eras.kind[0]) if 0 <= eras.kind[0] < KINDS else Era.MATING.value


@kernel
def next_kind(run: Run, eras: Eras, shares: tuple[float, ...]) -> int:
    """The kind that has bred least for its share. If none has a share, it is mating."""
    chosen = least_spent(run, eras.spent, shares)
    run.trace.detail(Detail.ERA, chosen)
    return chosen


@kernel
def least_spent(run: Run, spent: Floats, shares: tuple[float, ...]) -> int:
    """The place of the least `spent` for its share, or 0 if every share is 0."""
    chosen, least = 0, math.inf
    for kind in range(len(spent)):
        if shares[kind] > 0:
            run.trace.detail(Detail.ACCOUNT, kind, spent[kind], shares[kind])
            if spent[kind] / shares[kind] < least:
                chosen, least = kind, spent[kind] / shares[kind]
    return chosen


def activity(state: Mapping[str, Floats]) -> str:
    """What made the last generation's children. Before an era's first, nothing has been chosen."""
    if not state["bred"][0]:
        return "random newcomers"
    name = NAMES.get(state["kind"][0], NAMES[Era.MATING])
    return f"CMA-ES after {name}" if state["age"][0] and "CMA-ES" not in name else name
