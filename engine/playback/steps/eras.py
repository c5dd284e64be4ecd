"""The steps in which the portfolio for real genes chooses an era's method."""

from collections.abc import Iterator, Sequence

from engine.core.details import Detail
from engine.operators.eras import NAMES, Era
from engine.playback.figures import NumberTable, Tally
from engine.playback.steps.pictures import short, table_of
from engine.playback.steps.work import Step, Work, explains
from engine.support.wording import count

_STRENGTHS = {
    Era.MATING: "It uses the setup's selection, crossover and mutation.",
    Era.SHADE: "This differential evolution suits genes that can be improved one by one.",
    Era.LARGE: "Many children average out small dips, and follow the trend beneath them.",
    Era.SMALL: "It quickly climbs one peak, so that many can be tried.",
    Era.NEARBY: "A better peak often lies beside a good one.",
}


@explains(Detail.ERA)
def _era(work: Work, kind: int) -> Iterator[Step]:
    accounts, name = [each[:3] for each in work.take_details(Detail.ACCOUNT)], NAMES[Era(kind)]
    if not accounts:
        text = "No method that can run has a share, so this era mates."
        yield work.step("This era goes to mating", text, lambda: work.event.figure)
        return
    text = (
        "An extinction has ended the last era. The next goes to the method that has bred least "
        f"for its share, which is {name}. {_STRENGTHS[Era(kind)]}"
    )
    table = accounts_table(accounts, [*NAMES.values()], kind, "method", "children")
    yield work.step(f"This era goes to {name}", text, lambda: work.figure(table=table))


def accounts_table(
    accounts: Sequence[Sequence[float]], names: Sequence[str], chosen: int, what: str, unit: str
) -> NumberTable:
    """What each kind has spent for its share, with the chosen kind picked out."""

    def cells(row: int) -> list[str]:
        kind, spent, share = accounts[row]
        return [names[int(kind)], f"{spent:,.0f}", short(share), f"{spent / share:,.0f}"]

    lit = [row for row, account in enumerate(accounts) if account[0] == chosen]
    return table_of((what, unit, "share", f"{unit} ÷ share"), len(accounts), cells, lit)


@explains(Detail.HANDOVER)
def _handover(work: Work, kind: int, bred: int) -> Iterator[Step]:
    if bred:
        yield work.step(
            "CMA-ES takes over",
            f"This era has bred its {count(bred, 'child', 'children')} by {NAMES[Era(kind)]}. "
            "CMA-ES now goes on from the best row, since it climbs a single peak much faster.",
            lambda: work.figure(tallies=[Tally.of(bred, "child", "children")]),
        )
