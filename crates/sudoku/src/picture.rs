//! Draws a sudoku, as an image or as text for a terminal.

use console::style;
use portfolio_puzzle::render::{BLACK, Figure, Rgb, Sheet, Square, WHITE};
use portfolio_puzzle::{Grid, is_in_doubt};
use portfolio_race::Backbone;

use portfolio_variants::{Rule, Variant};

use super::drawing::{self, CellContent};
use super::{Puzzle, formats};

const GIVEN_FILL: Rgb = [222; 3];
const AMBIGUOUS_FILL: Rgb = [255, 232, 160];

/// The colour of the digits that are not given, in a picture that uses shading for clues.
const SOLVED_INK: Rgb = [25, 80, 190];

pub(crate) struct Picture {
    puzzle: Puzzle,
    /// The solution, or the givens if there is no solution.
    digits: Grid,
    /// A second solution. The cells where it differs are tinted.
    second_solution: Option<Grid>,
    /// The forced cells. If they are known, all the other cells are tinted, and `second_solution` is ignored.
    backbone: Option<Backbone>,
    /// The rules to draw as figures. A standard puzzle has them only if its candidates are shown.
    variant: Option<Variant>,
    /// The rules in words, and their height in squares. They are shown only under a variant with no answer.
    rules: (Vec<Figure>, f32),
    /// Whether the givens are shaded, to tell them from the other digits.
    shades_givens: bool,
    /// Whether a variant is drawn like a standard puzzle, in black with its givens shaded.
    is_plain: bool,
}

impl Picture {
    pub(super) fn of_outcome(puzzle: &Puzzle, outcome: &portfolio_race::Outcome<Grid>) -> Self {
        let backbone = outcome.backbone.as_deref().cloned();
        let picture = Self::new(puzzle, outcome.first_two());
        let has_candidates = backbone.as_ref().is_some_and(Backbone::has_values);
        let variant = if has_candidates { puzzle.to_variant().ok() } else { picture.variant };
        Self { backbone, variant, ..picture }
    }

    pub(super) fn new(puzzle: &Puzzle, [answer, second_solution]: [Option<&Grid>; 2]) -> Self {
        let rules = |variant: &Variant| {
            drawing::draw_rules(variant, (variant.side() + 2 * drawing::margin(variant)) as f32)
        };
        Self {
            variant: puzzle.variant().cloned(),
            rules: puzzle.variant().filter(|_| answer.is_none()).map(rules).unwrap_or_default(),
            puzzle: puzzle.clone(),
            digits: answer.unwrap_or(puzzle.givens()).clone(),
            second_solution: second_solution.cloned(),
            backbone: None,
            shades_givens: answer.is_some(),
            is_plain: false,
        }
    }

    pub(super) fn without_rules(self) -> Self {
        Self { rules: Default::default(), ..self }
    }

    /// Draws the digits of an answer and the regions, but none of a variant's other clues.
    pub(super) fn compact(puzzle: &Puzzle, answer: &Grid) -> Self {
        let irregular = puzzle.variant().filter(|_| !puzzle.has_boxes());
        let variant = irregular.and_then(|variant| variant.with_clues([]).ok());
        Self { variant, is_plain: true, ..Self::new(puzzle, [Some(answer), None]) }
    }

    fn fill(&self, cell: usize) -> Rgb {
        let solutions = [Some(&self.digits), self.second_solution.as_ref()];
        match self.puzzle.givens().cells()[cell] {
            1.. => GIVEN_FILL,
            0 if is_in_doubt(cell, solutions, self.backbone.as_ref()) => AMBIGUOUS_FILL,
            0 => WHITE,
        }
    }

    fn margin(&self) -> usize {
        self.variant.as_ref().map_or(0, drawing::margin)
    }

    /// Returns what to write in each cell of a picture that is drawn as figures.
    fn contents(&self, variant: &Variant) -> Vec<CellContent> {
        let backbone = self.backbone.as_ref().filter(|backbone| backbone.has_values());
        let found = backbone.map(|backbone| formats::candidates(&self.puzzle, backbone));
        let content = |(cell, &digit): (usize, &u8)| {
            let listed = variant.clues_of(Rule::Candidates).find(|clue| clue.cells == [cell]);
            let (candidates, fill) =
                (listed.map(|clue| clue.values.clone()).unwrap_or_default(), self.fill(cell));
            match &found {
                _ if self.is_plain => CellContent { digit, ink: BLACK, fill, candidates },
                _ if fill == GIVEN_FILL => {
                    CellContent { digit, ink: BLACK, fill: WHITE, candidates }
                }
                Some(found) if fill == AMBIGUOUS_FILL => CellContent {
                    digit: 0,
                    ink: SOLVED_INK,
                    fill: WHITE,
                    candidates: found[cell].clone(),
                },
                _ => CellContent {
                    digit,
                    ink: if digit == 0 { BLACK } else { SOLVED_INK },
                    fill,
                    candidates,
                },
            }
        };
        self.digits.cells().iter().enumerate().map(content).collect()
    }

    /// Draws the grid with box-drawing characters. Returns `None` if it does not fit in `columns` terminal columns.
    pub(super) fn to_text(&self, columns: usize) -> Option<String> {
        let (shape, side) = (self.puzzle.shape(), self.puzzle.shape().side());
        // Irregular regions cannot be drawn with characters, so the whole grid is then shown as one box.
        let (box_height, box_width) = if self.puzzle.has_boxes() {
            (shape.box_height(), shape.box_width())
        } else {
            (side, side)
        };
        let width = self.puzzle.notation.symbol(side as u8).len();
        let box_columns = box_width * (width + 1) + 1;
        let border = |[left, middle, right]: [&str; 3]| {
            format!("{left}{}{right}", vec!["─".repeat(box_columns); side / box_width].join(middle))
        };
        let cell = |cell: usize| {
            let symbol = self.puzzle.notation.symbol(self.digits.cells()[cell]);
            let symbol = style(format!("{symbol:>width$}"));
            let symbol = match self.fill(cell) {
                GIVEN_FILL => symbol.bold(),
                AMBIGUOUS_FILL => symbol.yellow(),
                _ => symbol.cyan(),
            };
            // The `?` keeps ambiguous cells visible on a terminal without colour.
            let mark = if self.fill(cell) == AMBIGUOUS_FILL { '?' } else { ' ' };
            let wall = if (cell + 1).is_multiple_of(box_width) { " │" } else { "" };
            format!("{mark}{symbol}{wall}")
        };
        let row =
            |row: usize| format!("│{}\n", String::from_iter((row * side..).take(side).map(cell)));
        let band = |band: usize| String::from_iter((band * box_height..).take(box_height).map(row));
        let bands = Vec::from_iter((0..side / box_height).map(band));
        let body = bands.join(&(border(["├", "┼", "┤"]) + "\n"));
        (side / box_width * (box_columns + 1) < columns)
            .then(|| format!("{}\n{body}{}", border(["┌", "┬", "┐"]), border(["└", "┴", "┘"])))
    }
}

impl Sheet for Picture {
    fn size(&self) -> (usize, usize) {
        let width = self.digits.width() + 2 * self.margin();
        (width + self.rules.1.ceil() as usize, width)
    }

    fn margins(&self) -> (usize, usize) {
        (0, 0)
    }

    fn dark_line_spacing(&self) -> Option<(usize, usize)> {
        self.variant
            .is_none()
            .then(|| (self.puzzle.shape().box_height(), self.puzzle.shape().box_width()))
    }

    fn figures(&self) -> Option<Vec<Figure>> {
        let variant = self.variant.as_ref()?;
        Some([drawing::draw_grid(variant, &self.contents(variant)), self.rules.0.clone()].concat())
    }

    fn square(&self, row: usize, column: usize) -> Option<Square> {
        let inside = |index: usize| {
            index.checked_sub(self.margin()).filter(|&index| index < self.digits.width())
        };
        let cell = inside(row)? * self.digits.width() + inside(column)?;
        let digit = Some(self.digits.cells()[cell]).filter(|&digit| digit != 0);
        let text = digit.map(|digit| digit.to_string()).unwrap_or_default();
        let fill = if self.shades_givens { self.fill(cell) } else { WHITE };
        Some(Square { fill, text, symbol: ' ' })
    }
}
