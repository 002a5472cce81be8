//! CaDiCaL's time on each Life encoding, by delta and population, as a Markdown table.
//!
//! Run times spread a hundredfold between boards, so each figure is a mean over several, under a cap.
#![expect(clippy::print_stdout, reason = "the table is the result")]

use std::ops::Range;
use std::time::{Duration, Instant};

use portfolio::life::{Instance, Soups};
use portfolio::probes::cadical_on;
use portfolio::race::Stop;
use portfolio_encodings::life::Style;

const BOARDS: usize = 10;
const CAP: Duration = Duration::from_secs(5);
const FAMILIES: [(u32, Range<usize>); 5] =
    [(1, 1..50), (1, 50..130), (1, 130..250), (2, 1..50), (2, 50..100)];

fn measure(boards: &[Instance], style: Style) -> String {
    let (began, mut clauses, mut solved) = (Instant::now(), 0, 0);
    for board in boards {
        let stop = Stop::default().or_at(Some(Instant::now() + CAP));
        let (size, is_solved) = cadical_on(board, style, &stop);
        (clauses, solved) = (clauses + size, solved + usize::from(is_solved));
    }
    let seconds = began.elapsed().as_secs_f64() / BOARDS as f64;
    format!("{} clauses, {seconds:.2} s, {solved} solved", clauses / BOARDS)
}

fn main() {
    println!("| delta | live cells | shared counters | direct |\n|---|---|---|---|");
    for (delta, alive) in FAMILIES {
        let fits = |board: &Instance| alive.contains(&board.target().population());
        let boards: Vec<Instance> =
            Soups::new(1).with_delta(delta).filter(fits).take(BOARDS).collect();
        let [shared, direct] =
            [Style::SharedCounters, Style::Direct].map(|style| measure(&boards, style));
        println!("| {delta} | {} to {} | {shared} | {direct} |", alive.start, alive.end - 1);
    }
}
