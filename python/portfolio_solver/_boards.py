"""Converts data frames and flat rows of cells to arrays of Life boards, and back."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._flags import Boundary
from ._native import Life

# The cells of a board in Kaggle's two contests. A 2-D array with other rows may be a single board.
ROW_LENGTHS = (625, 400)


@dataclass
class Table:
    """The columns of a data frame in the layout of one of Kaggle's contests."""

    rows: NDArray[Any]
    ids: list[str] | None
    # The 2013 contest names its columns `stop.1`, lists cells by column, and has a dead boundary.
    is_from_2013: bool

    @staticmethod
    def of(frame: Any, prefix: str) -> Table | None:
        """Returns None unless `frame` is a data frame with columns such as `stop_0`."""
        names = list(getattr(frame, "columns", []))
        found = [
            (re.fullmatch(rf"{prefix}([_.])(\d+)", str(name), re.IGNORECASE), name)
            for name in names
        ]
        cells = sorted((int(match[2]), match[1], name) for match, name in found if match)
        if not cells:
            return None
        is_from_2013 = cells[0][1] == "."
        first = int(is_from_2013)
        is_square = math.isqrt(len(cells)) ** 2 == len(cells)
        if not is_square or [cell[0] for cell in cells] != list(range(first, first + len(cells))):
            raise ValueError(f"the {len(cells)} {prefix} columns do not number a square board")
        rows = np.asarray(frame[[cell[2] for cell in cells]])
        ids = column(frame, "id")
        return Table(numeric(rows), None if ids is None else as_ids(ids), is_from_2013)


def numeric(array: NDArray[Any]) -> NDArray[Any]:
    """Converts the object array that a frame with nullable or mixed columns gives."""
    return array.astype(np.float32) if array.dtype == object else array


def column(frame: Any, name: str) -> NDArray[Any] | None:
    """Returns the column or the index that has this name, in any letter case."""
    for own_name in frame.columns:
        if str(own_name).lower() == name:
            return np.asarray(frame[own_name])
    index = getattr(frame, "index", None)
    return np.asarray(index) if str(getattr(index, "name", "")).lower() == name else None


def as_ids(values: Iterable[object]) -> list[str]:
    """Formats ids, without the `.0` that a whole number gets in a column of floats."""
    is_float = (float, np.floating)
    return [str(v).removesuffix(".0") if isinstance(v, is_float) else str(v) for v in values]


def starts_of(boards: Sequence[Life], starts: ArrayLike) -> NDArray[Any]:
    """Converts the starts for some boards from a data frame or from flat rows."""
    names = [board.id for board in boards if board.id is not None]
    return matching(
        starts, names if len(names) == len(boards) else None, boards[0].boundary == "dead"
    )


def matching(starts: ArrayLike, ids: list[str] | None, is_by_column: bool) -> NDArray[Any]:
    """Returns the starts as square boards. A table's rows are put in the order of `ids`."""
    table = Table.of(starts, "start")
    if table is None:
        return unflatten(np.asarray(starts), is_by_column)
    rows = table.rows
    if table.ids is not None and ids is not None:
        positions = {name: position for position, name in enumerate(table.ids)}
        if missing := [name for name in ids if name not in positions]:
            raise ValueError(f"the starts have no row with the id {missing[0]}")
        rows = rows[[positions[name] for name in ids]]
    return unflatten(rows, table.is_from_2013)


def unflatten(array: NDArray[Any], is_by_column: bool) -> NDArray[Any]:
    """Turns flat rows into square boards. Any other array is returned as it is."""
    if array.ndim != 2 or (side := math.isqrt(array.shape[1])) ** 2 != array.shape[1]:
        return array
    boards = array.reshape(len(array), side, side)
    return boards.transpose(0, 2, 1) if is_by_column else boards


class Boards:
    """The arguments of `reverse_life`, with the boards in the shape (boards, height, width)."""

    def __init__(
        self,
        stops: ArrayLike,
        deltas: ArrayLike | None,
        starts: ArrayLike | None,
        ids: Iterable[object] | None,
        boundary: Boundary | None,
    ) -> None:
        table = Table.of(stops, "stop")
        self.is_by_column = table.is_from_2013 if table else boundary == "dead"
        self.boundary = boundary or ("dead" if self.is_by_column else "torus")
        array = table.rows if table else np.asarray(stops)
        self.is_flat = array.ndim == 2
        if self.is_flat and not table and array.shape[1] not in ROW_LENGTHS:
            raise ValueError(
                "stops must have 3 dimensions, or be rows of 625 or 400 cells,"
                f" and its shape is {array.shape}"
            )
        self.stops = unflatten(array, self.is_by_column)

        if deltas is None and table and (in_table := column(stops, "delta")) is not None:
            deltas = numeric(in_table)
        if deltas is None:
            raise TypeError("deltas is needed, unless stops is a data frame with a delta column")
        self.deltas = deltas

        self.ids = as_ids(ids) if ids is not None else table.ids if table else None
        if self.ids is not None and not len(self.ids) == len(set(self.ids)) == len(array):
            raise ValueError(f"there must be a different id for each of the {len(array)} boards")
        self.starts = None if starts is None else matching(starts, self.ids, self.is_by_column)

    def like_stops(self, boards: NDArray[np.uint8]) -> NDArray[np.uint8]:
        """Flattens the boards if the stops were given as flat rows."""
        if not self.is_flat:
            return boards
        count, height, width = boards.shape
        ordered = boards.transpose(0, 2, 1) if self.is_by_column else boards
        return ordered.reshape(count, height * width)
