"""Races complete and stochastic methods on Game of Life problems, nonograms and sudoku.

Every answer is checked by its puzzle's verifier, and only a complete search reports "unsolvable".
Keyword arguments match the flags of the `portfolio` command, with underscores for hyphens.

>>> [result] = solve(Sudoku("1.....2..3.....4"), unique=True)
>>> result.status, result.answer[0].tolist()
('solved', [1, 2, 4, 3])
"""

from ._calling import Interrupted
from ._checking import Bench, BenchRow, Verification, bench, verify
from ._files import Book, Picture, book, draw, read, write
from ._native import Instance, Life, Nonogram, Sudoku, __version__
from ._result import Result
from ._setting import Rating, Step, explain, generate, rate
from ._solving import merge, methods, prove, reverse_life, search, solve

__all__ = [
    "Bench",
    "BenchRow",
    "Book",
    "Instance",
    "Interrupted",
    "Life",
    "Nonogram",
    "Picture",
    "Rating",
    "Result",
    "Step",
    "Sudoku",
    "Verification",
    "__version__",
    "bench",
    "book",
    "draw",
    "explain",
    "generate",
    "merge",
    "methods",
    "prove",
    "rate",
    "read",
    "reverse_life",
    "search",
    "solve",
    "verify",
    "write",
]

# Pickles name a class by its module, so they must see the public one.
for _class in (Bench, BenchRow, Book, Interrupted, Picture, Rating, Result, Step, Verification):
    _class.__module__ = __name__
