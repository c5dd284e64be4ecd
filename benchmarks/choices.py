"""What stated choices cost a run, and how long it takes to choose a draw of a run under way."""

import time
from collections.abc import Callable
from functools import partial

import engine
from engine.debugging.choices import choose
from engine.debugging.questions.asking import questions_on
from engine.playback.tracing import next_generation
from engine.timeline.timeline import Timeline

_GENERATIONS = 5000


def milliseconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return 1000 * (time.process_time() - began)


def run(choices: list[dict[str, object]]) -> float:
    setup = engine.load("mga-royal-road", {"stop": {}, "choices": choices})
    engine.Simulation(setup).step(2)
    attempts = (partial(engine.Simulation(setup).step, _GENERATIONS) for _ in range(5))
    return min(map(milliseconds, attempts))


def choosing(size: int) -> tuple[float, float]:
    """The time to list the questions at the end of mutation, and to answer the last of them."""
    timeline = Timeline(engine.load("mga-royal-road", {"population.size": size}))
    playback = next_generation(timeline)
    end = next(each for each in playback.phases if str(each.stage) == "mutation").events[-1]
    asking = milliseconds(lambda: questions_on(playback, end))
    draw = questions_on(playback, end)[-1].draws[0]
    return asking, milliseconds(lambda: choose(timeline, draw, [1, 2, 3]))


def main() -> None:
    print(f"| {_GENERATIONS:,} generations of mga-royal-road | ms |\n|---|---|")
    print(f"| No choices | {run([]):.0f} |")
    print(f"| One choice | {run([{'generation': 1, 'entrant': [0]}]):.0f} |")
    print("\n| Rows | Listing the questions, ms | Choosing three flips, ms |\n|---|---|---|")
    for size in (8, 128, 10_000):
        print("| {:,} | {:.0f} | {:.0f} |".format(size, *choosing(size)))


if __name__ == "__main__":
    main()
