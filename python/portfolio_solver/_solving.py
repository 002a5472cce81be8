"""The functions that run a race."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from . import _native
from ._calling import Instances, as_list, call, joined, with_keywords
from ._flags import Boundary, MergeFlags, Path, ProveFlags, SearchFlags, SolveFlags
from ._result import Result

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import ArrayLike, NDArray
    from typing_extensions import Unpack


def _results(columns: _native._ResultColumns) -> list[Result]:
    return list(map(Result, *columns))


@with_keywords("solve")
def solve(
    instances: Instances, *, progress: bool | None = None, **flags: Unpack[SolveFlags]
) -> list[Result]:
    """Returns the best result for each instance, in input order.

    A Life search may run indefinitely, so give it a `time_limit`.
    """
    listed = as_list(instances)
    return call(lambda bar: _native.solve_or_merge("solve", listed, flags, bar), progress, _results)


@with_keywords("merge")
def merge(
    instances: Instances, *, progress: bool | None = None, **flags: Unpack[MergeFlags]
) -> list[Result]:
    """Returns each instance's best verified result from `from_` and `store`, without searching."""
    if not flags.get("from_") and not flags.get("store"):
        raise TypeError("merge needs from_ or store")
    listed = as_list(instances)
    return call(lambda bar: _native.solve_or_merge("merge", listed, flags, bar), progress, _results)


@with_keywords("search")
def search(
    size: tuple[int, int] | int | None = None,
    *,
    progress: bool | None = None,
    **flags: Unpack[SearchFlags],
) -> Result:
    """Searches a box for a still life, an oscillator or a spaceship.

    `size` is the box's (width, height), or one number for a square. In its place, `file` may name
    a Logic Life Search file, or `stator` an oscillator whose rotor is to be kept.
    """
    keywords = {**flags, "size": joined(size, "x")}
    return call(lambda bar: _native.search(keywords, bar), progress, lambda raw: _results(raw)[0])


@with_keywords("prove")
def prove(
    instances: Instances, folder: Path, *, progress: bool | None = None, **flags: Unpack[ProveFlags]
) -> list[Result]:
    """Tries to prove each instance unsolvable, and writes the certificates under `folder`.

    Each result's `certificate` is the path of its certificate, or None if there is no proof.
    """
    listed = as_list(instances)
    return call(lambda bar: _native.prove(listed, folder, flags, bar), progress, _results)


@with_keywords("solve")
def reverse_life(
    stops: ArrayLike,
    deltas: ArrayLike | None = None,
    *,
    starts: ArrayLike | None = None,
    ids: Iterable[object] | None = None,
    boundary: Boundary | None = None,
    rule: str = "B3/S23",
    progress: bool | None = None,
    **flags: Unpack[SolveFlags],
) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
    """Finds a start for each Life board, and returns the starts and their numbers of wrong cells.

    The starts are flat rows if `stops` is, or is a data frame. Otherwise they have its shape.

    Arguments:
        stops: The targets. They are an array with the shape (n, h, w), rows of 625 or 400 cells,
            or a data frame with Kaggle's columns `id`, `delta` and `stop_0` onwards.
        deltas: The number of steps: one number, or one per board. A data frame has its own.
        starts: Your own guesses, as 0 and 1 in any form that `stops` takes. A data frame needs
            the columns `start_0` onwards. No start that is returned has more errors than yours.
        ids: The ids in a submission, and for `from_`. A data frame has its own, and other boards
            count from 1.
        boundary: "torus" or "dead". The default is "torus", or "dead" for the 2013 contest's frame.
        rule: The rule, such as "B36/S23".
    """
    # NumPy takes longer to import than the command takes to start, so it is loaded only here.
    from ._boards import Boards

    boards = Boards(stops, deltas, starts, ids, boundary)
    return call(
        lambda bar: _native.reverse_life(boards, rule, flags, bar),
        progress,
        lambda raw: (boards.like_stops(raw[0]), raw[1]),
    )


def methods() -> dict[str, dict[str, str | None]]:
    """Returns `{puzzle: {method: reason}}`. `reason` is None if the method is available."""
    listed: dict[str, dict[str, str | None]] = {}
    for puzzle, name, reason in _native.methods():
        listed.setdefault(puzzle, {})[name] = reason
    return listed
