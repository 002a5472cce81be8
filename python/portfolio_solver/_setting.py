"""The functions that make, rate and explain puzzles."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, overload

from . import _native
from ._calling import Instances, as_list, call, joined, with_keywords
from ._flags import Grade, LifeRecipe, Limits, NonogramRecipe, SudokuRecipe
from ._native import Instance, Life, Nonogram, Sudoku

if TYPE_CHECKING:
    from typing_extensions import Unpack

# The text that joins the parts of each keyword that may be a tuple.
SEPARATORS = {"size": "x", "rating": "..", "clues": "..", "background": ","}
RATING_COLUMNS = ("clues", "explainer", "pearl", "diamond", "grade")


@dataclass(frozen=True)
class Rating:
    """A sudoku's difficulty. All fields are None if it does not have exactly one solution.

    Attributes:
        clues: The number of givens.
        explainer: Sudoku Explainer's rating of the hardest step. It is None for a variant, and for
            a diabolical puzzle that is not a 9x9.
        pearl: The rating of the hardest step up to the first placed digit.
        diamond: The rating of the first step.
        grade: "easy", "medium", "hard", "diabolical" or "extreme".
        measures: The value of each further column that was asked for.
    """

    clues: int | None = None
    explainer: float | None = None
    pearl: float | None = None
    diamond: float | None = None
    grade: Grade | None = None
    measures: dict[str, Any] = field(default_factory=dict, hash=False)


@dataclass(frozen=True)
class Step:
    """One step in solving a sudoku. Rows and columns count from 1.

    Attributes:
        technique: The technique's name, such as "hidden single".
        rating: The step's difficulty on Sudoku Explainer's scale.
        units: The rows, columns and boxes that it works in, such as "box 7".
        cells: The (row, column) of each cell that it is based on.
        placed: The (row, column, digit) that it places, if any.
        removed: The (row, column, digit) of each candidate that it removes.
        text: All of that as one line, which `str` also returns.
    """

    technique: str
    rating: float
    units: tuple[str, ...]
    cells: tuple[tuple[int, int], ...]
    placed: tuple[tuple[int, int, int], ...]
    removed: tuple[tuple[int, int, int], ...]
    text: str

    def __str__(self) -> str:
        return self.text


@overload
def generate(
    kind: Literal["life"],
    count: int = 1,
    seed: int | None = None,
    *,
    progress: bool | None = None,
    **flags: Unpack[LifeRecipe],
) -> list[Life]: ...
@overload
def generate(
    kind: Literal["nonogram"],
    count: int = 1,
    seed: int | None = None,
    *,
    progress: bool | None = None,
    **flags: Unpack[NonogramRecipe],
) -> list[Nonogram]: ...
@overload
def generate(
    kind: Literal["sudoku"],
    count: int = 1,
    seed: int | None = None,
    *,
    progress: bool | None = None,
    **flags: Unpack[SudokuRecipe],
) -> list[Sudoku]: ...
@with_keywords("life", "nonogram", "sudoku")
def generate(
    kind: str,
    count: int = 1,
    seed: int | None = None,
    *,
    progress: bool | None = None,
    **flags: object,
) -> Sequence[Instance]:
    """Returns `count` new instances. `kind` is "life", "nonogram" or "sudoku".

    The same `seed` gives the same instances as it does in the command. A nonogram's size or a range may
    be a tuple, as in `size=(30, 20)` and `clues=(22, 26)`. If time runs out, the list is
    shorter, and there is a warning.
    """
    for name, number in [("count", count), ("seed", seed)]:
        if number is not None and not 0 <= number < 2**64:
            raise ValueError(f"{name} cannot be {number}")
    separators = {
        key: text for key, text in SEPARATORS.items() if key != "size" or kind == "nonogram"
    }
    keywords = flags | {
        key: joined(flags[key], separators[key]) for key in flags.keys() & separators
    }
    if flags.get("unique") is False:
        keywords["allow_ambiguous"] = True
    return call(lambda bar: _native.generate(kind, count, seed, keywords, bar), progress, list)


@with_keywords("limits")
def rate(
    sudokus: Instances,
    *,
    columns: Iterable[str] = (),
    progress: bool | None = None,
    **flags: Unpack[Limits],
) -> list[Rating]:
    """Returns the difficulty of each sudoku, in input order.

    `columns` names further measures of 9x9s, such as "minimal" or "depth". A puzzle that does not
    have exactly one solution, or that is not reached in time, gets a warning and an empty rating.
    """
    listed = as_list(sudokus)
    further = [columns] if isinstance(columns, str) else list(columns)

    def convert(raw: tuple[bytes, int]) -> list[Rating]:
        ratings = [Rating() for _ in listed]
        for record in map(json.loads, raw[0].splitlines()):
            fields = {name: record[name] for name in RATING_COLUMNS}
            measures = {name: record[name] for name in further}
            ratings[int(record["id"]) - 1] = Rating(**fields, measures=measures)
        return ratings

    names = [*RATING_COLUMNS, *further]
    return call(lambda bar: _native.rate(listed, names, flags, bar), progress, convert)


@with_keywords("limits")
def explain(sudoku: Instance, *, steps: int | None = None, **flags: Unpack[Limits]) -> list[Step]:
    """Returns the steps by which a person would solve a sudoku, or only the first `steps` of them.

    Raises ValueError if the puzzle is a variant, or does not have exactly one solution.
    """
    if steps is not None and steps < 0:
        raise ValueError(f"steps cannot be {steps}")

    def step(record: dict[str, Any]) -> Step:
        cells, placed, removed = (
            tuple(map(tuple, record[key])) for key in ("cells", "placed", "removed")
        )
        units = tuple(record["units"])
        return Step(
            record["technique"], record["rating"], units, cells, placed, removed, record["text"]
        )

    def convert(raw: tuple[bytes, int]) -> list[Step]:
        text, skipped = raw
        if skipped:
            raise ValueError("the puzzle does not have exactly one solution")
        return [step(json.loads(line)) for line in text.splitlines()]

    return call(lambda bar: _native.explain(sudoku, steps, flags, bar), False, convert)
