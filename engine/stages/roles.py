"""One record for each role that an operator can play."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from engine.compiler.kernels import Function
from engine.core.encoding import Encoding
from engine.core.parameters import Param, Parameter, parameters_of
from engine.core.run import Run
from engine.core.trace import Stage
from engine.stages import extinguishing, improving, mating, mutating, newcomers, whole


@dataclass(frozen=True, eq=False)
class Role:
    name: str
    """The name of its table in a setup."""
    summary: str
    hook: str
    """The field of the `Run` that calls it."""
    stage: Stage | None
    """Its stage in a traced generation, if it has one of its own."""
    kernels: Mapping[str, Function]
    """The kernels that apply an operator. It gets the first whose key it has as a parameter."""
    settings: Function | None = None
    """Its parameters apply to every operator of the role. It returns fields of the `Run`."""
    prepare: Callable[[Run, Encoding], None] | None = None
    """Sets up whatever else the role's operators need."""
    is_part_of_mating: bool = False
    """Such a role is in use only with a breeding operator that `mates`."""
    plugin_arguments: tuple[tuple[str, ...], tuple[str, ...]] | None = None
    """A plug-in's positional arguments, and those that it may name. None admits no plug-in."""

    @property
    def title(self) -> str:
        return self.name.replace("_", " ").capitalize()

    def kernel_for(self, function: Function) -> Function:
        named = function.__annotations__
        return next(kernel for name, kernel in self.kernels.items() if not name or name in named)

    def parameters_for(self, function: Function) -> dict[str, Parameter]:
        """The function's own parameters, then those of the role that it does not declare."""
        own = parameters_of(function)
        shared = parameters_of(self.settings) if self.settings else {}
        return own | {name: parameter for name, parameter in shared.items() if name not in own}


def _crossover_settings(
    probability: Annotated[float, Param("Chance that a pair is crossed.", 0, 1)] = 0.75,
    children: Annotated[int, Param("Children kept from each pair.", 1, 2)] = 2,
) -> dict[str, Any]:
    return {"crossover_probability": probability, "children_per_pair": children}


def _mutation_settings(
    probability: Annotated[float, Param("Chance that a child is mutated.", 0, 1)] = 1.0,
) -> dict[str, Any]:
    return {"mutation_probability": probability}


def _extinction_settings(
    kill: Annotated[float, Param("Share of the rows that an extinction kills.", 0.001, 1)] = 1.0,
    archive: Annotated[float, Param("Share of the best rows archived before it.", 0, 1)] = 0.1,
    reseed: Annotated[bool, Param("Whether the archive's best return after it.")] = False,
) -> dict[str, Any]:
    return {"kill_share": kill, "archive_share": archive, "reseeding": reseed}


_OF_GENES = ("lower", "upper", "newcomer", "generation")
_OF_ROWS = ("genes", "generation", "rng")

_ALL = (
    Role(
        "initialisation",
        "Makes the genotypes of the first population, and the newcomers after an extinction.",
        hook="initialise",
        stage=None,
        kernels={"genes": newcomers.fill_genes, "": newcomers.fill_row},
        plugin_arguments=(("rng",), ("genes", "length", "lower", "upper", "generation")),
    ),
    Role(
        "breeding",
        "Makes a generation's children.",
        hook="breed",
        stage=Stage.BREEDING,
        kernels={"": whole.breed},
    ),
    Role(
        "selection",
        "Chooses the parents that will mate.",
        hook="select",
        stage=Stage.SELECTION,
        kernels={"": whole.select},
        is_part_of_mating=True,
        plugin_arguments=(("fitness", "copies", "count", "rng"), _OF_ROWS),
    ),
    Role(
        "crossover",
        "Makes children from pairs of parents.",
        hook="cross",
        stage=Stage.CROSSOVER,
        kernels={
            "partner_clone": mating.cross_all_clones,
            "clone": mating.cross_clones,
            "": mating.cross_pairs,
        },
        settings=_crossover_settings,
        is_part_of_mating=True,
        plugin_arguments=(("first", "second", "rng"), ("clone", "partner_clone", *_OF_GENES)),
    ),
    Role(
        "mutation",
        "Changes children at random.",
        hook="mutate",
        stage=Stage.MUTATION,
        kernels={
            "position": mutating.mutate_genes,
            "clone": mutating.mutate_clones,
            "": mutating.mutate_each,
        },
        settings=_mutation_settings,
        is_part_of_mating=True,
        plugin_arguments=(("genes", "rng"), ("clone", *_OF_GENES)),
    ),
    Role(
        "local_search",
        "Improves each new genotype by small steps, whose evaluations count.",
        hook="improve",
        stage=Stage.LOCAL_SEARCH,
        kernels={"": improving.improve_rows},
        prepare=improving.prepare,
        plugin_arguments=(("genes", "fitness", "rng"), ("neighbour", *_OF_GENES)),
    ),
    Role(
        "replacement",
        "Decides which parents and children survive.",
        hook="replace",
        stage=Stage.REPLACEMENT,
        kernels={"": whole.replace},
        plugin_arguments=(("fitness", "copies", "is_child", "size", "rng"), _OF_ROWS),
    ),
    Role(
        "rescaling",
        "Keeps the copies in a multiset from growing without bound.",
        hook="rescale",
        stage=Stage.RESCALING,
        kernels={"": whole.rescale},
        plugin_arguments=(("fitness", "copies", "rng"), _OF_ROWS),
    ),
    Role(
        "extinction",
        "Decides when a mass extinction strikes.",
        hook="extinguish",
        stage=Stage.EXTINCTION,
        kernels={"": extinguishing.extinguish},
        settings=_extinction_settings,
        plugin_arguments=(("fitness", "copies", "rng"), (*_OF_ROWS, "stagnation", "memory")),
    ),
)

OPERATOR_ROLES = {role.name: role for role in _ALL}
"""The roles by name, in the order of a generation."""
ROLES = ("problem", *OPERATOR_ROLES)
STATISTIC = "statistic"
"""A setup may have any number of these, so they have no table."""
WRITABLE_ROLES = ("problem", *(role.name for role in _ALL if role.plugin_arguments), STATISTIC)
"""Everything that users can write in Python."""
PLUGIN_ROLES = ("selection", "crossover", "mutation", "replacement", "rescaling", "extinction")
"""The operators among them that can be tried alone, on the bench."""
