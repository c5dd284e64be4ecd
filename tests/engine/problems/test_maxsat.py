import numpy as np
import pytest

import engine
from engine.problems.sat.clauses import planted
from engine.problems.sat.dimacs import read_dimacs
from engine.problems.sat.solving import most_satisfiable
from tests.engine.problems.evaluating import all_bit_strings, build, damaged, fitness

SMALL = "c a comment\np cnf 3 3\n1 -2 0\n2 3 0\n-1 0\n"


def texts(clauses):
    return [clauses.text(clause) for clause in range(len(clauses))]


def random_file(path, variables, count, seed):
    """Clauses of every width, with repeated and opposed literals among them."""
    rng = np.random.default_rng(seed)
    clauses = [
        (rng.integers(1, variables + 1, width) * rng.choice([-1, 1], width)).tolist()
        for width in rng.integers(1, 5, count)
    ]
    lines = [" ".join(map(str, [*clause, 0])) for clause in clauses]
    path.write_text("\n".join([f"p cnf {variables} {count}", *lines]))
    return {"name": "maxsat", "file": str(path)}, clauses


def satisfied(clauses, values):
    return sum(any(values[abs(n) - 1] == (n > 0) for n in clause) for clause in clauses)


@pytest.mark.parametrize(("variables", "count"), [(1, 1), (70, 130), (1100, 1000)])
def test_fitness_counts_the_satisfied_clauses(tmp_path, variables, count):
    problem, clauses = random_file(tmp_path / "a.cnf", variables, count, 1)
    genotypes = np.random.default_rng(1).integers(2, size=(70, variables))
    expected = [satisfied(clauses, values) for values in genotypes]
    assert fitness(problem, genotypes).tolist() == expected
    assert build(**problem).clauses.satisfied(genotypes[0]).sum() == expected[0]


@pytest.mark.parametrize("count", [4, 8, 12, 40])
def test_the_optimum_of_a_small_formula_is_exact(tmp_path, count):
    problem, clauses = random_file(tmp_path / "a.cnf", 6, count, count)
    best = max(satisfied(clauses, values) for values in all_bit_strings(6))
    assert build(**problem).optimum == best


def test_no_optimum_is_claimed_without_proof(tmp_path):
    (tmp_path / "a.cnf").write_text("p cnf 30 2\n1 0\n-1 0\n")
    problem = build("maxsat", file=str(tmp_path / "a.cnf"))
    assert (problem.optimum, problem.references) == (None, {"All clauses": 2})


@pytest.mark.parametrize("variables", [3, 12, 100])
def test_generated_clauses_can_all_be_satisfied(variables):
    clauses = planted(variables, 5 * variables, 1)
    assert most_satisfiable(clauses) == 5 * variables
    assert all(len(set(row)) == 3 for row in clauses.literals.reshape(-1, 3) >> 1)


@pytest.mark.parametrize(
    "text",
    [
        SMALL,
        SMALL + "%\n0\n\n",
        SMALL + "0\n",
        SMALL.removesuffix(" 0\n"),
        "A title\n P  CNF\t3 3 \n 1\n-2 0 +2 3\nc between\n0 -1 0",
    ],
)
def test_the_same_clauses_as_people_write_them(text):
    assert texts(read_dimacs(text, "a.cnf")) == ["1 -2", "2 3", "-1"]


def test_an_empty_clause_is_never_satisfied():
    clauses = read_dimacs("p cnf 1 2\n0\n1 0\n", "a.cnf")
    assert (len(clauses), most_satisfiable(clauses)) == (2, 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 2 0", "not a DIMACS file"),
        ("1 2 0\n" + SMALL, "line 1: a clause comes before"),
        (SMALL.replace("cnf", "wcnf"), "line 2: clauses with weights"),
        (SMALL.replace("3 3", "3"), "line 2: .* two numbers"),
        (SMALL.replace("3 3", "9999999999 3"), "from 1 to 1,000,000 variables"),
        (SMALL.replace("3 3", "3 4"), "4 clauses are declared, but 3 follow"),
        (SMALL.replace("2 3 0", "2 -4 0"), "line 4: there is no variable 4"),
        (SMALL.replace("2 3 0", "2 x3 0"), "line 4: 'x3' is not a variable's number"),
    ],
)
def test_a_flaw_is_named_with_its_place(text, message):
    with pytest.raises(engine.InputError, match=message):
        read_dimacs(text, "a.cnf")


def test_a_damaged_file_gives_usable_clauses_or_a_clear_error():
    accepted = 0
    for variant in damaged(SMALL, 2000):
        try:
            clauses = read_dimacs(variant, "a.cnf")
        except engine.InputError:
            continue
        accepted += 1
        assert clauses.starts[-1] == len(clauses.literals), variant
        assert ((clauses.literals >= 0) & (clauses.literals < 2 * clauses.variables)).all()
    assert 0 < accepted < 2000
