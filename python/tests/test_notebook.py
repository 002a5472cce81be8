"""Tests of `reverse_life` on data frames and flat rows, with warm starts and submissions."""

import contextlib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from helpers import command, soups, step

import portfolio_solver as ps


@pytest.mark.parametrize("boundary", ["torus", "dead"])
@pytest.mark.parametrize("limit", [0.0001, 0.5])
@pytest.mark.filterwarnings("ignore:.*left unread")
def test_a_data_frame_gives_a_whole_submission_with_its_own_ids(boundary, limit):
    ps.write(ps.generate("life", 6, seed=1, size=10, boundary=boundary), "made.csv")
    frame = pd.read_csv("made.csv").assign(id=range(50006, 50000, -1))
    frame.to_csv("test.csv", index=False)
    shuffled = frame.set_index("id").sample(frac=1, axis=1, random_state=1).convert_dtypes()
    starts, errors = ps.reverse_life(shuffled, time_limit=limit, output="submission.csv")

    submission = pd.read_csv("submission.csv")
    assert submission.id.tolist() == frame.id.tolist()
    assert np.array_equal(submission.drop(columns="id"), starts)
    checked = ps.verify(ps.read("test.csv"), "submission.csv")
    assert checked and checked.mean_error == errors.sum() / 600
    assert ps.verify(ps.read("test.csv"), starts) == checked
    assert ps.verify(ps.read("test.csv"), submission[::-1]) == checked
    assert command("verify", "test.csv", "--answers=submission.csv").returncode == 0

    _, resumed = ps.reverse_life(frame, starts=submission[::-1], methods="trivial")
    assert (resumed <= errors).all()


@pytest.mark.parametrize("shape", [(5, 25, 25), (5, 625)])
def test_a_warm_start_is_kept_if_nothing_beats_it(shape):
    truth = soups(5, 25, 3)
    stops = step(step(truth))
    _, cold = ps.reverse_life(stops.reshape(shape), 2, methods="trivial")
    starts, errors = ps.reverse_life(
        stops.reshape(shape), 2, starts=truth.reshape(shape) > 0.5, methods="trivial"
    )
    assert cold.all() and not errors.any()
    assert np.array_equal(starts, truth.reshape(shape))


def test_a_training_frame_s_starts_are_not_used_unless_they_are_passed():
    truth = soups(2, 9, 2)
    cells = {"start": truth.reshape(2, 81), "stop": step(truth).reshape(2, 81)}
    frame = pd.concat(
        [pd.DataFrame(rows).add_prefix(f"{name}_") for name, rows in cells.items()], axis=1
    )
    assert ps.reverse_life(frame, 1, methods="trivial")[1].all()
    assert not ps.reverse_life(frame, 1, starts=frame, methods="trivial")[1].any()
    with pytest.raises(ValueError, match="square board"):
        ps.reverse_life(frame.drop(columns="stop_7"), 1)
    with pytest.raises(ValueError, match="from 0 to 1"):
        ps.reverse_life(frame.assign(stop_7=np.nan), 1)
    with pytest.raises(ValueError, match="different id"):
        ps.reverse_life(frame.assign(id=3), 1)


def test_a_result_for_another_board_is_not_scored():
    boards = ps.generate("life", 2, seed=1, size=8, delta=1)
    with pytest.raises(ValueError, match="another board"):
        ps.verify(boards, ps.solve(boards)[::-1])


def test_known_cells_hold_in_the_answer():
    [truth] = soups(1, 8, 1)
    known = np.where(np.arange(8) < 5, truth, np.nan)
    board = ps.Life(step(truth), 1, "torus", known=known)
    assert len(board.known) == 40 and board == ps.Life(board.target, 1, "torus", known=board.known)
    [result] = ps.solve(board, time_limit=30)
    assert result.errors == 0 and np.array_equal(result.answer[:, :5], truth[:, :5])


@pytest.mark.parametrize("limit", [0.01, 0.03, 0.1, 0.5])
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_earlier_answers_survive_a_run_that_is_too_short_to_reach_them(limit):
    truth = soups(3000, 25, 3)
    stops = step(truth)
    ps.reverse_life(stops, 1, starts=truth, methods="trivial", output="best.csv")
    before = Path("best.csv").read_bytes()
    with contextlib.suppress(TimeoutError):
        _, errors = ps.reverse_life(stops, 1, from_="best.csv", output="best.csv", time_limit=limit)
        assert not errors.any()
    assert ps.verify([ps.Life(stop, 1, "torus") for stop in stops], "best.csv").exact == 3000
    assert len(Path("best.csv").read_bytes()) == len(before)
