"""The likely causes of errors that come from mistaking what a plug-in is given."""

import re
from collections.abc import Mapping

from engine.plugins.errors import HINT

# Each entry has its roles (none means all), a pattern of the error, and the hint.
_HINTS = (
    ((), "Generator' object has no attribute", "rng has integers, random, normal and choice."),
    ((), r"^None .*\.(shuffle|sort|reverse)\(", "That call works in place, and itself gives None."),
    (
        ("problem",),
        r"missing \d+ required positional",
        "The function gets one argument with all the genes: an array, or for named variables a "
        "dict. Unpack it inside, as in x, y = genes.",
    ),
    (
        (),
        "'dict' object has no attribute",
        'Named variables come as a dict, so write genes["name"].',
    ),
    (
        ("crossover",),
        "broadcast together",
        "The parents are numpy arrays, so + adds them. np.concatenate joins them.",
    ),
    (
        ("selection", "replacement"),
        "not non-negative",
        "A fitness can be negative, and a minimised one arrives negated.",
    ),
)


def hint_for(role: str, own_names: Mapping[str, str], error: str) -> dict[str, str]:
    """Returns a labelled hint for a failure, or nothing. `own_names` is `Code.own_names`."""
    if "Generator" in error and (name := own_names.get("rng", "rng")) != "rng":
        return {
            HINT: f"'{name}' has no default, so it receives rng, the random generator. "
            "If it is a setting, give it a default."
        }
    for roles, pattern, hint in _HINTS:
        if (not roles or role in roles) and re.search(pattern, error):
            return {HINT: hint}
    renamed = [f"'{own}' receives {usual}" for usual, own in own_names.items() if own != usual]
    if renamed and role not in ("problem", "mutation", "crossover"):
        return {HINT: f"The arguments go by place, so {' and '.join(renamed)}."}
    return {}
