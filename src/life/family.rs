//! Life for the commands.

use super::formats::{self, AnswerWriter, Boards, Contest, Layout, Tag};
use super::methods::Trivial;
use super::score::ScoreByDelta;
use super::{Board, Instance, Life, Soups, picture};
use crate::Grid;
use crate::claim::Claim;
use crate::family::{Entries, Evidence, Family, Overrides};
use crate::input::Lines;
use crate::output::Format;
use crate::race::{Cost, Method, Outcome};
use crate::render::counted;
use crate::sat::SplrCommand;

impl Family for Life {
    const NAME: &'static str = "life";
    const NOUN: &'static str = "board";
    const INPUT_FORMATS: &'static [&'static str] = &["kaggle-2020", "kaggle-2013"];
    const OUTPUT_FORMATS: &'static [Format] = &[Format::Rle, Format::Jsonl, Format::Csv];

    type Tag = Tag;
    type Writer = AnswerWriter;
    type Score = ScoreByDelta;

    fn methods(splr: Option<SplrCommand>) -> Vec<Box<dyn Method<Self>>> {
        super::methods(splr)
    }

    fn fallback() -> Option<Box<dyn Method<Self>>> {
        Some(Box::new(Trivial))
    }

    fn recognises(line: &[u8], _: bool) -> Option<Evidence> {
        formats::names_cells(line, "stop").then_some(Evidence::Proof)
    }

    fn read(lines: Lines, overrides: &Overrides) -> Entries<Self> {
        Box::new(Boards::read(lines, overrides))
    }

    /// Contest boards of every delta, sparse enough that a run with no time limit ends by itself.
    fn sample() -> Vec<u8> {
        let boards = (1..).zip([150, 40, 24, 18, 14]).flat_map(|(delta, most_alive)| {
            let soups = Soups::new(u64::from(delta)).with_delta(delta);
            let is_sparse = move |board: &Instance| board.target().population() <= most_alive;
            let is_moving =
                |board: &Instance| board.run(board.target()).as_ref() != Ok(board.target());
            soups.filter(is_sparse).filter(is_moving).take(4)
        });
        let mut text = Vec::new();
        // Writing to memory cannot fail.
        let _ =
            formats::write_boards(&mut text, Layout { contest: Contest::Of2020, side: 25 }, boards);
        text
    }

    /// A submission has one header, so its boards must all have the first one's layout.
    fn screen(entries: Entries<Self>, output: Format) -> Entries<Self> {
        let mut first = None;
        Box::new(entries.map(move |(tag, instance)| {
            let layout = tag.layout.filter(|_| output == Format::Csv && instance.is_ok());
            match layout.map(|layout| (layout, *first.get_or_insert(layout))) {
                Some((layout, first)) if layout != first => {
                    let message = tag.label.blame(format!(
                        "the board is {layout}, and the submission {first}: write .jsonl"
                    ));
                    (tag, Err(message))
                }
                _ => (tag, instance),
            }
        }))
    }

    /// A submission may open with a title, so any line will do.
    fn recognises_answers(_: &[u8]) -> bool {
        true
    }

    fn read_answers(lines: Lines) -> Result<Vec<Claim>, String> {
        formats::read_answers(lines)
    }

    fn to_grid(board: &Board) -> Grid {
        Grid::from_fn(board.height(), board.width(), |row, column| board.get(row, column).into())
    }

    fn from_grid(grid: &Grid) -> Result<Board, String> {
        if grid.cells().iter().any(|&cell| cell > 1) {
            return Err("the answer is not a rectangle of 0s and 1s".into());
        }
        let width = grid.width();
        Ok(Board::from_fn(grid.height(), width, |row, column| {
            grid.cells()[row * width + column] == 1
        }))
    }

    fn check_terms(instance: &Instance, claim: &Claim) -> Result<(), String> {
        match claim.terms.delta.filter(|&delta| delta != instance.delta()) {
            Some(delta) => {
                Err(format!("it is for delta {delta}, and the board's is {}", instance.delta()))
            }
            None => Ok(()),
        }
    }

    fn caption(instance: &Instance) -> String {
        format!("delta {}", instance.delta())
    }

    fn remark(_: &Instance, outcome: &Outcome<Board>) -> Option<String> {
        outcome
            .best
            .as_ref()
            .filter(|best| best.cost() > 0)
            .map(|best| counted(best.cost() as usize, "wrong cell"))
    }

    fn describe_cost(cost: Cost) -> Option<String> {
        Some(format!("{} left", counted(cost as usize, "wrong cell")))
    }

    fn picture(instance: &Instance, outcome: &Outcome<Board>, columns: usize) -> Option<String> {
        picture::beside_target(instance, outcome.best.as_ref()?.answer(), columns)
    }
}
