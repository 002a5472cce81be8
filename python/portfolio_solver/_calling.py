"""What all the package's functions share: their docstrings' keywords, progress, and Ctrl-C."""

from __future__ import annotations

import inspect
import textwrap
from collections.abc import Callable, Iterable
from contextlib import closing
from typing import Any, TypeAlias, TypeVar

from . import _native
from ._native import Instance
from ._progress import Progress

Raw = TypeVar("Raw")
T = TypeVar("T")
Function = TypeVar("Function", bound=Callable[..., object])

Instances: TypeAlias = Instance | Iterable[Instance]

PROGRESS_HELP = (
    "progress=True|False: Show or hide the progress bar. By default it appears after a second, on a"
    " terminal or in a notebook."
)


class Interrupted(KeyboardInterrupt):
    """Raised when Ctrl-C stops a call. `results` holds what the call would return so far."""

    def __init__(self, results: Any) -> None:
        super().__init__("the best answers so far are in `results`: try sys.last_value.results")
        self.results = results


def with_keywords(*groups: str) -> Callable[[Function], Function]:
    """Appends the library's help for some groups of keywords to a function's docstring."""

    def decorate(function: Function) -> Function:
        parts = [inspect.cleandoc(function.__doc__ or "")]
        shared = [PROGRESS_HELP] if "progress" in function.__annotations__ else []
        for group in groups:
            heading = "Keywords:" if len(groups) == 1 else f"Keywords for {group!r}:"
            lines = [
                textwrap.fill(line, 96, initial_indent=" " * 4, subsequent_indent=" " * 8)
                for line in _native.keyword_help(group) + shared
            ]
            parts.append("\n".join([heading, *lines]))
        function.__doc__ = "\n\n".join(parts)
        return function

    return decorate


def call(
    native: Callable[[Progress], tuple[Raw, bool]],
    progress: bool | None,
    convert: Callable[[Raw], T],
) -> T:
    """Runs a native function with a progress bar, and converts what it returns."""
    with closing(Progress(progress)) as bar:
        raw, was_interrupted = native(bar)
    if was_interrupted:
        raise Interrupted(convert(raw))
    return convert(raw)


def as_list(instances: Instances) -> list[Instance]:
    """Accepts one instance or many."""
    if isinstance(instances, Instance):
        return [instances]
    listed = list(instances)
    for item in listed:
        if not isinstance(item, Instance):
            raise TypeError(f"expected Life, Nonogram or Sudoku instances, not {type(item)}")
    return listed


def joined(value: object, separator: str) -> object:
    """Converts a tuple such as (30, 20) to the text that the library parses, such as "30x20"."""
    if isinstance(value, Iterable) and not isinstance(value, str | range):
        return separator.join("" if part is None else str(part) for part in value)
    return f"{value[0]}{separator}{value[-1]}" if isinstance(value, range) and value else value
