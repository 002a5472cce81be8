"""Type annotations for keyword arguments. A test checks that they match the library's options."""

import os
from collections.abc import Sequence
from datetime import timedelta
from typing import Literal, TypeAlias, TypedDict

Path: TypeAlias = str | os.PathLike[str]
# A number of seconds, text such as "10m", or a timedelta.
Time: TypeAlias = float | str | timedelta
Boundary: TypeAlias = Literal["torus", "dead", "free", "infinite"]
Problem: TypeAlias = Literal["life", "life-search", "nonogram", "sudoku"]
Grade: TypeAlias = Literal["easy", "medium", "hard", "diabolical", "extreme"]


class Limits(TypedDict, total=False):
    """The limits that every long call takes."""

    time_limit: Time | None
    threads: int | None


class MethodFlags(Limits, total=False):
    """The keywords that a race and a bench share."""

    work_limit: float | None
    memory_limit: int | str | None
    seed: int | None
    methods: str | Sequence[str] | None
    external: str | Sequence[str] | None
    device: Literal["auto", "cpu", "gpu"] | None


class RaceFlags(MethodFlags, total=False):
    """The limits and the methods of a race."""

    instance_time_limit: Time | None


class FileFlags(TypedDict, total=False):
    """The earlier results that a call starts from, and the files that it writes its answers to."""

    store: Path | None
    no_wal: bool
    from_: Path | Sequence[Path] | None
    certificates: Path | None
    output: Path | Sequence[Path] | None
    output_format: str | None
    history: bool


class QuestionFlags(RaceFlags, FileFlags, total=False):
    """The flags that `solve` and `search` share."""

    solutions: int | Literal["all"] | None
    unique: bool
    list: bool
    forced: bool
    candidates: bool
    smallest: bool
    densest: bool
    distinct: bool


class MergeFlags(Limits, FileFlags, total=False):
    """The flags of `portfolio merge`."""

    smallest: bool
    densest: bool
    distinct: bool
    unformed: bool
    deepest: bool


class SolveFlags(QuestionFlags, total=False):
    """The flags of `portfolio solve`."""

    unformed: bool
    deepest: bool


class SearchFlags(QuestionFlags, total=False):
    """The flags of `portfolio search`, apart from `size`. `file` stands for its FILE argument."""

    file: Path | None
    stator: Path | None
    period: int | None
    dx: int | None
    dy: int | None
    rule: str | None
    symmetry: str | None
    max_population: int | None


class ProveFlags(RaceFlags, total=False):
    """The flags of `portfolio prove`."""

    minimize: bool
    split: int | None


class ReadFlags(TypedDict, total=False):
    """The flags that control how input files are read."""

    problem: Problem | None
    input_format: str | None
    shard: str | None
    delta: int | None
    boundary: Boundary | None
    margin: int | None
    rule: str | None
    dont_care: bool
    max_population: int | None
    symmetry: str | None
    start: Path | None
    saved: bool
    smallest: bool
    deepest: bool
    unformed: bool
    period: int | None
    dx: int | None
    dy: int | None
    densest: bool
    distinct: bool
    box: str | None
    ignore_drawings: bool


class WriteFlags(Limits, total=False):
    """The flags of `portfolio convert`."""

    output_format: str | None
    per_page: int | None
    paper: Literal["a4", "a5", "letter", "6x9"] | None
    binding_margin: float | str | None
    with_solutions: bool


class BenchFlags(MethodFlags, total=False):
    """The flags of `portfolio bench`."""

    repeat: int | None
    baseline: Path | None


class LifeRecipe(Limits, total=False):
    """The flags of `portfolio generate life`."""

    size: int | None
    delta: int | None
    boundary: Literal["torus", "dead"] | None
    noise: float | None


class NonogramRecipe(Limits, total=False):
    """The flags of `portfolio generate nonogram`."""

    size: int | tuple[int, int] | str | None
    density: float | None
    colours: int | None
    spoil: bool
    unique: bool
    allow_ambiguous: bool
    logic: Literal["line", "probe", "search"] | None
    picture: Path | None
    threshold: float | None
    background: str | tuple[int, int, int] | None
    title: str | None


class SudokuRecipe(Limits, total=False):
    """The flags of `portfolio generate sudoku`."""

    size: int | None
    variant: (
        Literal["killer", "jigsaw", "diagonal", "antiknight", "thermo", "arrow", "kropki"] | None
    )
    givens: float | None
    spoil: bool
    rating: str | float | tuple[float | None, float | None] | None
    clues: str | int | tuple[int | None, int | None] | None
    symmetry: Literal["none", "rotate180", "rotate90", "mirror", "flip", "diagonal"] | None
