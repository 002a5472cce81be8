import pathlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NoReturn, TypeAlias, final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._boards import Boards
from ._flags import Boundary, Path, Problem

__version__: str

_Progress: TypeAlias = Callable[[float, int, int | None, str | None], None]
_Keywords: TypeAlias = Mapping[str, object]
_Block: TypeAlias = int | tuple[int | None, int] | None
_Palette: TypeAlias = Iterable[str | Sequence[int]]
_ResultColumns: TypeAlias = tuple[
    list[Instance], list[str], list[tuple[NDArray[np.uint8], ...]], list[pathlib.Path | None]
]

class Instance:
    @property
    def id(self) -> str | None: ...
    @property
    def source(self) -> str | None: ...
    @property
    def problem(self) -> Problem: ...
    @property
    def content(self) -> dict[str, Any]: ...
    def _repr_svg_(self, answer: ArrayLike | None = None) -> str | None: ...

@final
class Life(Instance):
    def __new__(
        cls,
        target: ArrayLike,
        delta: int = 1,
        boundary: Boundary = "infinite",
        *,
        rule: str = "B3/S23",
        margin: int | None = None,
        mask: ArrayLike | None = None,
        known: ArrayLike | Mapping[tuple[int, int], int] | None = None,
        max_population: int | None = None,
        symmetry: str = "C1",
    ) -> Life: ...
    @property
    def target(self) -> NDArray[np.uint8]: ...
    @property
    def mask(self) -> NDArray[np.uint8] | None: ...
    @property
    def delta(self) -> int: ...
    @property
    def boundary(self) -> Boundary: ...
    @property
    def rule(self) -> str: ...
    @property
    def margin(self) -> int | None: ...
    @property
    def known(self) -> dict[tuple[int, int], bool]: ...
    @property
    def max_population(self) -> int | None: ...
    @property
    def symmetry(self) -> str: ...

@final
class Nonogram(Instance):
    def __new__(
        cls,
        rows: Iterable[Iterable[_Block]],
        columns: Iterable[Iterable[_Block]],
        *,
        palette: _Palette | None = None,
        title: str | None = None,
    ) -> Nonogram: ...
    @staticmethod
    def from_grid(
        grid: ArrayLike, *, palette: _Palette | None = None, title: str | None = None
    ) -> Nonogram: ...
    @property
    def rows(self) -> list[list[_Block]]: ...
    @property
    def columns(self) -> list[list[_Block]]: ...
    @property
    def palette(self) -> list[str]: ...
    @property
    def title(self) -> str | None: ...

@final
class Sudoku(Instance):
    def __new__(cls, givens: str | ArrayLike, box: tuple[int, int] | None = None) -> Sudoku: ...
    @property
    def givens(self) -> NDArray[np.uint8]: ...
    @property
    def box(self) -> tuple[int, int]: ...
    @property
    def clues(self) -> list[tuple[str, list[tuple[int, int]], list[int]]]: ...
    @property
    def line(self) -> str: ...

def solve_or_merge(
    function: str, instances: Sequence[Instance], keywords: _Keywords, on_progress: _Progress
) -> tuple[_ResultColumns, bool]: ...
def search(keywords: _Keywords, on_progress: _Progress) -> tuple[_ResultColumns, bool]: ...
def prove(
    instances: Sequence[Instance], folder: Path, keywords: _Keywords, on_progress: _Progress
) -> tuple[_ResultColumns, bool]: ...
def reverse_life(
    boards: Boards, rule: str, keywords: _Keywords, on_progress: _Progress
) -> tuple[tuple[NDArray[np.uint8], NDArray[np.int64]], bool]: ...
def read(paths: Sequence[Path], keywords: _Keywords) -> list[Instance]: ...
def convert(
    instances: Sequence[Instance],
    answers: Sequence[ArrayLike | None],
    path: Path | None,
    keywords: _Keywords,
    on_progress: _Progress,
) -> tuple[bytes, bool]: ...
def book(
    file: Path, path: Path, keywords: _Keywords, on_progress: _Progress
) -> tuple[tuple[int, int, int], bool]: ...
def generate(
    kind: str, count: int, seed: int | None, keywords: _Keywords, on_progress: _Progress
) -> tuple[list[Instance], bool]: ...
def rate(
    sudokus: Sequence[Instance], columns: Sequence[str], keywords: _Keywords, on_progress: _Progress
) -> tuple[tuple[bytes, int], bool]: ...
def explain(
    sudoku: Instance, steps: int | None, keywords: _Keywords, on_progress: _Progress
) -> tuple[tuple[bytes, int], bool]: ...
def verify(
    instances: Sequence[Instance],
    answers: Sequence[ArrayLike | None],
    file: Path | None,
    folder: Path | None,
    on_progress: _Progress,
) -> tuple[tuple[list[str], int, list[str]], bool]: ...
def bench(
    instances: Sequence[Instance], folder: Path, keywords: _Keywords, on_progress: _Progress
) -> tuple[tuple[str, pathlib.Path, int], bool]: ...
def keywords(function: str) -> list[str]: ...
def keyword_help(function: str) -> list[str]: ...
def methods() -> list[tuple[str, str, str | None]]: ...
def main(arguments: Sequence[str]) -> NoReturn: ...
