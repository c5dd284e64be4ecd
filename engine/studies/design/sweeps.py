"""The keys that a study could sweep, for a form to offer."""

from typing import Any

from engine.core.parameters import Parameter
from engine.studies.design.study import Study, tables_in_use


def sweepable_keys(study: Study) -> dict[str, list[Any]]:
    """Returns the keys that every setup has and some setup uses, each with values to start from."""
    first = study.cells[0].setup
    used = {table for cell in study.cells for table in tables_in_use(cell.setup)}
    return {
        f"{table}.{name}": _first_values(parameter, first[table][name])
        for table in first.tables
        if table in used and table not in ("record", "stop")
        for name, parameter in first.parameters(table).items()
        if (parameter.choices or parameter.type in (int, float, bool))
        and (parameter.applies is None or parameter.applies(first[table]))
        and all(name in cell.setup[table] for cell in study.cells)
    }


def _first_values(parameter: Parameter, value: Any) -> list[Any]:
    if parameter.choices or parameter.type is bool:
        return list(parameter.choices) or [False, True]
    low = 0 if parameter.low is None else parameter.low
    high = float("inf") if parameter.high is None else parameter.high
    usual = value if isinstance(value, int | float) and value else max(low, min(1, high / 50))
    around = (max(low, min(high, usual * factor)) for factor in (0.5, 1, 2))
    return list(dict.fromkeys(parameter.type(round(each, 10)) for each in around))
