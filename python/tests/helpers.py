import subprocess
import sys
from pathlib import Path

import numpy as np

SMALL_SUDOKU = "1.....2..3.....4"


def step(boards):
    around = sum(np.roll(boards, (y, x), (-2, -1)) for y in (-1, 0, 1) for x in (-1, 0, 1))
    return ((around == 3) | ((around == 4) & (boards == 1))).astype(np.uint8)


def soups(count, side, steps):
    boards = (np.random.default_rng(1).random((count, side, side)) < 0.4).astype(np.uint8)
    for _ in range(steps):
        boards = step(boards)
    return boards


def command(*arguments, **keywords):
    program = Path(sys.executable).with_name("portfolio")
    return subprocess.run(
        [program, *arguments], capture_output=True, text=True, check=False, **keywords
    )
