"""The functions that check answers and compare methods."""

from __future__ import annotations

import csv
import json
import os
import pathlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from . import _native
from ._calling import Instances, as_list, call, with_keywords
from ._flags import BenchFlags, Path
from ._native import Instance, Life
from ._result import Result

if TYPE_CHECKING:
    from numpy.typing import ArrayLike
    from typing_extensions import Unpack


@dataclass(frozen=True)
class Verification:
    """What `verify` found. It is true if nothing failed.

    Attributes:
        verified: The number of answers or certificates that passed. A Life answer may be inexact.
        exact: The number of answers that have no errors.
        mean_error: The fraction of Life cells that are wrong, which is the score of Kaggle's
            contests. It is None if there are no Life answers.
        failures: A message for each answer or certificate that is missing, wrong or misreported.
    """

    verified: int
    exact: int
    mean_error: float | None
    failures: tuple[str, ...]

    def __bool__(self) -> bool:
        return not self.failures


@dataclass(frozen=True)
class BenchRow:
    """One method's figures on one kind of puzzle, averaged over the repeats.

    Attributes:
        problem: The kind of puzzle.
        method: The method's name, "race", or "virtual best" for the best method on each instance.
        instances: The number of instances.
        solved: The number that were solved or proved unsolvable.
        par2: The mean time in seconds, where an unsettled instance counts as twice the limit.
        mean_error: The fraction of Life cells that are wrong, or None for other puzzles.
        faults: The number of runs that crashed or gave a false result.
    """

    problem: str
    method: str
    instances: int
    solved: float
    par2: float
    mean_error: float | None
    faults: int


@dataclass(frozen=True)
class Bench:
    """A comparison of methods. `str` returns its tables.

    Attributes:
        rows: The figures of each method.
        tables: The same figures as text.
        report: The path of the HTML report.
        seed: The seed of the first repeat.
    """

    rows: tuple[BenchRow, ...]
    tables: str
    report: pathlib.Path
    seed: int

    def __str__(self) -> str:
        return self.tables


def verify(
    instances: Instances,
    answers: Path | Result | ArrayLike | Iterable[Result | ArrayLike | None] | None = None,
    *,
    certificate: Path | None = None,
) -> Verification:
    """Checks an answer or a certificate for each instance. A wrong one does not raise an error.

    Arguments:
        answers: A file of answers, or one array or result per instance. For a single instance it
            may be a single array or result. Life starts may also be flat rows or a submission's
            data frame, as in `reverse_life`.
        certificate: The folder that `prove` wrote, in place of `answers`.
    """
    if (answers is None) == (certificate is None):
        raise TypeError("verify needs either answers or certificate")
    listed = as_list(instances)
    file = answers if isinstance(answers, str | os.PathLike) else None
    given: Any = [] if answers is None or file is not None else answers
    if isinstance(given, Result) or (isinstance(instances, Instance) and _is_one_grid(given)):
        given = [given]
    boards = [instance for instance in listed if isinstance(instance, Life)]
    if boards and len(boards) == len(listed) and getattr(given, "ndim", None) == 2:
        from ._boards import starts_of

        given = starts_of(boards, given)
    given = list(given)
    for number, (instance, item) in enumerate(zip(listed, given, strict=False), 1):
        # Any start is an inexact answer to any board of its size, so the verifier cannot notice.
        if isinstance(instance, Life) and isinstance(item, Result) and item.instance != instance:
            raise ValueError(f"result {number} is for another board, or for another delta")
    grids = [item.answer if isinstance(item, Result) else item for item in given]

    def convert(raw: tuple[list[str], int, list[str]]) -> Verification:
        scores = [json.loads(text) for text in raw[0]]
        errors, cells = (sum(score.get(key, 0) for score in scores) for key in ("errors", "cells"))
        return Verification(
            verified=raw[1] + sum(score.get("boards", score["exact"]) for score in scores),
            exact=sum(score["exact"] for score in scores),
            mean_error=errors / cells if cells else None,
            failures=tuple(raw[2]),
        )

    if not listed and not grids:
        return convert(([], 0, []))
    return call(lambda bar: _native.verify(listed, grids, file, certificate, bar), False, convert)


def _is_one_grid(answers: Any) -> bool:
    import numpy as np

    return not hasattr(answers, "columns") and np.ndim(answers) == 2


@with_keywords("bench")
def bench(
    instances: Instances, folder: Path, *, progress: bool | None = None, **flags: Unpack[BenchFlags]
) -> Bench:
    """Runs each method alone, and the race, on every instance, and writes a report in `folder`.

    If the folder already holds a bench, that bench is resumed.
    """
    listed = as_list(instances)
    if not listed:
        raise ValueError("there is no instance to run")

    def row(fields: dict[str, str]) -> BenchRow:
        return BenchRow(
            problem=fields["problem"],
            method=fields["method"],
            instances=int(fields["instances"]),
            solved=float(fields["solved"]),
            par2=float(fields["par2"]),
            mean_error=float(fields["mean_error"]) if fields["mean_error"] else None,
            faults=int(fields["faults"]),
        )

    def convert(raw: tuple[str, pathlib.Path, int]) -> Bench:
        with open(pathlib.Path(folder, "summary.csv"), encoding="utf-8", newline="") as summary:
            return Bench(tuple(map(row, csv.DictReader(summary))), *raw)

    return call(lambda bar: _native.bench(listed, folder, flags, bar), progress, convert)
