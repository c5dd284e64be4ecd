import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import engine

TABLE_1 = ["11111110"] * 3 + ["11110000"] * 2 + ["00001110"] * 2 + ["00000010"]


def rows(population):
    return [(row.copies, row.genotype, list(row.indexes)) for row in population]


def test_table_1_has_a_row_for_each_individual():
    population = engine.Multipopulation.of(TABLE_1, merging=False)
    assert rows(population) == [(1, genotype, [index]) for index, genotype in enumerate(TABLE_1)]


def test_tables_2_and_3_group_and_index():
    population = engine.Multipopulation.of(TABLE_1)
    assert rows(population) == [
        (3, "11111110", [0, 1, 2]),
        (2, "11110000", [3, 4]),
        (2, "00001110", [5, 6]),
        (1, "00000010", [7]),
    ]
    assert [population.search(index).genotype for index in range(8)] == TABLE_1


def test_tables_4_and_5_insert_and_remove():
    population = engine.Multipopulation.of(TABLE_1)
    population.insert("11111110")
    population.insert("00000000")
    assert rows(population) == [
        (4, "11111110", [0, 1, 2, 3]),
        (2, "11110000", [4, 5]),
        (2, "00001110", [6, 7]),
        (1, "00000010", [8]),
        (1, "00000000", [9]),
    ]
    population.remove(8)
    population.remove(7)
    assert rows(population) == [
        (4, "11111110", [0, 1, 2, 3]),
        (2, "11110000", [4, 5]),
        (1, "00001110", [6]),
        (1, "00000000", [7]),
    ]


def test_table_2_has_the_papers_diversity():
    setup = engine.load(
        {"problem": {"name": "onemax", "length": 8}, "population": {"size": 4, "first": TABLE_1}}
    )
    snapshot = engine.Simulation(setup).snapshot()
    assert snapshot.fitness.tolist() == [7, 4, 3, 1]
    assert snapshot.statistics["genetic_diversity"] == 0.796875
    assert snapshot.statistics["different_alleles"] == 0.875
    assert snapshot.statistics["evaluations"] == 4


@settings(deadline=None, derandomize=True)
@given(
    length=st.sampled_from([1, 4, 64, 65, 200]),
    merging=st.booleans(),
    steps=st.lists(st.tuples(st.integers(0, 2), st.integers(0, 24)), max_size=120),
)
def test_it_behaves_as_a_plain_list(length, merging, steps):
    population, plain = engine.Multipopulation(engine.Bits(length), merging), []
    for removing, number in steps:
        if removing == 0 and plain:
            population.remove(number % len(plain))
            del plain[number % len(plain)]
        else:
            genotype = f"{number % 2**length:0{length}b}"
            population.insert(genotype)
            plain.insert(
                plain.index(genotype) if merging and genotype in plain else len(plain), genotype
            )
        assert [row.genotype for row in population for _ in row.indexes] == plain
    assert [population.search(index).genotype for index in range(len(plain))] == plain
    assert population.support == (len(set(plain)) if merging else len(plain))


@pytest.mark.parametrize(("genotype", "cause"), [("11", "2 genes, not 3"), ("121", "0 or 1")])
def test_a_bad_genotype_is_refused(genotype, cause):
    population = engine.Multipopulation.of(["110"])
    with pytest.raises(engine.InputError, match=cause):
        population.insert(genotype)
    assert rows(population) == [(1, "110", [0])]


@pytest.mark.parametrize("index", [-1, 2])
def test_a_bad_index_is_refused(index):
    with pytest.raises(IndexError, match="0 to 1"):
        engine.Multipopulation.of(["110", "110"]).remove(index)


def test_a_string_is_not_taken_for_a_list_nor_a_fraction_for_an_index():
    with pytest.raises(engine.InputError, match="a list of genotypes"):
        engine.Multipopulation.of("110")
    with pytest.raises(TypeError):
        engine.Multipopulation.of(["110", "011"]).remove(1.5)
