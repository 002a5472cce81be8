//! Life for the SAT solvers.

use portfolio_encodings::life::{self as encoding, History, Outside, Style};

use crate::life::instance::Region;
use crate::life::{Board, Instance, Life};
use crate::race::Job;
use crate::sat::{Encode, Encoded};

/// With shared counters, under Conway's rule.
const CLAUSES_A_CELL: usize = 60;

impl Encode for Life {
    fn clause_count(instance: &Instance) -> usize {
        instance.regions().skip(1).map(|region| region.height * region.width * CLAUSES_A_CELL).sum()
    }

    /// Each further step, and each further live cell, makes the formula harder.
    fn promise(instance: &Instance) -> f64 {
        let further_steps = f64::from(instance.delta() - 1);
        let crowding = 4.0 + instance.target().population() as f64 / 3.0;
        (1.0 + further_steps.powf(1.5) * crowding).recip()
    }

    fn encode(job: &Job<'_, Self>) -> Option<Encoded> {
        Some(encode(job.instance(), Style::SharedCounters))
    }

    fn decode(instance: &Instance, values: &[bool]) -> Board {
        let (height, width) = instance.target().size();
        Board::from_fn(height, width, |row, column| values[row * width + column])
    }
}

pub(crate) fn encode(instance: &Instance, style: Style) -> Encoded {
    let rule =
        [false, true].map(|alive| std::array::from_fn(|n| instance.rule().lives(alive, n as u8)));
    let outside = if instance.wraps() { Outside::Wrapped } else { Outside::Dead };
    let convert =
        |Region { top, left, height, width }| encoding::Region::new(top, left, height, width);
    let mut ancestors: Vec<encoding::Region> = instance.regions().map(convert).collect();
    let last = ancestors.remove(instance.delta() as usize);
    let target = |row: isize, column: isize| instance.required(row as usize, column as usize);
    let (cnf, answer) = History::new(rule, outside, ancestors, last).encode(style, target);
    Encoded { cnf, answer }
}
