"""Solves each shipped question as a student would, from what the sheet quotes and nothing else.

No solver uses the engine. Each asserts that there is one right answer, and types it in its own way.
"""

import ast
import math
import re
import statistics
from fractions import Fraction

SOLVERS = {}


def solves(*names):
    def register(function):
        SOLVERS.update(dict.fromkeys(names, function))
        return function

    return register


def numbers(text):
    return [Fraction(each) for each in re.findall(r"-?[\d.]+", text)]


def integers(text):
    return [int(each) for each in re.findall(r"\d+", text)]


def typed(values, decimals=2):
    """With decimal commas, as much of the world writes."""
    return "; ".join(f"{float(value):.{decimals}f}".replace(".", ",") for value in values)


def spaced(values):
    return ", ".join(map(str, values))


def by_row(table, heading):
    """One column by the rows' labels, whichever way round the table is printed."""
    lines = [table.headings, *table.rows]
    if heading not in table.headings:
        lines = list(zip(*lines, strict=True))
    place = list(lines[0]).index(heading)
    return {line[0]: line[place] for line in lines[1:]}


def values_of(table, heading="fitness"):
    return {row: Fraction(cell) for row, cell in by_row(table, heading).items()}


def highest(scores, amount=1):
    order = sorted(scores, key=scores.get, reverse=True)
    assert amount == len(order) or scores[order[amount - 1]] > scores[order[amount]]
    return order[:amount]


def negated(scores):
    return {row: -score for row, score in scores.items()}


def slot_at(pointer, fitness):
    reached, total = 0, sum(fitness.values())
    for row, own in fitness.items():
        reached += own / total
        assert abs(reached - pointer) > 0.004
        if pointer < reached:
            return row
    raise AssertionError


# Week 1


@solves("binary")
def _(q):
    return f"x = {int(q['genotype'], 2)}"


@solves("real-value")
def _(q):
    low, high = int(q["problem.lower"]), int(q["problem.upper"])
    return typed([low + (high - low) * int(q["genotype"], 2) / 63])


@solves("knapsack")
def _(q):
    columns = [values_of(q["items"], name).values() for name in ("value", "weight")]
    return spaced(
        sum(each * int(bit) for each, bit in zip(column, q["genotype"], strict=True))
        for column in columns
    )


@solves("textbook")
def _(q):
    genotypes = by_row(q["genotypes"], "genotype").values()
    return typed([statistics.mean(int(each, 2) ** 2 for each in genotypes)])


# Weeks 2 and 3


@solves("spin")
def _(q):
    return slot_at(Fraction(q["spin"]), values_of(q["parents"])).lower()


@solves("crossover")
def _(q):
    first, second, cut = q["first"], q["second"], int(q["cuts"])
    children = first[:cut] + second[cut:], second[:cut] + first[cut:]
    assert not {first, second} & set(children)
    return spaced(children)


@solves("mutation")
def _(q):
    hit = integers(q["positions"])
    assert hit
    return " ".join(str(int(bit) ^ (place in hit)) for place, bit in enumerate(q["before"]))


@solves("replacement")
def _(q):
    rows = values_of(q["parents"]) | values_of(q["children"])
    return spaced(highest(rows, int(q["population.size"])))


@solves("expected-count")
def _(q):
    fitness = values_of(q["parents"])
    return typed([int(q["places"]) * fitness[q["row"]] / sum(fitness.values())])


@solves("tournaments")
def _(q):
    fitness, groups = values_of(q["parents"]), q["entrants"].split("; ")
    return spaced(highest({r: fitness[r] for r in group.split(" and ")})[0] for group in groups)


@solves("rank")
def _(q):
    fitness, s = values_of(q["parents"]), Fraction(q["selection.pressure"])
    n, order = len(fitness), sorted(fitness, key=fitness.get)
    assert len(set(fitness.values())) == n
    return typed([(2 - s + (2 * s - 2) * order.index(q["row"]) / (n - 1)) / n], 3)


@solves("pointers")
def _(q):
    fitness, places = values_of(q["parents"]), int(q["places"])
    hits = [slot_at(Fraction(q["pointer"]) + Fraction(k, places), fitness) for k in range(places)]
    return spaced(map(hits.count, fitness))


# Weeks 4 and 5


def _individuals(table):
    return [row for row, n in by_row(table, "copies").items() for _ in range(int(n))]


@solves("index")
def _(q):
    return _individuals(q["parents"])[int(q["index"])]


@solves("range")
def _(q):
    own = [place for place, row in enumerate(_individuals(q["parents"])) if row == q["row"]]
    return f"{own[0]}–{own[-1]}"


@solves("inserts", "removes")
def _(q):
    copies = {genotype: int(n) for _, genotype, n in q["parents"].rows}
    for order in q["operations"].split(", then "):
        verb, *_, what = order.split()
        if verb == "insert":
            copies[what] = copies.get(what, 0) + 1
        else:
            copies[[each for each, n in copies.items() for _ in range(n)][int(what)]] -= 1
    return "{" + spaced(f"<{n}, {each}>" for each, n in sorted(copies.items()) if n) + "}"


@solves("fixed-factor", "adaptive-factor")
def _(q):
    copies = list(values_of(q["rows"], "copies").values())
    if "factor" in q:
        factor = Fraction(q["factor"])
    else:
        factor = statistics.mean(copies) / Fraction(q["rescaling.mean_copies"])
    assert factor > 1
    return spaced(math.ceil(each / factor) for each in copies)


@solves("nearest")
def _(q):
    genotypes = by_row(q["genotypes"], "genotype")
    alike = {row: sum(map(str.__eq__, own, q["child"])) for row, own in genotypes.items()}
    return highest(alike)[0]


# Weeks 6 and 7


def _shape(schema):
    fixed = [place for place, gene in enumerate(schema) if gene != "*"]
    return len(fixed), fixed[-1] - fixed[0]


def _matching(schema, table):
    pattern = schema.replace("*", ".")
    return [row for row, own in by_row(table, "genotype").items() if re.fullmatch(pattern, own)]


@solves("order-and-length")
def _(q):
    return "o = {}, d = {}".format(*_shape(q["schema"]))


@solves("matches")
def _(q):
    return " and ".join(_matching(q["schema"], q["genotypes"]))


@solves("survival")
def _(q):
    order, length = _shape(q["schema"])
    crossing, flipping = float(q["crossover.probability"]), float(q["mutation.probability"])
    return typed([(1 - crossing * length / 7) * (1 - flipping) ** order], 3)


@solves("growth")
def _(q):
    fitness = values_of(q["parents"])
    own = sum(fitness[row] for row in _matching(q["schema"], q["parents"]))
    return str(int(q["population.size"]) * own / sum(fitness.values()))  # as a fraction


@solves("trap")
def _(q):
    return spaced(4 if each == "1111" else 3 - each.count("1") for each in q["blocks"].split())


@solves("stagnation")
def _(q):
    best, wait = list(values_of(q["history"], "best").values()), int(q["extinction.generations"])
    return str(next(n for n in range(wait, len(best) + 1) if len(set(best[n - wait : n])) == 1))


@solves("archive")
def _(q):
    fitness = values_of(q["rows"])
    saved = highest(fitness, math.ceil(Fraction(q["extinction.archive"]) * len(fitness)))
    return spaced(set(q["victims"].split(", ")) - set(saved))


# Week 8


@solves("tour-length")
def _(q):
    tour, rows = integers(q["genotype"]), q["distances"].rows
    return str(sum(int(rows[tour[n - 1]][1 + town]) for n, town in enumerate(tour)))


def _parents_and_segment(q):
    return integers(q["first"]), integers(q["second"]), range(int(q["start"]), int(q["last"]) + 1)


@solves("pmx")
def _(q):
    first, second, segment = _parents_and_segment(q)
    mapping, child = {second[place]: first[place] for place in segment}, []
    for place, gene in enumerate(first):
        while place not in segment and gene in mapping:
            gene = mapping[gene]
        child.append(second[place] if place in segment else gene)
    assert child not in (first, second)
    return str(child)


@solves("order-crossover")
def _(q):
    first, second, segment = _parents_and_segment(q)
    kept, child = [first[place] for place in segment], list(first)
    rest = [gene for gene in second[segment.stop :] + second[: segment.stop] if gene not in kept]
    for place, gene in enumerate(rest, segment.stop):
        child[place % len(child)] = gene
    assert child not in (first, second)
    return "-".join(map(str, child))


@solves("inversion")
def _(q):
    genes, part = q["before"].split(), slice(int(q["start"]), int(q["last"]) + 1)
    genes[part] = genes[part][::-1]
    return "".join(genes)


# Weeks 9 and 10


@solves("arithmetic-crossover")
def _(q):
    genes = zip(*(numbers(q[name]) for name in ("first", "second", "weights")), strict=True)
    return typed(w * a + (1 - w) * b for a, b, w in genes)


@solves("gaussian-mutation")
def _(q):
    sigma = Fraction(q["mutation.sigma"]) * (int(q["problem.upper"]) - int(q["problem.lower"]))
    genes = zip(numbers(q["before"]), numbers(q["normals"]), strict=True)
    return typed(gene + sigma * normal for gene, normal in genes)


@solves("comma-strategy")
def _(q):
    return spaced(highest(negated(values_of(q["children"])), 3))


@solves("plus-strategy")
def _(q):
    return spaced(highest(negated(values_of(q["parents"]) | values_of(q["children"])), 3))


@solves("trial")
def _(q):
    rows = {row: numbers(text) for row, text in by_row(q["genotypes"], "genotype").items()}
    trial, base, head, tail = (rows[q[name]] for name in ("target", "base", "head", "tail"))
    for gene in integers(q["positions"]):
        trial[gene] = base[gene] + Fraction(q["factor"]) * (head[gene] - tail[gene])
    return typed(trial)


@solves("one-to-one")
def _(q):
    pairs = zip(values_of(q["parents"]).items(), values_of(q["children"]).items(), strict=True)
    return spaced(highest(negated(dict(pair)))[0] for pair in pairs)


def _flights(q):
    inertia, own, social = (
        Fraction(q[f"breeding.{n}"]) for n in ("inertia", "cognitive", "social")
    )
    for _, x, v, best, leader, r1, r2 in (map(Fraction, row) for row in q["particle"].rows):
        yield x, inertia * v + own * r1 * (best - x) + social * r2 * (leader - x)


@solves("velocity")
def _(q):
    return typed(velocity for _, velocity in _flights(q))


@solves("flight")
def _(q):
    return typed(map(sum, _flights(q)))


# Week 11


@solves("penalty")
def _(q):
    x, y = numbers(q["genotype"])
    violation = max(0, x + y - 9) + max(0, y - 6)
    assert violation > 0
    return typed([x + 2 * y - int(q["problem.constraint_penalty"]) * violation]).replace("-", "−")


@solves("feasibility-first")
def _(q):
    fitness, violation = values_of(q["parents"]), values_of(q["parents"], "violation")
    keys = {row: (violation[row], 0 if violation[row] else -fitness[row]) for row in fitness}
    assert len(set(keys.values())) == len(keys)
    return " > ".join(sorted(keys, key=keys.get))


@solves("sharing")
def _(q):
    places, radius = values_of(q["parents"], "genotype"), Fraction(q["selection.radius"])
    crowd = sum(max(0, 1 - abs(each - places[q["row"]]) / radius) for each in places.values())
    assert crowd > 1
    return typed([values_of(q["parents"])[q["row"]] / crowd])


@solves("clearing")
def _(q):
    places, radius = values_of(q["parents"], "genotype"), Fraction(q["selection.radius"])
    left, winners = values_of(q["parents"]), []
    while left:
        winners += highest(left)
        left = {r: f for r, f in left.items() if abs(places[r] - places[winners[-1]]) >= radius}
    return spaced(winners)


# Week 12


def _points(table):
    first, second = values_of(table, "f1"), values_of(table, "f2")
    return {row: (first[row], second[row]) for row in first}


def _fronts(points):
    def is_dominated(p):
        return any(o != p and o[0] <= p[0] and o[1] <= p[1] for o in points.values())

    while points:
        yield {row: point for row, point in points.items() if not is_dominated(point)}
        points = {row: point for row, point in points.items() if is_dominated(point)}


def _crowding(front):
    order = sorted(front, key=front.get)
    distances, ends = dict.fromkeys(front, math.inf), (front[order[0]], front[order[-1]])
    for before, row, after in zip(order, order[1:], order[2:], strict=False):
        gaps = zip(front[before], front[after], *ends, strict=True)
        distances[row] = sum((a - b) / (first - last) for a, b, first, last in gaps)
    return distances


@solves("first-front")
def _(q):
    return spaced(next(_fronts(_points(q["points"]))))


@solves("second-front")
def _(q):
    return spaced(list(_fronts(_points(q["points"])))[1])


@solves("crowding-distance")
def _(q):
    return typed([_crowding(_points(q["front"]))[q["row"]]])


@solves("nsga-survivors")
def _(q):
    fronts = enumerate(_fronts(_points(q["points"])))
    keys = {row: (-rank, d) for rank, front in fronts for row, d in _crowding(front).items()}
    return spaced(highest(keys, int(q["population.size"])))


@solves("migration")
def _(q):
    island = values_of(q["residents"])
    for migrant, fitness in values_of(q["migrants"]).items():
        island[migrant] = fitness
        del island[highest(negated(island))[0]]
    return spaced(island)


# Week 13


def _children(node):
    return [node.left, node.right] if isinstance(node, ast.BinOp) else getattr(node, "args", [])


def _prefix(node):
    return [node, *(each for child in _children(node) for each in _prefix(child))]


def _depth(node):
    return max((1 + _depth(child) for child in _children(node)), default=0)


def _tree(text):
    return ast.parse(text, mode="eval").body


@solves("shape")
def _(q):
    nodes = _prefix(_tree(q["genotype"]))
    return spaced([len(nodes), sum(not _children(node) for node in nodes), _depth(nodes[0])])


@solves("error")
def _(q):
    assert list(q["data"].headings) == ["x", "y", "wanted"]
    rows = [map(int, row) for row in q["data"].rows]
    errors = [eval(q["genotype"], {"x": x, "y": y}) - wanted for x, y, wanted in rows]
    return typed([statistics.mean(error**2 for error in errors)])


@solves("subtree-crossover")
def _(q):
    child = _tree(q["first"])
    cut = _prefix(child)[int(q["first_node"])]
    graft = _prefix(_tree(q["second"]))[int(q["second_node"])]
    [parent] = [node for node in _prefix(child) if cut in _children(node)]
    setattr(parent, "left" if parent.left is cut else "right", graft)
    return ast.unparse(child).upper().replace("*", "×")


# Week 14


def _outcomes(q):
    found = list(by_row(q["results"], "optimum found").values())
    return sum(values_of(q["results"], "evaluations").values()), found.count("yes"), len(found)


@solves("median")
def _(q):
    return typed([statistics.median(values_of(q["results"], "evaluations").values())], 1)


@solves("success-rate")
def _(q):
    _, successes, runs = _outcomes(q)
    return f"{successes / runs:.0%}"


@solves("cost-of-success")
def _(q):
    evaluations, successes, _ = _outcomes(q)
    return typed([evaluations / successes], 1)


@solves("rank-sum")
def _(q):
    own, other = (list(values_of(q["results"], name).values()) for name in "AB")
    assert len({*own, *other}) == 10
    return str(sum(sorted(own + other).index(each) + 1 for each in own))
