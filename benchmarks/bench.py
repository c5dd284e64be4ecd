"""Seconds for 100,000 bench trials of each built-in operator, with every chart's figures."""

import time

import engine
from engine import bench
from engine.core.registry import components
from engine.stages.roles import PLUGIN_ROLES

PROBLEMS = (
    {"name": "royal-road"},
    {"name": "rastrigin", "dimensions": 30},
    {"name": "tsp", "cities": 52},
)


def seconds(subject, problem):
    """Processor time, once the kernels are loaded."""
    sample = bench.random_sample(problem.encoding, subject.role, 1, subject.counts_clones)
    bench.measure(subject, problem, sample, 1)
    began = time.process_time()
    bench.measure(subject, problem, sample, 100_000)
    return time.process_time() - began


def main():
    print("| Role | Genome | Operators | Median, s | Slowest, s | |\n|---|---|--:|--:|--:|---|")
    problems = [engine.load({"problem": table}).problem for table in PROBLEMS]
    for role in PLUGIN_ROLES:
        for problem in problems if role in ("crossover", "mutation") else problems[:1]:
            offered = components(role, problem.encoding)
            times = sorted(
                (seconds(bench.Subject.of(component), problem), name)
                for name, component in offered.items()
                if name != "none"
            )
            genome = f"{problem.encoding.name}, {problem.encoding.length}"
            median, (worst, name) = times[len(times) // 2][0], times[-1]
            print(f"| {role} | {genome} | {len(times)} | {median:.2f} | {worst:.2f} | {name} |")


if __name__ == "__main__":
    main()
