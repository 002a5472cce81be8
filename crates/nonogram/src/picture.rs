//! Draws a nonogram on squared paper, with the clues in the margins and the answer in the grid.

use portfolio_puzzle::render::{BLACK, Rgb, Sheet, Square, WHITE};
use portfolio_puzzle::{Grid, is_in_doubt};
use portfolio_race::Backbone;

use super::{Block, Clue, Puzzle};

/// The background of the clues in a black-and-white puzzle. On black they would look like filled cells.
const CLUE_BACKGROUND: Rgb = [238; 3];

/// The colour that is blended into a cell on which solutions may differ.
const UNCERTAIN_TINT: Rgb = [255, 190, 40];

/// The character for each colour in plain-text output, starting with the background.
const SYMBOLS: &str = "·█▒░%@*+=&oxabcdefghijkmnpqrstuv";

pub(crate) fn symbol_of(colour: u8) -> char {
    SYMBOLS.chars().nth(colour.into()).unwrap_or('#')
}

pub(crate) struct Picture {
    puzzle: Puzzle,
    answer: Option<Grid>,
    /// A second solution. The cells where it differs are shaded, and marked `?`.
    other: Option<Grid>,
    /// The forced cells, if known. All other cells are then marked, and `other` is not used.
    backbone: Option<Backbone>,
    /// The height of the top margin and the width of the left margin, in squares.
    margins: (usize, usize),
}

impl Picture {
    pub(super) fn new(puzzle: &Puzzle, [answer, other]: [Option<&Grid>; 2]) -> Self {
        // A clue with more blocks than its line has cells is cut off at the start.
        let margin = |clues: &[Clue], line_length: usize| {
            clues.iter().map(Vec::len).max().unwrap_or(0).min(line_length)
        };
        Self {
            puzzle: puzzle.clone(),
            answer: answer.cloned(),
            other: other.cloned(),
            backbone: None,
            margins: (
                margin(puzzle.columns(), puzzle.height()),
                margin(puzzle.rows(), puzzle.width()),
            ),
        }
    }

    pub(super) fn without_clues(self) -> Self {
        Self { margins: (0, 0), ..self }
    }

    pub(super) fn with_backbone(self, backbone: Option<&Backbone>) -> Self {
        Self { backbone: backbone.filter(|_| self.answer.is_some()).cloned(), ..self }
    }

    /// Returns the margin square that lies `distance` squares from the grid. A clue's last block is at distance 0.
    fn clue_square(&self, clue: &[Block], distance: usize) -> Option<Square> {
        // A line with no blocks gets a 0, so that nobody takes its clue to be missing.
        if clue.is_empty() && distance == 0 {
            return Some(Square { fill: CLUE_BACKGROUND, text: "0".into(), symbol: ' ' });
        }
        let block = clue.iter().nth_back(distance)?;
        let fill = Some(self.puzzle.rgb(block.colour))
            .filter(|&fill| fill != BLACK || self.puzzle.colours() > 2);
        Some(Square { fill: fill.unwrap_or(CLUE_BACKGROUND), text: block.to_string(), symbol: ' ' })
    }

    fn cell_square(&self, cell: usize) -> Square {
        let given = self
            .puzzle
            .givens()
            .map(|givens| givens[cell])
            .filter(|colours| colours.is_power_of_two());
        let answered = self.answer.as_ref().map(|answer| answer.cells()[cell]);
        let colour = answered.or(given.map(|colours| colours.ilog2() as u8));
        // An open cell is white even if the background is not, so that it can be coloured in.
        let fill = colour.map_or(WHITE, |colour| self.puzzle.rgb(colour));
        let symbol = symbol_of(colour.unwrap_or(0));
        if is_in_doubt(cell, [self.answer.as_ref(), self.other.as_ref()], self.backbone.as_ref()) {
            let fill =
                std::array::from_fn(|channel| fill[channel].midpoint(UNCERTAIN_TINT[channel]));
            return Square { fill, text: "?".into(), symbol };
        }
        let is_crossed = given == Some(1) && answered.is_none();
        Square { fill, text: if is_crossed { "×" } else { "" }.into(), symbol }
    }
}

impl Sheet for Picture {
    fn size(&self) -> (usize, usize) {
        (self.margins.0 + self.puzzle.height(), self.margins.1 + self.puzzle.width())
    }

    fn margins(&self) -> (usize, usize) {
        self.margins
    }

    /// Without clues, only the border is dark, so that no lines cut through the picture.
    fn dark_line_spacing(&self) -> Option<(usize, usize)> {
        Some(if self.margins == (0, 0) { self.size() } else { (5, 5) })
    }

    fn square(&self, y: usize, x: usize) -> Option<Square> {
        let (top, left) = self.margins;
        match (y.checked_sub(top), x.checked_sub(left)) {
            (Some(row), Some(column)) => Some(self.cell_square(row * self.puzzle.width() + column)),
            (Some(row), None) => self.clue_square(&self.puzzle.rows()[row], left - 1 - x),
            (None, Some(column)) => self.clue_square(&self.puzzle.columns()[column], top - 1 - y),
            // The corner shows a background that is not white, which an unsolved grid would otherwise hide.
            (None, None) => Some(self.puzzle.rgb(0))
                .filter(|&fill| fill != WHITE && (y + 1, x + 1) == (top, left))
                .map(|fill| Square { fill, text: String::new(), symbol: ' ' }),
        }
    }
}
