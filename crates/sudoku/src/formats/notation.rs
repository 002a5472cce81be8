//! The notations for a cell's value: digits, letters or numbers, and the usual symbols for a blank.

use compact_str::{CompactString, ToCompactString};
use portfolio_puzzle::Grid;

use crate::sliced::CELLS;
use crate::{Puzzle, Shape};

/// The text of one cell, before the notation is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Symbol {
    Blank,
    Number(u8),
    /// A letter of either case, counted from 0 for A.
    Letter(u8),
    Other(char),
    /// An error value, such as `#N/A` or `NaN`.
    Error(&'static str),
}

/// `x` is a blank in any grid that is too small to need it as a letter.
const X: Symbol = Symbol::Letter(b'x' - b'a');

impl Symbol {
    pub(super) fn of(character: char) -> Self {
        match character {
            '.' | '-' | '_' | '*' | '?' | '·' | '•' | '□' | ' ' => Self::Blank,
            '0'..='9' => Self::Number(character as u8 - b'0'),
            'a'..='z' | 'A'..='Z' => Self::Letter(character.to_ascii_lowercase() as u8 - b'a'),
            _ => Self::Other(character),
        }
    }

    /// Returns whether the symbol means a blank in a 9x9.
    pub(super) fn is_blank(self) -> bool {
        matches!(self, Self::Blank | Self::Number(0) | X)
    }

    /// Returns whether the symbol is a number or a blank, as all those of a 9x9 are.
    pub(super) fn is_plain(self) -> bool {
        self.is_blank() || matches!(self, Self::Number(_))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Notation {
    /// 1 to 9, then A onwards.
    FromOne,
    /// 0 to 9, then A onwards, as in hexadecimal. The symbol 0 is digit 1.
    FromZero,
    /// Letters only. A is digit 1.
    Letters,
    /// Decimal numbers, separated by spaces.
    Numbers,
}

/// The index of a cell whose symbol is invalid, and the error message.
pub(super) type SymbolError = (usize, String);

impl Notation {
    pub(crate) fn usual(shape: Shape) -> Self {
        if shape.side() > 9 { Self::Numbers } else { Self::FromOne }
    }

    fn detect(symbols: &[Symbol], shape: Shape) -> Self {
        let side = shape.side();
        let has = |test: fn(Symbol) -> bool| symbols.iter().copied().any(test);
        let highest_from_one = Symbol::Letter(side.saturating_sub(10) as u8);
        let zero_is_a_digit = symbols.contains(&Symbol::Number(0))
            && !symbols.contains(&highest_from_one)
            && symbols.iter().filter(|&&symbol| symbol == Symbol::Number(0)).count() <= side;
        if !has(|symbol| matches!(symbol, Symbol::Letter(_)) && symbol != X) {
            Self::usual(shape)
        } else if !has(|symbol| matches!(symbol, Symbol::Number(1..))) {
            Self::Letters
        } else if side == Shape::MAX_SIDE || (side > 10 && zero_is_a_digit) {
            Self::FromZero
        } else {
            Self::FromOne
        }
    }

    /// Detects the notation and builds the puzzle. `symbols` must have one entry for each cell of `shape`.
    pub(super) fn read_puzzle(symbols: &[Symbol], shape: Shape) -> Result<Puzzle, SymbolError> {
        let notation = Self::detect(symbols, shape);
        let puzzle = Puzzle::new(shape, notation.read(symbols, shape)?);
        let mut puzzle = puzzle.map_err(|cause| (0, cause.to_string()))?;
        puzzle.notation = notation;
        Ok(puzzle)
    }

    pub(super) fn read(self, symbols: &[Symbol], shape: Shape) -> Result<Grid, SymbolError> {
        let side = shape.side();
        let digit = |(cell, &symbol): (usize, &Symbol)| {
            let digit = match (symbol, self) {
                (Symbol::Blank, _) => Some(0),
                (Symbol::Number(number), Self::FromZero) => number.checked_add(1),
                (Symbol::Number(number), _) => Some(number),
                (Symbol::Letter(letter), Self::FromOne) => Some(letter + 10),
                (Symbol::Letter(letter), Self::FromZero) => Some(letter + 11),
                (Symbol::Letter(letter), Self::Letters) => Some(letter + 1),
                _ => None,
            };
            let digit = digit.filter(|&digit| usize::from(digit) <= side);
            digit
                .or((symbol == X).then_some(0))
                .ok_or_else(|| (cell, describe_bad_symbol(symbol, cell, shape)))
        };
        let digits: Result<Vec<u8>, SymbolError> = symbols.iter().enumerate().map(digit).collect();
        Ok(Grid::from_cells(side, &digits?))
    }

    /// Returns the text of `digit`, or `.` for 0.
    pub(crate) fn symbol(self, digit: u8) -> CompactString {
        match self {
            Self::Numbers if digit > 0 => digit.to_compact_string(),
            _ => char::from(self.character(digit)).to_compact_string(),
        }
    }

    #[inline]
    fn character(self, digit: u8) -> u8 {
        let place = digit.wrapping_sub(u8::from(self == Self::FromZero));
        match (digit, self) {
            (0, _) => b'.',
            (_, Self::Letters) => digit.wrapping_add(b'A' - 1),
            _ => place.wrapping_add(if place < 10 { b'0' } else { b'A' - 10 }),
        }
    }

    /// Appends the text of all `digits` to `line`.
    #[inline]
    pub(super) fn write(self, line: &mut Vec<u8>, digits: &[u8]) {
        match self {
            // With a known length, the usual case compiles to vector code.
            Self::FromOne if let Some(digits) = digits.as_array::<CELLS>() => {
                let mut characters = [0; CELLS];
                for (character, digit) in characters.iter_mut().zip(digits) {
                    *character = if *digit == 0 { b'.' } else { b'0'.wrapping_add(*digit) };
                }
                line.extend_from_slice(&characters);
            }
            Self::FromOne | Self::FromZero | Self::Letters => {
                line.extend(digits.iter().map(|&digit| self.character(digit)));
            }
            Self::Numbers => {
                let numbers = Vec::from_iter(digits.iter().map(|&digit| self.symbol(digit)));
                line.extend(numbers.join(" ").bytes());
            }
        }
    }
}

fn describe_bad_symbol(symbol: Symbol, cell: usize, shape: Shape) -> String {
    let source_text = match symbol {
        Symbol::Blank => '.'.to_string(),
        Symbol::Number(number) => number.to_string(),
        Symbol::Letter(letter) => char::from(b'A' + letter).to_string(),
        Symbol::Other(character) => character.to_string(),
        Symbol::Error(value) => value.into(),
    };
    let (place, side) = (shape.name_of(cell), shape.side());
    format!("\"{source_text}\" at {place} is not a valid digit or blank in a {side}x{side} sudoku")
}
