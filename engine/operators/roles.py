"""The decorators that make a kernel an operator. Each one's docstring gives its signature."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from engine.core.encodings.base import Encoding
from engine.core.kernels import F, Function, Hook, kernel
from engine.core.parameters import Param, Parameter, parameters_of
from engine.core.registry import Component, register
from engine.core.run import Run
from engine.operators.stages import extinguishing, mating, mutating, whole

HOOK_OF_ROLE = {
    "selection": "select",
    "crossover": "cross",
    "mutation": "mutate",
    "replacement": "replace",
    "rescaling": "rescale",
    "extinction": "extinguish",
}


def _crossover_stage(
    probability: Annotated[float, Param("Chance that a pair is crossed.", 0, 1)] = 0.75,
    children: Annotated[int, Param("Children kept from each pair.", 1, 2)] = 2,
) -> dict[str, Any]:
    return {"crossover_probability": probability, "children_per_pair": children}


def _mutation_stage(
    probability: Annotated[float, Param("Chance that a child is mutated.", 0, 1)] = 1.0,
) -> dict[str, Any]:
    return {"mutation_probability": probability}


def _extinction_stage(
    kill: Annotated[float, Param("Share of the rows that an extinction kills.", 0.001, 1)] = 1.0,
    archive: Annotated[float, Param("Share of the best rows archived before it.", 0, 1)] = 0.1,
    reseed: Annotated[bool, Param("Whether the archive's best return after it.")] = False,
) -> dict[str, Any]:
    return {"kill_share": kill, "archive_share": archive, "reseeding": reseed}


# Parameters that the stage applies, whichever operator it runs, and the fields that they set.
_STAGE_SETTINGS: dict[str, Function] = {
    "crossover": _crossover_stage,
    "mutation": _mutation_stage,
    "extinction": _extinction_stage,
}


def with_stage_parameters(role: str, function: Function) -> dict[str, Parameter]:
    """The function's own parameters, then those of its stage that it does not declare itself."""
    own = parameters_of(function)
    shared = parameters_of(_STAGE_SETTINGS[role]) if role in _STAGE_SETTINGS else {}
    return own | {name: parameter for name, parameter in shared.items() if name not in own}


@dataclass(frozen=True, eq=False)
class Operator(Component):
    stage: Function | None = None
    """The kernel that applies the function. An operator without one does nothing."""
    needs_distances: bool = False

    def install(self, run: Run, encoding: Encoding, values: Mapping[str, Any]) -> None:
        own = {
            name: self.parameters[name].for_kernel(values[name], run)
            for name in parameters_of(self.function)
        }
        if self.role in _STAGE_SETTINGS:
            shared = {name: value for name, value in values.items() if name not in own}
            if "probability" in own:
                shared["probability"] = 1.0  # it tosses its own coins
            for field, value in _STAGE_SETTINGS[self.role](**shared).items():
                setattr(run, field, value)
        if self.needs_distances:
            encoding.install_distance(run)
        setattr(run, HOOK_OF_ROLE[self.role], self.hook(run, encoding, own))

    def hook(self, run: Run, encoding: Encoding, arguments: Mapping[str, Any]) -> Hook:
        if self.stage is None:
            return Hook()
        # An operator for every encoding is compiled once, not once for each.
        view = self.stage if self.encodings == (Encoding,) else encoding.view
        return Hook.of(self.stage, self.function, view, *arguments.values())


def _register(role: str, function: F, stage: Function, *encodings: type[Encoding]) -> F:
    parameters = with_stage_parameters(role, function)
    register(Operator(role, function, parameters, encodings or (Encoding,), stage))
    return kernel(function)


def absent(role: str) -> Callable[[F], F]:
    """Declares the choice of having no operator in a role."""

    def decorate(function: F) -> F:
        register(Operator(role, function, {}))
        return function

    return decorate


def selection(function: F) -> F:
    """`(run, population, count, ...)`: calls `run.choose(row)` `count` times."""
    return _register("selection", function, whole.select)


def crossover(encoding: type[Encoding]) -> Callable[[F], F]:
    """`(first, second, run, [clone, [partner_clone,]] ...)`: turns copies of two parents into
    their children, in place. One that names `clone` mates whole rows of the pool, copy by copy.
    """

    def decorate(function: F) -> F:
        stage = mating.cross_pairs
        if "partner_clone" in function.__annotations__:
            stage = mating.cross_all_clones
        elif "clone" in function.__annotations__:
            stage = mating.cross_clones
        return _register("crossover", function, stage, encoding)

    return decorate


def mutation(encoding: type[Encoding]) -> Callable[[F], F]:
    """`(genes, run, [clone,] ...)`: changes the genes in place, and returns whether it did."""

    def decorate(function: F) -> F:
        counts_clones = "clone" in function.__annotations__
        stage = mutating.mutate_clones if counts_clones else mutating.mutate_each
        return _register("mutation", function, stage, encoding)

    return decorate


def gene_mutation(encoding: type[Encoding]) -> Callable[[F], F]:
    """`(genes, position, run, probability, ...)`: changes one gene. The stage tosses the coins."""
    return lambda function: _register("mutation", function, mutating.mutate_genes, encoding)


GeneProbability = Annotated[
    float,
    Param(
        "Chance that each gene mutates.", 0, 1, ("1 / length", lambda run: 1 / max(2, run.length))
    ),
]


def replacement(function: F) -> F:
    """`(run, parents, children, ...)`: fills the survivors with `run.keep(source, row, copies)`."""
    return _register("replacement", function, whole.replace)


def niching(function: F) -> F:
    """A replacement that calls `run.measure_distances`, which is compiled only when needed."""
    parameters = parameters_of(function)
    register(Operator("replacement", function, parameters, (Encoding,), whole.replace, True))
    return kernel(function)


def rescaling(function: F) -> F:
    """`(run, population, ...)`: calls `population.set_copies`, leaving each row at least one."""
    return _register("rescaling", function, whole.rescale)


def extinction(function: F) -> F:
    """`(run, population, ...)`: returns the size of this generation's event, from 0 to 1."""
    return _register("extinction", function, extinguishing.extinguish)
