"""A timetable: give 24 exams a morning or an afternoon of one week, so that nobody has a clash.

Each gene is the session of one exam: 0 is Monday morning, 1 is Monday afternoon, and so on.
"""

import numpy as np

import engine

rng = np.random.default_rng(0)
STUDENTS = np.array([rng.choice(24, 3, replace=False) for _ in range(40)])  # three exams each
FIRST, SECOND = STUDENTS, np.roll(STUDENTS, 1, axis=1)  # each student's pairs of exams


def draw(genes, canvas):
    canvas.axes("Day", "Exams, with the afternoon's on top")
    for exam, session in enumerate(genes):
        together = np.flatnonzero(genes == session).tolist()
        height = 0.95 / len(together)
        bottom = session % 2 + together.index(exam) * height
        canvas.rectangle(session // 2 + 0.55, bottom, 0.9, 0.9 * height, session % 2, text=exam)


@engine.problem(engine.Integers(24, 0, 9), "min", draw=draw)
def timetable(genes):
    """Ten points for each clash, and one whenever a student has two exams on a day."""
    first, second = genes[FIRST], genes[SECOND]
    return 9 * np.sum(first == second) + np.sum(first // 2 == second // 2)


if __name__ == "__main__":
    result = engine.minimize(timetable, evaluations=20_000, seed=1)
    print(result.best, result.best_fitness)
