"""The functions that read, write and draw puzzles."""

from __future__ import annotations

import os
import pathlib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias, overload

from . import _native
from ._calling import Instances, as_list, call, with_keywords
from ._flags import Limits, Path, ReadFlags, WriteFlags
from ._native import Instance
from ._result import Result

if TYPE_CHECKING:
    from typing_extensions import Unpack

Drawable: TypeAlias = Instance | Result | Iterable[Instance | Result]


class Picture(str):
    """The text of an SVG image. A notebook displays it as a picture."""

    def _repr_svg_(self) -> str:
        return str(self)


@dataclass(frozen=True)
class Book:
    """A book that has been written: its path, its numbers of pages and puzzles, and its seed."""

    path: pathlib.Path
    pages: int
    puzzles: int
    seed: int


@with_keywords("read")
def read(*paths: Path | Iterable[Path], **flags: Unpack[ReadFlags]) -> list[Instance]:
    """Reads the instances in files or folders, in any format that the command supports."""
    groups = ([item] if isinstance(item, str | os.PathLike) else item for item in paths)
    listed = [path for group in groups for path in group]
    return _native.read(listed, flags) if listed else []


@with_keywords("write")
def write(
    instances: Instances, path: Path, *, progress: bool | None = None, **flags: Unpack[WriteFlags]
) -> None:
    """Writes unsolved puzzles in the format of the path's extension, as `portfolio convert` does.

    To write answers, pass `output` to `solve`, or use `draw`.
    """
    listed = as_list(instances)
    call(lambda bar: _native.convert(listed, [], path, flags, bar), progress, lambda _: None)


@overload
def draw(items: Drawable, path: None = None, **flags: Unpack[WriteFlags]) -> Picture: ...
@overload
def draw(items: Drawable, path: Path, **flags: Unpack[WriteFlags]) -> None: ...
@with_keywords("write")
def draw(items: Drawable, path: Path | None = None, **flags: Unpack[WriteFlags]) -> Picture | None:
    """Draws instances unsolved, and results with their answers.

    `path` names an SVG, PNG or PDF file. Without it, the picture is returned as SVG.
    """
    listed = [items] if isinstance(items, Instance | Result) else list(items)
    instances = as_list(item.instance if isinstance(item, Result) else item for item in listed)
    answers = [item.answer if isinstance(item, Result) else None for item in listed]
    if path is None and flags.setdefault("output_format", "svg") != "svg":
        raise ValueError("only SVG can be returned, so other formats need a path")
    return call(
        lambda bar: _native.convert(instances, answers, path, flags, bar),
        None,
        lambda text: Picture(text.decode()) if path is None else None,
    )


@with_keywords("limits")
def book(file: Path, path: Path, *, progress: bool | None = None, **flags: Unpack[Limits]) -> Book:
    """Makes the book that the TOML file `file` describes, and writes it to `path` as a PDF.

    Raises TimeoutError, and writes nothing, if the time limit runs out first.
    """
    return call(
        lambda bar: _native.book(file, path, flags, bar),
        progress,
        lambda raw: Book(pathlib.Path(path), *raw),
    )
