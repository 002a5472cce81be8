//! Reads the variants that a file of ordinary grids declares in its headings, fields and maps of regions.
//!
//! A declaration is applied only if all of it is understood. Otherwise the puzzle is refused, since solving it by fewer
//! rules would give wrong answers.

use itertools::{Itertools, iproduct};
use portfolio_variants::geometry::cell_at;
use portfolio_variants::{Clue, Rule};

use super::fpuzzles::parse_position;
use crate::{Puzzle, Shape};

const JIGSAW: &str = "jigsaw";
const KILLER: &str = "killer";
const DIAGONAL: &str = "diagonal";

/// Each variant, with the words that declare it. The words are in lower case, with spaces and "sudoku" removed.
const NAMES: &[(&str, &[&str])] = &[
    (JIGSAW, &["jigsaw", "irregular", "squiggly", "nonomino", "regions", "regionmap", "areas"]),
    (KILLER, &["killer", "cages", "cage", "killercage", "killercages"]),
    (DIAGONAL, &["diagonal", "diagonals", "x"]),
    ("windoku", &["windoku", "hyper"]),
    ("anti-knight", &["antiknight"]),
    ("anti-king", &["antiking"]),
    ("non-consecutive", &["nonconsecutive"]),
    ("thermometer", &["thermo", "thermos", "thermometer", "thermometers"]),
    ("arrow", &["arrow", "arrows"]),
    ("kropki", &["kropki"]),
    ("disjoint groups", &["disjoint", "disjointgroups"]),
    ("odd-even", &["oddeven", "evenodd", "odd", "even"]),
    ("XV", &["xv"]),
    ("sandwich", &["sandwich", "sandwichsum"]),
    ("little killer", &["littlekiller", "littlekillersum"]),
    ("skyscraper", &["skyscraper", "skyscrapers"]),
    ("X-sums", &["xsum", "xsums"]),
    ("renban", &["renban"]),
    ("whispers", &["whispers", "germanwhispers"]),
    ("palindrome", &["palindrome", "palindromes"]),
    ("quadruple", &["quadruple", "quadruples"]),
];

/// The name of a variant that is declared but not recognised.
const UNKNOWN: &str = "variant";

/// The values of a `variant` setting that mean the standard rules.
const STANDARD_NAMES: &str = "classic standard normal regular ordinary vanilla plain original traditional default none false rules apply";

/// The variants whose names cannot mean anything else, even on a line by themselves.
const UNMISTAKABLE: [&str; 5] =
    ["windoku", "anti-knight", "anti-king", "non-consecutive", "disjoint groups"];

/// The words of a declaration that say nothing about the rules.
const FILLER_WORDS: &str =
    "variant variants type rules constraint constraints true yes on sudoku sudokus puzzle puzzles";

/// What a file says about a puzzle's rules, outside its grid.
#[derive(Clone, Debug, Default)]
pub(crate) struct Declaration {
    names: Vec<&'static str>,
    /// Whether some part was not understood, and so may state a further rule.
    pub(crate) is_vague: bool,
    /// The label of each cell's region.
    regions: Option<Vec<Option<u8>>>,
    /// The cages, each in the form `12: r1c1 r1c2`.
    cages: Vec<String>,
}

impl Declaration {
    pub(crate) fn of(name: &'static str) -> Self {
        Self { names: vec![name], ..Self::default() }
    }

    /// Declares a variant whose details could not be read.
    pub(crate) fn vague(name: &'static str) -> Self {
        Self { is_vague: true, ..Self::of(name) }
    }

    pub(crate) fn of_cage(text: String) -> Self {
        Self { cages: vec![text], ..Self::of(KILLER) }
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// Returns whether the declaration names a variant, such as killer, but lacks its cages, regions or other clues.
    pub(crate) fn needs_details(&self) -> bool {
        let is_complete = |name: &&str| *name == DIAGONAL || UNMISTAKABLE.contains(name);
        !self.is_vague
            && self.regions.is_none()
            && self.cages.is_empty()
            && !self.names.iter().any(is_complete)
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.names.extend(other.names);
        self.is_vague |= other.is_vague || self.regions.is_some() && other.regions.is_some();
        self.regions = self.regions.take().or(other.regions);
        self.cages.extend(other.cages);
    }

    pub(crate) fn merge_map(&mut self, map: RegionMap) {
        match map {
            RegionMap::Boxes => self.names.retain(|&name| name != JIGSAW),
            RegionMap::Jigsaw(labels) => {
                self.merge(Self { regions: Some(labels), ..Self::of(JIGSAW) })
            }
            RegionMap::Cages => self.merge(Self::vague(KILLER)),
        }
    }

    /// Adds the declared rules to a puzzle.
    pub(crate) fn apply(&self, mut puzzle: Puzzle) -> Result<Puzzle, String> {
        let side = puzzle.shape().side();
        for &name in self.names.iter().unique() {
            let rule = |rule| Some(vec![Clue::global(rule)]);
            let clues = match name {
                _ if self.is_vague => None,
                JIGSAW => self.regions.as_ref().map(|_| Vec::new()),
                KILLER if !self.cages.is_empty() => {
                    self.cages.iter().map(|cage| parse_cage(side, cage)).collect()
                }
                DIAGONAL => Some(diagonals().into()),
                "windoku" => windows(side),
                "anti-knight" => rule(Rule::AntiKnight),
                "anti-king" => rule(Rule::AntiKing),
                "disjoint groups" => rule(Rule::DisjointGroups),
                "non-consecutive" => rule(Rule::NonConsecutive),
                _ => None,
            };
            let unreadable = || {
                format!(
                    "the file declares a {name} sudoku, but its rules cannot all be read from this notation, or there may be further ones: use f-puzzles JSON or a link"
                )
            };
            puzzle = puzzle
                .with_clues(clues.ok_or_else(unreadable)?)
                .map_err(|cause| cause.to_string())?;
        }
        match &self.regions {
            Some(regions) => puzzle.with_regions(regions).map_err(|cause| cause.to_string()),
            None => Ok(puzzle),
        }
    }
}

pub(super) fn diagonals() -> [Clue; 2] {
    [Rule::RisingDiagonal, Rule::FallingDiagonal].map(Clue::global)
}

/// Returns the four extra regions of a windoku, or `None` unless the grid is a 9x9.
pub(super) fn windows(side: usize) -> Option<Vec<Clue>> {
    let window = |(top, left): (usize, usize)| {
        let cells =
            iproduct!(top..top + 3, left..left + 3).map(|(row, column)| row * side + column);
        Clue::new(Rule::ExtraRegion, cells.collect_vec(), [])
    };
    (side == 9).then(|| iproduct!([1, 5], [1, 5]).map(window).collect())
}

/// Parses a sum and the names of its cells, as in `12: r1c1 r1c2`.
fn parse_cage(side: usize, text: &str) -> Option<Clue> {
    let mut words = text
        .split(|c: char| c.is_whitespace() || ":=,".contains(c))
        .filter(|word| !word.is_empty());
    let sum: u32 = words.next()?.parse().ok()?;
    let cell = |name| parse_position(name).and_then(|(row, column)| cell_at(side, row, column));
    Some(Clue::new(Rule::Cage, words.map(cell).collect::<Option<Vec<_>>>()?, [sum]))
}

/// Returns the variant that a heading or a field names.
pub(crate) fn named(words: &str) -> Option<&'static str> {
    let letters = String::from_iter(words.chars().filter(|c| c.is_alphanumeric()))
        .to_lowercase()
        .replace("sudoku", "");
    NAMES.iter().find(|(_, names)| names.contains(&letters.as_str())).map(|(variant, _)| *variant)
}

/// Returns the variant that a line declares, as `Variant: killer`, `Diagonals=true` and `Sudoku X` do. A word by itself
/// is not enough: "killer" is also a grade, and "diagonal" a symmetry.
pub(crate) fn declared_by(line: &str) -> Option<Declaration> {
    // The line may also hold the puzzle itself.
    let is_grid = |word: &str| word.len() >= 16 && !word.contains(char::is_alphabetic);
    let line = line.split_whitespace().filter(|word| !is_grid(word)).join(" ").to_lowercase();
    let words = Vec::from_iter(
        line.split(|c: char| !c.is_alphanumeric() && c != '-').filter(|word| !word.is_empty()),
    );
    let is_title = line.contains("sudoku") || line.trim_end().ends_with(':');
    if let Some(name) = named(&line).filter(|name| is_title || UNMISTAKABLE.contains(name)) {
        return Some(Declaration::of(name));
    }
    if let Some((key, value)) = line.split_once([':', '='])
        && key.trim_matches(|c: char| !c.is_alphabetic()) == "variant"
        && let Some(name) = of_setting("variant", value)
            .filter(|&name| name != UNKNOWN || !words.iter().any(|word| named(word).is_some()))
    {
        return Some(Declaration::of(name));
    }
    let name = words.iter().tuple_windows().find_map(|(key, value)| match *value {
        "sudoku" | "sudokus" => named(key).filter(|_| !["x", "even", "odd"].contains(key)),
        _ => of_setting(key, value).filter(|&name| name != UNKNOWN),
    })?;
    let is_understood = |word: &&str| {
        !word.contains(char::is_alphabetic)
            || named(word) == Some(name)
            || FILLER_WORDS.split(' ').contains(word)
    };
    Some(Declaration { is_vague: !words.iter().all(is_understood), ..Declaration::of(name) })
}

/// Returns the variant that a key and its value declare.
pub(crate) fn of_setting(key: &str, value: &str) -> Option<&'static str> {
    match (key, value) {
        ("variant", _) if named(value).is_none() => {
            let is_standard = |word: &str| {
                word.len() < 3
                    || word == "sudoku"
                    || STANDARD_NAMES.split(' ').any(|name| name == word)
            };
            (!value.split(|c: char| !c.is_alphabetic()).all(is_standard)).then_some(UNKNOWN)
        }
        ("variant" | "variants" | "type" | "rules" | "constraint" | "constraints", _) => {
            named(value)
        }
        (_, "true" | "yes" | "on") => named(key),
        _ => None,
    }
}

/// The meaning of a grid whose symbols label regions rather than digits.
#[derive(Clone, PartialEq, Eq)]
pub(crate) enum RegionMap {
    /// The regions are the standard boxes.
    Boxes,
    /// Each region has one cell for each digit. These are the cells' labels.
    Jigsaw(Vec<Option<u8>>),
    /// The regions are smaller, as cages are.
    Cages,
}

/// Classifies `cells` as a region map, or returns `None` if they are not one. In a map most cells equal a neighbour,
/// while in a solution none does. Regions that are whole rows or columns add no rule, so they do not make a map.
pub(crate) fn region_map_in<T: PartialEq>(cells: &[T]) -> Option<RegionMap> {
    let shape = Shape::of_area(cells.len())?;
    let side = shape.side();
    let across =
        cells.chunks(side).flat_map(|row| row.windows(2)).filter(|pair| pair[0] == pair[1]).count();
    let down = cells.iter().zip(&cells[side..]).filter(|(above, below)| above == below).count();
    let size_of = |symbol: &T| cells.iter().filter(|&cell| cell == symbol).count();
    if across.min(down) == 0
        || 2 * (across + down) < cells.len()
        || cells.iter().any(|cell| size_of(cell) > side)
    {
        return None;
    }
    let is_in_its_box = |cell: usize| {
        let (row, column) = (cell / side, cell % side);
        cells[cell]
            == cells[(row - row % shape.box_height()) * side + column - column % shape.box_width()]
    };
    if !cells.iter().all(|cell| size_of(cell) == side) {
        return Some(RegionMap::Cages);
    }
    Some(if (0..cells.len()).all(is_in_its_box) {
        RegionMap::Boxes
    } else {
        let label = |symbol: &T| u8::try_from(cells.iter().position(|cell| cell == symbol)?).ok();
        RegionMap::Jigsaw(cells.iter().map(label).collect())
    })
}
