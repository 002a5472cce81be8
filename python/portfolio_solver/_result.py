"""The result for one instance."""

from __future__ import annotations

import json
import pathlib
from typing import TYPE_CHECKING, Any, Generic, Literal, NoReturn, TypeVar, final, overload

from ._flags import Boundary, Problem
from ._native import Instance

if TYPE_CHECKING:
    from collections.abc import Sequence

    import numpy as np
    from numpy.typing import NDArray

T = TypeVar("T")


class Field(Generic[T]):
    """A read-only attribute that gives one field of the record, or None if it does not apply."""

    def __init__(self, doc: str) -> None:
        self.__doc__ = doc

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, result: None, owner: type) -> Field[T]: ...
    @overload
    def __get__(self, result: Result, owner: type) -> T: ...
    def __get__(self, result: Result | None, owner: type) -> object:
        return self if result is None else result._parsed().get(self.name)

    def __set__(self, result: Result, value: NoReturn) -> None:
        raise AttributeError(f"a result's {self.name} cannot be changed")


@final
class Result:
    """The result for one instance. A notebook displays it as a picture.

    The attributes are the fields of the JSON record, with None for those that do not apply.
    """

    __slots__ = ("_answers", "_certificate", "_fields", "_instance", "_json")

    id = Field[str]("The instance's id in its file, or else its position from 1.")
    source = Field[str]("The path of the instance's file, or else 'memory'.")
    problem = Field[Problem]("The kind of puzzle.")
    status = Field[Literal["solved", "approximate", "unsolvable", "unknown"]](
        "'approximate' means that the answer is inexact, and 'unknown' that there is none."
    )
    method = Field[str | None]("The method that found the answer or the verdict.")
    seconds = Field[float]("The time spent on the instance until then.")
    message = Field[str | None]("Why the instance is unsolvable.")
    solutions = Field[int | None]("The number of solutions found, if they were counted.")
    exhausted = Field[bool | None]("Whether it was proved that there are no more solutions.")
    unique = Field[bool | None]("Whether there is exactly one solution, if that was decided.")
    others_optimal = Field[bool | None]("Whether no unlisted solution is better than a listed one.")
    forced = Field[list[list[int | None]] | None]("The cells that all solutions share.")
    forced_complete = Field[bool | None]("Whether `forced` decides every cell.")
    conflict = Field[list[dict[str, Any]] | None]("Clues that cannot all hold, from `prove`.")
    unchecked_from_store = Field[bool | None]("Whether a verdict or bound came from a store.")
    claimed_unsolvable_by = Field[list[str] | None]("The external solvers that found no solution.")
    errors = Field[int | None]("Life: the number of cells that differ from the target.")
    delta = Field[int | None]("Life: the number of steps from the answer to the target.")
    boundary = Field[Boundary | None]("Life: what lies beyond the edge.")
    rule = Field[str | None]("Life: the rule.")
    margin = Field[int | None]("Life: the margin within which the claims hold.")
    origin = Field[list[int] | None]("Life: the answer's top left cell, relative to the target's.")
    position = Field[list[int] | None]("Life: the row and column of the target's top left cell.")
    population = Field[int | None]("The answer's number of live cells.")
    least_population = Field[int | None]("A proved lower bound on the population.")
    greatest_population = Field[int | None]("A proved upper bound on the population.")
    optimal = Field[bool | None]("Whether the population is proved to be the best possible.")
    period = Field[int | None]("Pattern search: the period.")
    dx = Field[int | None]("Pattern search: the cells moved to the right in one period.")
    dy = Field[int | None]("Pattern search: the cells moved down in one period.")
    apgcode = Field[str | None]("Pattern search: the object's apgcode.")
    logic = Field[Literal["line", "probe", "search"] | None]("Nonogram: the reasoning needed.")
    palette = Field[list[str] | None]("Nonogram: each colour as '#rrggbb'.")
    box = Field[list[int] | None]("Sudoku: a box's height and width, if it is not square.")
    candidates = Field[list[list[list[int]]] | None]("Sudoku: the digits that each cell can have.")
    candidates_complete = Field[bool | None]("Sudoku: whether all other digits are ruled out.")

    # Pickles pass these arguments, so they must not change.
    def __init__(
        self,
        instance: Instance,
        json_record: str,
        answers: Sequence[NDArray[np.uint8]],
        certificate: pathlib.Path | None,
    ) -> None:
        self._instance, self._json = instance, json_record
        self._answers, self._certificate = answers, certificate
        self._fields: dict[str, Any] | None = None

    def _parsed(self) -> dict[str, Any]:
        """Returns the fields other than the answers. They are parsed on first use."""
        if self._fields is None:
            self._fields = json.loads(self._json)
        return self._fields

    @property
    def instance(self) -> Instance:
        """The instance. With `deepest`, it has the delta that the search reached."""
        return self._instance

    @property
    def answer(self) -> NDArray[np.uint8] | None:
        """The best answer as a new array, or None."""
        return self._answers[0].copy() if self._answers else None

    @property
    def others(self) -> list[NDArray[np.uint8]]:
        """The further solutions that were listed."""
        return [answer.copy() for answer in self._answers[1:]]

    @property
    def certificate(self) -> pathlib.Path | None:
        """The folder of the certificate from `prove`, or None."""
        return self._certificate

    @property
    def record(self) -> dict[str, Any]:
        """The fields that apply, as a new dictionary that suits `json.dumps` or a table's row."""
        record: dict[str, Any] = json.loads(self._json)
        if self._answers:
            record["answer"] = self._answers[0].tolist()
        if "others" in record:
            record["others"] = [answer.tolist() for answer in self._answers[1:]]
        return record

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Result):
            return NotImplemented
        return self.instance == other.instance and self.record == other.record

    def __hash__(self) -> int:
        return hash(self._json)

    def __reduce__(self) -> tuple[type[Result], tuple[object, ...]]:
        return Result, (self._instance, self._json, self._answers, self._certificate)

    def __repr__(self) -> str:
        fields = {name: value for name, value in self._parsed().items() if name != "others"}
        return f"<Result {fields}>"

    def _repr_svg_(self) -> str | None:
        return self._instance._repr_svg_(self.answer)
