"""The decorators that make a kernel an operator. Each one's docstring gives its signature."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from engine.core.encodings.base import Encoding
from engine.core.kernels import NO_HOOK, F, Function, Hook, kernel
from engine.core.native import hook_of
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

# For each role, the first argument that a function names decides its stage.
_STAGES: dict[str, dict[str, Function]] = {
    "selection": {"": whole.select},
    "crossover": {
        "partner_clone": mating.cross_all_clones,
        "clone": mating.cross_clones,
        "": mating.cross_pairs,
    },
    "mutation": {"clone": mutating.mutate_clones, "": mutating.mutate_each},
    "replacement": {"": whole.replace},
    "rescaling": {"": whole.rescale},
    "extinction": {"": extinguishing.extinguish},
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
        return self.staged(self.function, encoding.view, (*arguments.values(),))

    def staged(self, function: Function, view: Function, values: tuple[Any, ...]) -> Hook:
        """The hook in which this operator's stage applies `function`."""
        if self.stage is None:
            return NO_HOOK
        if self.role in ("crossover", "mutation"):
            return hook_of(self.stage, function, view, values)
        return hook_of(self.stage, function, values)  # with no view, it serves every encoding


def stage_for(role: str, function: Function) -> Function:
    """The kernel that applies a function of that role, given the arguments that it names."""
    return next(
        stage
        for argument, stage in _STAGES[role].items()
        if not argument or argument in function.__annotations__
    )


def _register(role: str, function: F, encoding: type[Encoding] = Encoding, **fields: Any) -> F:
    fields.setdefault("stage", stage_for(role, function))
    register(Operator(role, function, with_stage_parameters(role, function), (encoding,), **fields))
    return kernel(function)


def absent(role: str) -> Callable[[F], F]:
    """Declares the choice of having no operator in a role."""

    def decorate(function: F) -> F:
        register(Operator(role, function, {}))
        return function

    return decorate


def selection(function: F) -> F:
    """`(run, population, count, ...)`: calls `run.choose(row)` `count` times."""
    return _register("selection", function)


def crossover(encoding: type[Encoding]) -> Callable[[F], F]:
    """`(first, second, run, [clone, [partner_clone,]] ...)`: turns copies of two parents into
    their children, in place. One that names `clone` mates whole rows of the pool, copy by copy.
    """
    return lambda function: _register("crossover", function, encoding)


def mutation(encoding: type[Encoding]) -> Callable[[F], F]:
    """`(genes, run, [clone,] ...)`: changes the genes in place, and returns whether it did."""
    return lambda function: _register("mutation", function, encoding)


def gene_mutation(encoding: type[Encoding]) -> Callable[[F], F]:
    """`(genes, position, run, probability, ...)`: changes one gene. The stage tosses the coins."""
    return lambda function: _register("mutation", function, encoding, stage=mutating.mutate_genes)


GeneProbability = Annotated[
    float,
    Param(
        "Chance that each gene mutates.", 0, 1, ("1 / length", lambda run: 1 / max(2, run.length))
    ),
]


def replacement(function: F) -> F:
    """`(run, parents, children, ...)`: fills the survivors with `run.keep(source, row, copies)`."""
    return _register("replacement", function)


def niching(function: F) -> F:
    """A replacement that calls `run.measure_distances`, which is compiled only when needed."""
    return _register("replacement", function, needs_distances=True)


def rescaling(function: F) -> F:
    """`(run, population, ...)`: calls `population.set_copies`, leaving each row at least one."""
    return _register("rescaling", function)


def extinction(function: F) -> F:
    """`(run, population, ...)`: returns the size of this generation's event, from 0 to 1."""
    return _register("extinction", function)
