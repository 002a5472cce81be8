"""Tests that instances and results behave like ordinary Python data."""

import copy
import inspect
import json
import pickle
import re
from pathlib import Path

import mypy.api
import numpy as np
import pytest
from helpers import SMALL_SUDOKU

import portfolio_solver as ps

FIXTURES = Path(__file__).parents[2] / "tests/fixtures"


def examples():
    Path("in.rle").write_text("#CXRLE Pos=3,-4\n#N blinker\nx = 3, y = 1\n3o!")
    return [
        *ps.read("in.rle"),
        ps.Life(np.eye(4), 2, "torus", rule="B36/S23", mask=np.tri(4), known={(0, 0): 1}),
        ps.Nonogram([[1, None]], [[1], [], [1]]),
        ps.Nonogram.from_grid([[1, 2]], palette=["yellow", "red", "blue"], title="Flag"),
        ps.Sudoku(SMALL_SUDOKU),
        ps.Sudoku(np.zeros((6, 6)), box=(3, 2)),
        *ps.generate("sudoku", seed=1, size=6, variant="killer"),
        ps.search(3).instance,
    ]


def test_instances_can_be_compared_copied_pickled_and_printed():
    instances = examples()
    assert len(set(instances)) == len(instances) and instances[0] != "text"
    for instance in instances:
        for clone in [
            copy.copy(instance),
            copy.deepcopy(instance),
            pickle.loads(pickle.dumps(instance)),
        ]:
            assert clone == instance and hash(clone) == hash(instance)
            assert (type(clone), clone.id, str(clone)) == (
                type(instance),
                instance.id,
                str(instance),
            )
        assert json.loads(json.dumps(instance.content)) and instance.problem in repr(instance)
        Path("printed").write_text(str(instance) + "\n")
        assert ps.read("printed")[0].problem == instance.problem


def test_an_instance_can_be_rebuilt_from_its_attributes():
    for instance in examples()[:5]:
        names = inspect.signature(type(instance)).parameters
        assert type(instance)(**{name: getattr(instance, name) for name in names}) == instance
    killer = examples()[6]
    assert ps.Sudoku(killer.line) == killer
    assert sum(values[0] for _, _, values in killer.clues) == 6 * 21


def test_results_can_be_pickled_and_dumped_and_have_an_attribute_for_each_field():
    life, _, _, flag, sudoku, *_ = examples()
    results = [
        *ps.solve(life, smallest=True),
        *ps.solve(flag, unique=True, forced=True),
        *ps.solve(sudoku, solutions=2, candidates=True),
        ps.search(4, densest=True),
        *ps.prove(ps.Sudoku("11" + "." * 14), "proofs", minimize=True),
    ]
    assert pickle.loads(pickle.dumps(results)) == results
    for result in results:
        for name, value in json.loads(json.dumps(result.record)).items():
            assert name in dir(ps.Result) and getattr(ps.Result, name).__doc__
            assert name in ("answer", "others") or getattr(result, name) == value
    with pytest.raises(AttributeError):
        results[0].status = "unsolvable"


def test_a_pickle_of_version_1_still_opens():
    [result] = pickle.loads((FIXTURES / "result-1.pickle").read_bytes())
    assert (result.status, result.answer.tolist(), result.instance.title) == (
        "solved",
        [[1, 2]],
        "Flag",
    )


def test_mypy_rejects_a_misspelt_attribute_or_keyword():
    Path("user.py").write_text(
        "import portfolio_solver as ps\n"
        "[puzzle] = ps.generate('sudoku', rating='easy')\n"
        "[result] = ps.solve(puzzle, unique=True)\n"
        "unique: bool | None = result.unique and puzzle.givens.size > 0\n"
        "result.uniqe\n"
        "ps.solve(puzzle, timelimit=1)\n"
        "result.errors + 1\n"
    )
    report, _, _ = mypy.api.run(["--strict", "user.py"])
    assert re.findall(r"user.py:(\d+): error", report) == ["5", "6", "7"], report


def test_every_keyword_is_documented():
    from portfolio_solver import _native

    groups = {
        "draw": ["write"],
        "reverse_life": ["solve"],
        "generate": ["life", "nonogram", "sudoku"],
    }
    for name in ps.__all__:
        item = getattr(ps, name)
        if inspect.isfunction(item) or item in (ps.Life, ps.Nonogram, ps.Sudoku):
            parameters = inspect.signature(item).parameters.values()
            keywords = [p.name for p in parameters if p.kind is p.KEYWORD_ONLY]
            keywords += [
                key for group in groups.get(name, [name]) for key in _native.keywords(group)
            ]
            assert [
                key for key in keywords if not re.search(rf"\b{key}(=\S+:|:|`) \S", item.__doc__)
            ] == []
