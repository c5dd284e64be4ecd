"""How long stepping into an event takes, and how much a recording holds.

python -m benchmarks.inner_steps

The time is that of listing an event's steps and drawing one, for the slowest event that was tried.
"""

import time

import engine
from engine.playback import Playback
from muga_gui.app import application
from muga_gui.views.step_view import StepView

CASES = {
    "128 × 64 bits": (128, {"name": "onemax", "length": 64}, {}),
    "10,000 × 1,000 bits, roulette": (
        10_000, {"name": "onemax", "length": 1000}, {"selection.name": "roulette"},
    ),
    "10,000 × 64 bits, universal sampling": (
        10_000, {"name": "onemax", "length": 64},
        {"selection.name": "stochastic-universal", "replacement.name": "best"},
    ),
    "100 × 100,000 bits": (100, {"name": "onemax", "length": 100_000}, {}),
    "1,280 × 640 reals": (1280, {"name": "rastrigin", "dimensions": 640}, {}),
    "128 × 100 reals, SBX": (
        128, {"name": "rastrigin", "dimensions": 100}, {"crossover.name": "simulated-binary"},
    ),
    "128 × 2,000 cities": (128, {"name": "tsp", "cities": 2000}, {}),
    "128 × 640 cities, edge recombination": (
        128, {"name": "tsp", "cities": 640}, {"crossover.name": "edge-recombination"},
    ),
}  # fmt: skip
TRIED = 4
"""The events of each kind and stage."""


def slowest(playback, view):
    """The longest time in milliseconds, and the kind of event that took it."""
    kinds, times = {}, []
    for event in playback.events:
        kinds.setdefault((event.stage, event.kind), []).append(event)
    for (stage, kind), events in kinds.items():
        for event in events[:: -(-len(events) // TRIED)]:
            playback.seek(event.index)
            if not playback.inner_steps.are_ready(event):
                playback.inner_steps.prepare(event)  # The window does this on another thread.
            began = time.thread_time()
            if steps := playback.steps(event):
                step = steps[len(steps) // 2]
                view.show_text(step.text, step.figure)
                view.grab()
            times.append((1000 * (time.thread_time() - began), f"{stage}: {kind}"))
    return max(times)


def main():
    application()
    view = StepView()
    view.resize(1030, 560)
    view.grab()
    print("| Population | Slowest step, ms | Its event | Details held, MB |\n|---|--:|---|--:|")
    for name, (size, problem, changes) in CASES.items():
        setup = engine.load({"seed": 1, "problem": problem}, {"population.size": size, **changes})
        playback = Playback(engine.Simulation(setup).trace())
        held = playback.recording.details.rows.nbytes / 1e6
        taken, event = slowest(playback, view)
        print(f"| {name} | {taken:.0f} | {event} | {held:.1f} |", flush=True)


if __name__ == "__main__":
    main()
