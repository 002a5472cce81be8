import json
import os
import re
import signal
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import SMALL_SUDOKU, command, soups, step

import portfolio_solver as ps


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    root = Path(__file__).parents[2]
    (tmp_path / "examples").symlink_to(root / "examples")
    for page in ["README.md", "docs/python.md"]:
        blocks = re.findall(r"```python\n(.*?)```", (root / page).read_text(), re.DOTALL)
        assert blocks
        exec(re.sub(r"time_limit=\d+", "time_limit=1", "\n".join(blocks)), {})  # noqa: S102


@pytest.mark.parametrize("form", [np.asarray, np.ndarray.tolist, np.asfortranarray, np.bool_])
def test_a_life_target_can_be_any_array_like(form):
    [target] = soups(1, 9, 3)[:, :7]
    target = step(target)
    [result] = ps.solve(ps.Life(form(target), boundary="torus"), time_limit=30)
    assert (result.status, result.errors, result.delta) == ("solved", 0, 1)
    assert np.array_equal(step(result.answer), target)


def test_results_come_in_order_with_the_records_fields():
    instances = [
        ps.Sudoku(SMALL_SUDOKU),
        ps.Nonogram([[1], [1]], [[1], [1]]),
        ps.Sudoku("11" + "." * 14),
        ps.Nonogram([[(1, 1), (1, 2)]], np.array([[[1, 1]], [[1, 2]]])),
    ]
    sudoku, two, clash, coloured = ps.solve(instances, solutions=2)
    assert (sudoku.unique, sudoku.errors, sudoku.id) == (True, None, "1")
    assert (two.unique, two.logic) == (False, "search")
    assert np.array_equal(two.answer + two.others[0], np.ones((2, 2)))
    assert (clash.status, clash.answer) == ("unsolvable", None)
    assert coloured.record["answer"] == [[1, 2]]
    assert ps.solve([]) == []
    with pytest.raises(AttributeError):
        _ = sudoku.answers
    for drawn in [*instances, sudoku, two, clash]:
        assert ElementTree.fromstring(drawn._repr_svg_()).tag.endswith("svg")


@pytest.mark.parametrize("limit", [0.0001, 1])
@pytest.mark.filterwarnings("ignore:.*left unread")
def test_reverse_life_error_counts_are_correct_at_any_time_limit(limit):
    stops, deltas = soups(40, 20, 7), np.arange(40) % 3 + 1
    starts, errors = ps.reverse_life(stops, deltas, time_limit=limit)
    for start, stop, delta, count in zip(starts, stops, deltas, errors, strict=True):
        for _ in range(delta):
            start = step(start)
        assert (start != stop).sum() == count


def test_files_are_read_stored_and_proved_as_the_command_does(tmp_path):
    path = tmp_path / "in.rle"
    path.write_text("#N three\nx = 4, y = 3, rule = B3/S23:T4,3\n3o$o!")
    [board] = ps.read(path, delta=2)
    assert isinstance(board, ps.Life) and (board.delta, board.target.sum()) == (2, 4)
    [proof] = ps.prove(board, tmp_path / "proofs")
    assert (proof.status, proof.id, proof.source) == ("unsolvable", "three", str(path))
    assert command("verify", path, "--delta=2", "--certificate", proof.certificate).returncode == 0

    [result] = ps.solve(ps.read(path), store=tmp_path / "best.db")
    merged = command("merge", path, "--from", tmp_path / "best.db", "--json")
    assert json.loads(merged.stdout)["status"] == result.status


@pytest.mark.parametrize(
    ("error", "cause", "call"),
    [
        (ValueError, "from 0 to 1", lambda: ps.Life([[0, 2]])),
        (ValueError, "from 0 to 1", lambda: ps.Life([[0.5]])),
        (ValueError, "from 0 to 1", lambda: ps.Life([[np.nan]])),
        (ValueError, "2 dimensions", lambda: ps.Life([0, 1])),
        (TypeError, "array of numbers", lambda: ps.Life([["o"]])),
        (ValueError, "delta", lambda: ps.Life([[1]], delta=-1)),
        (ValueError, "boundary", lambda: ps.Life([[1]], boundary="sphere")),
        (ValueError, "80 cells", lambda: ps.Sudoku("1" + "." * 79)),
        (ValueError, "no digit", lambda: ps.Sudoku(np.full((4, 4), 5))),
        (TypeError, "a block", lambda: ps.Nonogram([["1"]], [[1]])),
        (ValueError, "rows", lambda: ps.Nonogram([], [])),
        (TypeError, "instances", lambda: ps.solve([SMALL_SUDOKU])),
        (TypeError, "timeout", lambda: ps.solve(ps.Sudoku(SMALL_SUDOKU), timeout=1)),
        (ValueError, "above 0", lambda: ps.solve(ps.Sudoku(SMALL_SUDOKU), time_limit=-1)),
        (ValueError, "no method", lambda: ps.solve(ps.Sudoku(SMALL_SUDOKU), methods=["magic"])),
        (ValueError, "deltas", lambda: ps.reverse_life(np.zeros((2, 3, 3)), [1, 1, 1])),
        (ValueError, "3 dimensions", lambda: ps.reverse_life(np.zeros((25, 25)), 1)),
        (TypeError, "deltas", lambda: ps.reverse_life(np.zeros((2, 3, 3)))),
        (ValueError, "shape", lambda: ps.reverse_life(np.zeros((2, 3, 3)), 1, starts=[[[0]]])),
        (ValueError, "known cell", lambda: ps.Life([[1]], known=[[2]])),
        (
            ValueError,
            "background",
            lambda: ps.Nonogram([[(1, 2)]], [[(1, 2)]], palette=["red", "blue"]),
        ),
        (ValueError, "palette", lambda: ps.Nonogram([[1]], [[1]], palette=["white", "sunset"])),
        (ValueError, "kind", lambda: ps.generate("kakuro")),
        (TypeError, "rating", lambda: ps.generate("life", rating="easy")),
        (ValueError, "cannot be used", lambda: ps.generate("nonogram", spoil=True, logic="line")),
        (ValueError, "not a sudoku", lambda: ps.rate(ps.Nonogram([[1]], [[1]]))),
        (ValueError, "one answer", lambda: ps.verify([ps.Sudoku(SMALL_SUDOKU)], [])),
    ],
)
def test_bad_input_raises_with_its_cause(error, cause, call):
    with pytest.raises(error, match=cause):
        call()


def test_every_method_runs_or_reports_why_it_is_unavailable(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "portfolio_solver.py").write_text("raise SystemExit('not the package')")
    (tmp_path / "variant.iss").write_text(".Shape~4x4.AntiKnight")
    for name, reason in ps.methods()["sudoku"].items():
        puzzle = ps.read("variant.iss") if name == "exact-variant" else ps.Sudoku(SMALL_SUDOKU)
        assert reason or ps.solve(puzzle, methods=name)[0].method == name
    assert ps.methods()["life"]["splr"] is None


def test_ctrl_c_keeps_the_best_answers_and_other_threads_run_meanwhile(capsys):
    # Restore the handler, because a shell starts background jobs with SIGINT ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.5, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(ps.Interrupted) as caught:
        ps.reverse_life(soups(4, 60, 8), 8, progress=True, time_limit=60)
    starts, errors = caught.value.results
    assert starts.shape == (4, 60, 60) and errors.shape == (4,)
    assert "of 4 settled" in capsys.readouterr().err


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_repeated_calls_leak_no_threads_processes_or_memory():
    def call(number):
        methods = "splr" if number % 100 == 0 else ["exact", "cadical"][number % 2]
        return ps.solve(ps.Sudoku(SMALL_SUDOKU), methods=methods)[0].status

    def calls(count):
        with ThreadPoolExecutor(4) as pool:
            assert set(pool.map(call, range(count))) == {"solved"}
        time.sleep(0.1)
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        return len(os.listdir("/proc/self/task")), pages * os.sysconf("SC_PAGE_SIZE")

    (threads, memory), (threads_after, memory_after) = calls(300), calls(1000)
    assert threads_after == threads and memory_after < memory + (20 << 20)
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)


def test_the_installed_command_runs_child_processes_and_sets_exit_codes(tmp_path):
    assert command("solve", "--methods=splr", input=SMALL_SUDOKU).stdout.startswith(
        SMALL_SUDOKU + ":1+:1243"
    )
    assert command("solve", "missing.csv").returncode == 2
    (tmp_path / "in.txt").write_text(SMALL_SUDOKU)
    bench = command("bench", "in.txt", "--methods=exact", "-o", "out", cwd=tmp_path)
    assert bench.returncode == 0 and (tmp_path / "out/report.html").exists()


@pytest.mark.parametrize("answers", ["submission.csv", "answers.jsonl"])
def test_answers_in_a_text_file_are_imported(tmp_path, answers):
    boards, answers = tmp_path / "test.csv", tmp_path / answers
    for words in [
        f"generate life --count 4 --size 10 --delta 1 --seed 1 -o {boards}",
        f"solve {boards} -o {answers}",
    ]:
        assert command(*words.split()).returncode == 0
    instances = ps.read(boards)

    results = ps.solve(instances[::-1], from_=answers, methods="trivial")
    assert [(result.record["id"], result.errors) for result in results] == [
        (name, 0) for name in "3210"
    ]
    stops = np.stack([instance.target for instance in instances])
    _, errors = ps.reverse_life(stops, 1, from_=answers, methods="trivial")
    assert errors.tolist() == [0] * 4
    with pytest.warns(RuntimeWarning, match="was not used"):
        ps.solve(ps.Life(np.ones((3, 3)), 1, "torus"), from_=answers, methods="trivial")


def test_the_annotated_keywords_are_those_that_the_library_declares():
    from portfolio_solver import _flags, _native

    annotations = {
        "solve": _flags.SolveFlags,
        "merge": _flags.MergeFlags,
        "prove": _flags.ProveFlags,
        "read": _flags.ReadFlags,
        "write": _flags.WriteFlags,
        "bench": _flags.BenchFlags,
        "limits": _flags.Limits,
        "life": _flags.LifeRecipe,
        "nonogram": _flags.NonogramRecipe,
        "sudoku": _flags.SudokuRecipe,
    }
    for function, annotated in annotations.items():
        assert set(_native.keywords(function)) == annotated.__optional_keys__
    assert set(_native.keywords("search")) == _flags.SearchFlags.__optional_keys__ | {"size"}


def test_an_error_names_the_keyword():
    with pytest.raises(ValueError, match=r"^`time_limit`: "):
        ps.solve(ps.Sudoku(SMALL_SUDOKU), time_limit="soon")
    with pytest.raises(ValueError, match=r"^`margin` needs `boundary` = infinite$"):
        ps.read("xs4_33", margin=1, boundary="torus")


def test_search_finds_counts_and_refuses():
    ship = ps.search(size=(16, 5), period=3, dy=1, smallest=True)
    assert (ship.problem, ship.population, ship.optimal) == ("life-search", 25, True)
    assert ship.answer.shape == (5, 16) and ship.apgcode.startswith("xq3_")
    assert ps.search(4, solutions="all").solutions == 82
    assert ps.search(4, period=4, dx=-1, dy=1, distinct=True).solutions == 1
    assert ps.search(stator="xp2_318c").population == 6
    with pytest.raises(ValueError, match="faster than light"):
        ps.search(5, dx=2)
