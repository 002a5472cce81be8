"""Tests of the functions that match the commands other than `solve`."""

from datetime import timedelta
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import SMALL_SUDOKU, command

import portfolio_solver as ps


@pytest.mark.parametrize(
    ("kind", "keywords", "flags", "name"),
    [
        ("life", {"size": 8}, "--size 8", "made.csv"),
        ("nonogram", {"size": (7, 4), "colours": 2}, "--size 7x4 --colours 2", "made.xml"),
        (
            "sudoku",
            {"rating": (2, 4), "clues": (28, None)},
            "--rating 2..4 --clues 28..",
            "made.txt",
        ),
        ("sudoku", {"variant": "killer", "size": 6}, "--variant killer --size 6", "made.json"),
    ],
)
def test_generate_and_write_agree_with_the_command(kind, keywords, flags, name):
    made = ps.generate(kind, count=3, seed=4, **keywords)
    command("generate", kind, *flags.split(), "--count=3", "--seed=4", "-o", name)
    assert ps.read(name) == made and len(set(made)) == 3
    ps.write(made, f"copy-{name}")
    assert ps.read(f"copy-{name}") == made


def test_ratings_stay_in_order_when_a_puzzle_has_none():
    hard, small = (
        ps.generate("sudoku", seed=1, size=size, rating=grade)[0]
        for size, grade in [(9, "hard"), (6, "easy")]
    )
    with pytest.warns(RuntimeWarning, match="several solutions"):
        ratings = ps.rate([hard, ps.Sudoku("." * 16), small], time_limit=timedelta(minutes=1))
    assert [rating.grade for rating in ratings] == ["hard", None, "easy"]
    assert ratings[0].explainer == max(step.rating for step in ps.explain(hard))
    assert ps.rate(hard, columns=["minimal"])[0].measures == {"minimal": True}
    assert ps.rate([]) == []


def test_explained_steps_fill_the_grid():
    puzzle = ps.Sudoku(SMALL_SUDOKU)
    grid = puzzle.givens
    for step in ps.explain(puzzle):
        [(row, column, digit)] = step.placed
        grid[row - 1, column - 1] = digit
        assert step.units[0] in str(step)
    assert ps.verify(puzzle, grid).exact == 1
    assert len(ps.explain(puzzle, steps=2)) == 2
    with pytest.raises(ValueError, match="exactly one"), pytest.warns(RuntimeWarning):
        ps.explain(ps.Sudoku("." * 16))


def test_verify_names_each_wrong_or_missing_answer():
    puzzles = ps.generate("sudoku", 3, seed=1)
    results = ps.solve(puzzles, output=["a.txt", "a.jsonl"])
    assert all(
        ps.verify(puzzles, answers).exact == 3 for answers in [results, "a.txt", Path("a.jsonl")]
    )
    checked = ps.verify(puzzles, [results[0].answer, results[0], None])
    assert not checked and checked.verified == 1
    assert [failure.split(": ")[1] for failure in checked.failures] == ["sudoku 2", "sudoku 3"]

    spoilt = ps.generate("sudoku", 2, seed=1, spoil=True)
    ps.prove(spoilt[0], "proofs")
    checked = ps.verify(spoilt, certificate="proofs")
    assert (checked.verified, len(checked.failures)) == (1, 1)


def test_answers_in_a_file_match_instances_from_no_file_by_position():
    command("generate", "life", "--count=3", "--size=8", "--delta=1", "--seed=1", "-o", "test.csv")
    assert command("solve", "test.csv", "-o", "submission.csv").returncode == 0
    assert ps.verify(ps.generate("life", 3, seed=1, size=8, delta=1), "submission.csv").exact == 3


def test_merge_keeps_the_best_answer_from_each_source():
    ps.write(ps.generate("life", 4, seed=1, size=8, delta=1), "test.csv")
    boards = ps.read("test.csv")
    ps.solve(boards[:2], store="first.db")
    ps.solve(boards[2:], output="second.csv")
    merged = ps.merge(boards, from_=["first.db", "second.csv"], output="all.csv")
    assert [result.errors for result in merged] == [0] * 4
    assert ps.verify(boards, "all.csv").exact == 4


def test_bench_returns_each_method_s_figures():
    bench = ps.bench(
        ps.generate("sudoku", 2, seed=1), "out", methods=["exact", "cadical"], time_limit=30
    )
    assert {row.method: row.solved for row in bench.rows}["cadical"] == 2
    assert bench.report.exists() and "exact" in str(bench)


def test_a_colour_nonogram_is_drawn_in_its_palette():
    puzzle = ps.Nonogram.from_grid(
        [[1, 2], [0, 2]], palette=["white", "red", (0, 0, 255)], title="<b>"
    )
    assert puzzle.palette == ["#ffffff", "#ff0000", "#0000ff"]
    [result] = ps.solve(puzzle)
    assert [ps.draw(item).count("#0000ff") for item in (puzzle, result)] == [3, 5]
    assert "<b>" in ElementTree.fromstring(ps.draw(puzzle)).itertext()
    assert len(set(ps.Nonogram.from_grid([[1, 2, 3]]).palette)) == 4
    ps.draw([puzzle, result], "page.pdf", per_page=2, paper="a5")
    assert Path("page.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.parametrize(
    "call",
    [
        lambda: ps.read("gone"),
        lambda: ps.read("xq4_153", "gone"),
        lambda: ps.read("xq4_153", start="gone"),
        lambda: ps.solve(ps.Sudoku(SMALL_SUDOKU), from_="gone"),
        lambda: ps.solve(ps.Sudoku(SMALL_SUDOKU), certificates="gone"),
        lambda: ps.merge(ps.Sudoku(SMALL_SUDOKU), from_=[".", "gone"]),
        lambda: ps.verify(ps.Sudoku(SMALL_SUDOKU), "gone"),
        lambda: ps.verify(ps.Sudoku(SMALL_SUDOKU), certificate="gone"),
        lambda: ps.bench(ps.Sudoku(SMALL_SUDOKU), "out", baseline="gone"),
        lambda: ps.generate("nonogram", picture="gone"),
        lambda: ps.search(file="gone"),
        lambda: ps.search(stator="gone"),
        lambda: ps.book("gone", "book.pdf"),
    ],
)
def test_a_missing_file_raises_file_not_found(call):
    with pytest.raises(FileNotFoundError) as caught:
        call()
    assert caught.value.filename == "gone"


def test_answers_never_replace_the_file_that_the_instances_came_from():
    ps.write(ps.generate("life", 2, seed=1, size=8, delta=1), "test.csv")
    boards = ps.read(Path().glob("*.csv"))
    with pytest.raises(ValueError, match="is an input"):
        ps.solve(boards, output="test.csv")
    ps.write(boards + boards, "test.csv")
    assert ps.read("test.csv") == boards + boards


def test_deepest_goes_beyond_the_default_delta():
    [result] = ps.solve(ps.Life([[1, 1, 1]]), deepest=np.True_, time_limit=30)
    assert result.delta > 1 and ps.verify(result.instance, result).exact == 1


def test_a_keyword_takes_any_iterable_and_refuses_other_objects():
    puzzle = ps.Sudoku(SMALL_SUDOKU)
    [result] = ps.solve(puzzle, methods={"cadical"}, seed=np.int64(1))
    assert result.method == "cadical"
    with pytest.raises(TypeError, match="from_"):
        ps.merge(puzzle, from_=[result])
    puzzles = ps.generate("nonogram", 4, 1, size=10, density=0.3, unique=False)
    assert not all(result.unique for result in ps.solve(puzzles, unique=True))
