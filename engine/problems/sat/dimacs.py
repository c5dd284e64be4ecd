"""Reads DIMACS CNF files."""

import re

import numpy as np

from engine.problems.sat.clauses import MAX_CLAUSES, Clauses
from engine.support.errors import InputError
from engine.support.limits import MAX_LENGTH

_FLAGS = re.MULTILINE | re.IGNORECASE
_HEADER = re.compile(r"^[^\S\n]*p[^\S\n]+(w?cnf)\b(.*)", _FLAGS)
_COMMENT = re.compile(r"^[^\S\n]*[c#].*", _FLAGS)
_END = re.compile(r"^[^\S\n]*%", _FLAGS)  # SATLIB puts a stray 0 after it.
_NOT_A_LITERAL = re.compile(r"(?<!\S)(?![-+]?[0-9]{1,18}(?!\S))\S+")


def is_dimacs(text: str) -> bool:
    return _HEADER.search(text) is not None


def read_dimacs(text: str, source: str) -> Clauses:
    def error(position: int, cause: str) -> InputError:
        line = text.count("\n", 0, position) + 1
        return InputError(f"{source}, line {line}: {cause}.", "problem.file")

    text = _COMMENT.sub("", text)
    header = _HEADER.search(text)
    if header is None:
        cause = 'not a DIMACS file, which has a line such as "p cnf 20 91" before its clauses.'
        raise InputError(f"{source}: {cause}", "problem.file")
    if header[1].lower() == "wcnf":
        raise error(header.start(), 'clauses with weights are not supported. Accepted: "p cnf"')
    if early := re.search(r"^[-+0-9 \t]+ 0[ \t]*$", text[: header.start()], _FLAGS):
        raise error(early.start(), 'a clause comes before the "p cnf" line')
    counts = re.fullmatch(r"\s+([0-9]{1,18})\s+([0-9]{1,18})\s*", header[2])
    variables, declared = map(int, counts.groups()) if counts else (0, 0)
    if not (1 <= variables <= MAX_LENGTH and 1 <= declared <= MAX_CLAUSES):
        cause = f"from 1 to {MAX_LENGTH:,} variables and from 1 to {MAX_CLAUSES:,} clauses"
        raise error(header.start(), f'"p cnf" must be followed by two numbers: {cause}')

    end = _END.search(text, header.end())
    body = text[header.end() : end.start() if end else None]
    if wrong := _NOT_A_LITERAL.search(body):
        cause = f"{wrong[0][:40]!r} is not a variable's number, such as 7 or -7"
        raise error(header.end() + wrong.start(), cause)
    numbers = np.array(body.split(), np.int64)
    for number in numbers[np.abs(numbers) > variables][:1]:
        found = re.search(rf"(?<![0-9])0*{abs(number)}(?!\S)", body)
        cause = f"there is no variable {abs(number)}, since the header declares {variables:,}"
        raise error(header.end() + (found.start() if found else 0), cause)

    if len(numbers) and numbers[-1] != 0:  # The last clause needs no closing zero.
        numbers = np.append(numbers, 0)
    zeros = np.flatnonzero(numbers == 0)
    starts = np.append(0, zeros - np.arange(len(zeros)))
    if len(zeros) == declared + 1 and starts[-1] == starts[-2]:  # Drop SATLIB's stray 0.
        starts = starts[:-1]
    if len(starts) - 1 != declared:
        cause = f"{declared:,} clauses are declared, but {len(zeros):,} follow. Each ends with 0"
        raise error(header.start(), cause)
    signed = numbers[numbers != 0]
    return Clauses(variables, 2 * (np.abs(signed) - 1) + (signed > 0), starts)
