//! The nonogram model: blocks, clues, colours and saved cells.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use portfolio_puzzle::render::{BLACK, Rgb, WHITE, distinct_colour};
use serde::{Deserialize, Serialize};

/// The maximum number of rows, and of columns.
pub const MAX_SIDE: usize = 1000;

/// The maximum number of colours, including the background.
pub(crate) const MAX_COLOURS: usize = 32;

/// A run of cells of one colour. Consecutive blocks of the same colour need a gap between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Block {
    /// The length in cells, or `None` if the block is blotted: its length is unknown, but at least 1.
    pub length: Option<u32>,
    /// The colour number, counting from 1.
    pub colour: u8,
}

impl Block {
    /// Creates a block. A `length` of 0 makes a blotted block.
    pub fn new(length: u32, colour: u8) -> Self {
        Self { length: (length > 0).then_some(length), colour }
    }

    pub(crate) fn min_length(self) -> usize {
        self.length.unwrap_or(1) as usize
    }
}

/// Writes the block's length, or `?` if it is blotted.
impl fmt::Display for Block {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.length {
            Some(length) => length.fmt(formatter),
            None => formatter.write_str("?"),
        }
    }
}

/// The blocks of one row or column, in order.
pub type Clue = Vec<Block>;

/// The reason why a [`Puzzle`] could not be created.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidPuzzle {
    /// The number of rows (the first field) or of columns (the second) is out of range.
    #[error("the puzzle has {0} rows and {1} columns, and each must be from 1 to {MAX_SIDE}")]
    Size(usize, usize),
    /// A block's colour is out of range, or its length is 0.
    #[error("a block needs a length above 0 and a colour from 1 to {}", MAX_COLOURS - 1)]
    Block,
    /// The palette's length (the first field) is below the number of colours with the background (the second).
    #[error("the palette has {0} entries, and needs {1}: the background, and then each colour")]
    Palette(usize, usize),
}

/// The weakest kind of reasoning that solves a puzzle, or shows that it has no solution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Logic {
    /// Deduction from one row or column at a time
    Line,
    /// Trying a colour in one cell, and applying line logic to the result
    Probe,
    /// Backtracking search of any depth
    Search,
}

/// A kind of descriptive text that a file can attach to a puzzle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Credit {
    Title,
    Author,
    Copyright,
    License,
    Catalogue,
    Description,
}

/// A colour set for each cell, row by row.
pub(crate) type ColourSets = Arc<[u32]>;

/// A nonogram. Its clues may be contradictory, in which case it is unsolvable.
#[derive(Clone, Debug)]
pub struct Puzzle {
    /// The row clues, followed by the column clues.
    clues: Arc<[Clue]>,
    height: usize,
    colours: usize,
    palette: Vec<Rgb>,
    pub(crate) credits: BTreeMap<Credit, String>,
    /// The partial solution that was saved in the puzzle's file, and whether its cells count as givens.
    saved: Option<(ColourSets, bool)>,
    /// The reasoning that the puzzle needs. Every method starts with line logic and probing, so the first method to
    /// finish those sets this field.
    pub(crate) logic: OnceLock<Logic>,
}

impl Puzzle {
    /// Creates a puzzle from its row clues, top to bottom, and its column clues, left to right. The background is
    /// white, colour 1 is black, and further colours get distinct hues.
    ///
    /// # Errors
    /// Fails if the number of rows or columns is not from 1 to 1,000, or if a colour is not from 1 to 31.
    pub fn new(rows: Vec<Clue>, columns: Vec<Clue>) -> Result<Self, InvalidPuzzle> {
        let (height, width) = (rows.len(), columns.len());
        if [height, width].iter().any(|side| !(1..=MAX_SIDE).contains(side)) {
            return Err(InvalidPuzzle::Size(height, width));
        }
        let clues: Arc<[Clue]> = rows.into_iter().chain(columns).collect();
        let blocks = || clues.iter().flatten();
        let colours = blocks().map(|block| usize::from(block.colour)).max().unwrap_or(1) + 1;
        if colours > MAX_COLOURS
            || blocks().any(|block| block.colour == 0 || block.min_length() == 0)
        {
            return Err(InvalidPuzzle::Block);
        }
        let palette =
            [WHITE, BLACK].into_iter().chain((0..colours - 2).map(distinct_colour)).collect();
        let (credits, saved, logic) = Default::default();
        Ok(Self { clues, height, colours, palette, credits, saved, logic })
    }

    /// Sets the red, green and blue values of each colour, starting with the background.
    ///
    /// # Errors
    /// Fails if the clues use a colour that the palette lacks.
    pub fn with_palette(self, palette: Vec<Rgb>) -> Result<Self, InvalidPuzzle> {
        let is_blank = self.clues.iter().all(Vec::is_empty);
        if palette.len() < self.colours - usize::from(is_blank) {
            return Err(InvalidPuzzle::Palette(palette.len(), self.colours));
        }
        Ok(Self { palette, ..self })
    }

    /// Sets the title.
    #[must_use]
    pub fn with_title(mut self, title: &str) -> Self {
        self.credits.insert(Credit::Title, title.into());
        self
    }

    /// Returns the title, if there is one.
    pub fn title(&self) -> Option<&str> {
        self.credits.get(&Credit::Title).map(String::as_str)
    }

    /// Returns the red, green and blue values of each colour, starting with the background.
    pub fn palette(&self) -> Vec<Rgb> {
        (0..self.colours as u8).map(|colour| self.rgb(colour)).collect()
    }

    /// Attaches saved cells, ignoring any colours that the puzzle lacks. Returns `None` unless `allowed` has exactly
    /// one colour set per cell, and each set contains one of the puzzle's colours.
    pub(crate) fn with_saved(self, allowed: &[u32], are_givens: bool) -> Option<Self> {
        let allowed =
            ColourSets::from_iter(allowed.iter().map(|colours| colours & self.all_colours()));
        let is_valid = allowed.len() == self.area() && !allowed.contains(&0);
        let restricts_a_cell = allowed.iter().any(|&colours| colours != self.all_colours());
        is_valid.then(|| Self { saved: restricts_a_cell.then_some((allowed, are_givens)), ..self })
    }

    pub(crate) fn saved(&self) -> Option<&[u32]> {
        self.saved.as_ref().map(|(allowed, _)| &allowed[..])
    }

    /// Returns the saved cells if they are givens, which every solution must agree with.
    pub(crate) fn givens(&self) -> Option<&[u32]> {
        self.saved().filter(|_| matches!(self.saved, Some((_, true))))
    }

    /// Returns the index and colour set of each cell that the givens restrict.
    pub(crate) fn given_cells(&self) -> impl Iterator<Item = (usize, u32)> {
        let cells = self.givens().unwrap_or_default().iter().copied().enumerate();
        cells.filter(|&(_, colours)| colours != self.all_colours())
    }

    /// Returns the colour set that contains all of the puzzle's colours.
    pub(crate) fn all_colours(&self) -> u32 {
        u32::MAX >> (MAX_COLOURS - self.colours)
    }

    /// Returns the row clues, top to bottom.
    pub fn rows(&self) -> &[Clue] {
        &self.clues[..self.height]
    }

    /// Returns the column clues, left to right.
    pub fn columns(&self) -> &[Clue] {
        &self.clues[self.height..]
    }

    /// Returns the clue of every line: first the rows, then the columns.
    pub(crate) fn clues(&self) -> &[Clue] {
        &self.clues
    }

    pub(crate) fn height(&self) -> usize {
        self.height
    }

    pub(crate) fn width(&self) -> usize {
        self.clues.len() - self.height
    }

    pub(crate) fn area(&self) -> usize {
        self.height * self.width()
    }

    /// Returns the number of colours including the background, which is at least 2.
    pub(crate) fn colours(&self) -> usize {
        self.colours
    }

    pub(crate) fn rgb(&self, colour: u8) -> Rgb {
        self.palette.get(usize::from(colour)).copied().unwrap_or(BLACK)
    }

    /// Returns the indices of the cells in `line`.
    pub(crate) fn cells_of(
        &self,
        line: usize,
    ) -> impl ExactSizeIterator<Item = usize> + Clone + use<> {
        let (first, step, count) = match line.checked_sub(self.height) {
            None => (line * self.width(), 1, self.width()),
            Some(column) => (column, self.width(), self.height),
        };
        (0..count).map(move |position| first + position * step)
    }

    /// Returns a name for `line` such as `row 3` or `column 7`, counting from 1.
    pub(crate) fn line_name(&self, line: usize) -> String {
        match line.checked_sub(self.height) {
            None => format!("row {}", line + 1),
            Some(column) => format!("column {}", column + 1),
        }
    }
}
