"""Bits that choose items under several limits, which takes a longer search than under one."""

from collections.abc import Mapping
from typing import ClassVar

from engine.core.encoding import Tables
from engine.encodings.bits import MATING_ALONE, Bits


class ItemBits(Bits):
    operators: ClassVar[Mapping[str, Tables]] = {
        **Bits.operators,
        "recommended": {
            **MATING_ALONE,
            "stop": {"evaluations": 500_000, "optimum": True},
        },
    }
