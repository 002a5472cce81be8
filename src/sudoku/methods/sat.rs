//! Sudokus for the SAT solvers.

use portfolio_encodings::sudoku::encode;

use crate::Grid;
use crate::race::Job;
use crate::sat::{Encode, Encoded};
use crate::sudoku::{Puzzle, Shape, Sudoku};

impl Encode for Sudoku {
    /// That of a grid with no givens.
    fn clause_count(puzzle: &Puzzle) -> usize {
        let shape = puzzle.shape();
        shape.side().pow(3) * (shape.box_height() + shape.box_width() + 10)
    }

    /// On a 9x9, `exact` is nearly always far faster.
    fn promise(puzzle: &Puzzle) -> f64 {
        if puzzle.shape() == Shape::CLASSIC { 0.1 } else { 1.0 }
    }

    fn encode(job: &Job<'_, Self>) -> Option<Encoded> {
        let (shape, allowed) = (job.instance().shape(), job.instance().allowed());
        let (cnf, answer) = encode(shape.box_height(), shape.box_width(), &allowed);
        Some(Encoded { cnf, answer })
    }

    fn decode(puzzle: &Puzzle, values: &[bool]) -> Grid {
        let side = puzzle.shape().side();
        let digit = |cell: &[bool]| cell.iter().position(|&holds| holds).map_or(0, |d| d as u8 + 1);
        Grid::from_cells(side, &Vec::from_iter(values.chunks_exact(side).map(digit)))
    }
}
