//! The driver that the sudoku tools share. It processes the input in batches, on all threads, and keeps results in
//! order.

use std::io::Write;

use portfolio_puzzle::error::Error;
use portfolio_race::{Options, Stop};
use portfolio_sudoku::Puzzle;
use portfolio_sudoku::sliced::BatchSolver;
use portfolio_sudoku_lab::difficulty::ProperPuzzle;
use portfolio_sudoku_lab::{Classic, UniquePuzzle, solve_each};
use rayon::prelude::*;

use super::feed::{Feed, Line, Subject};
use crate::api::event::Reporter;
use crate::api::input::Input;
use crate::api::output::Output;
use crate::api::registry::PuzzleKind;
use crate::api::runner::Runner;
use crate::api::sources::Sources;

/// A summary of one run of a sudoku tool.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ToolReport {
    /// The number of puzzles written.
    pub written: usize,
    /// The number of puzzles that failed [`check_minimal`](super::check_minimal).
    pub redundant: usize,
    /// The number of [`Event::Error`](crate::Event::Error)s reported.
    pub errors: usize,
    /// False if a limit or an interrupt stopped the tool before it had processed all its input.
    pub read_everything: bool,
}

impl<'r, 'o> Runner<'r, 'o> {
    /// Creates a runner for a tool that writes one puzzle per line.
    pub(super) fn for_puzzles(
        output: Output<'o>,
        options: &Options,
        reporter: Reporter<'r>,
    ) -> Result<Self, Error> {
        output.choose_format(&["txt", "sdm", "csv"])?;
        Self::new(output, options, reporter)
    }

    pub(super) fn open<T: Subject>(&self, input: &Input) -> Result<Feed<T>, Error> {
        let sources = Sources::new(&Input { problem: Some(PuzzleKind::Sudoku), ..input.clone() })?;
        sources.refuse_to_replace(self.path.as_deref())?;
        Feed::start(sources, self.stop.clone(), self.reporter.sender())
    }

    /// Passes the input to `work` in batches of up to `puzzles_per_thread` for each thread, until the input ends or the
    /// run is stopped.
    pub(super) fn for_each_batch(
        self,
        input: &Input,
        puzzles_per_thread: usize,
        work: impl FnMut(&mut Self, &mut Feed, Vec<Line>) -> Result<(), Error>,
    ) -> Result<ToolReport, Error> {
        self.for_each_batch_of(input, puzzles_per_thread, work)
    }

    /// Like [`Runner::for_each_batch`], for a tool that takes more than classic puzzles.
    pub(super) fn for_each_batch_of<T: Subject>(
        mut self,
        input: &Input,
        puzzles_per_thread: usize,
        mut work: impl FnMut(&mut Self, &mut Feed<T>, Vec<Line<T>>) -> Result<(), Error>,
    ) -> Result<ToolReport, Error> {
        let mut feed = self.open(input)?;
        while let Some(batch) =
            feed.batch(puzzles_per_thread * self.pool.current_num_threads(), &mut self.reporter)
        {
            work(&mut self, &mut feed, batch)?;
            self.out.flush().map_err(Error::output)?;
        }
        let read_everything = feed.finish(&mut self.reporter);
        self.report(read_everything)
    }

    /// Completes the output, and returns the report.
    pub(super) fn report(self, read_everything: bool) -> Result<ToolReport, Error> {
        let report = ToolReport {
            written: self.written,
            redundant: 0,
            errors: self.reporter.errors,
            read_everything,
        };
        let is_complete = read_everything && !self.stop.is_due() && report.errors == 0;
        self.close(is_complete).map(|()| report)
    }

    pub(super) fn print(&mut self, clues: &Classic) -> Result<(), Error> {
        self.write_line(&clues.to_line())
    }

    /// Returns the lines whose puzzles have a unique solution, and those puzzles. Warns about each of the other lines.
    pub(super) fn keep_unique(&mut self, batch: Vec<Line>) -> (Vec<Line>, Vec<UniquePuzzle>) {
        let puzzles = Vec::from_iter(batch.iter().map(|line| line.clues));
        let solved = self.solve_classics(&puzzles);
        self.without_faults(batch, solved)
    }

    /// Like [`Runner::keep_unique`], for any size and for variants. If the run is stopped, no line is kept.
    pub(super) fn keep_proper(
        &mut self,
        batch: Vec<Line<Puzzle>>,
        feed: &mut Feed<Puzzle>,
    ) -> (Vec<Line<Puzzle>>, Vec<ProperPuzzle>) {
        let classics =
            Option::<Vec<_>>::from_iter(batch.iter().map(|line| line.clues.as_classic()));
        let checked: Vec<_> = match classics {
            Some(classics) => self
                .solve_classics(&classics)
                .into_iter()
                .map(|solved| solved.map(ProperPuzzle::Classic))
                .collect(),
            None => self.map_each(&batch, |line, stop| ProperPuzzle::new(&line.clues, stop)),
        };
        if checked.len() < batch.len() {
            feed.note_done(&batch, 0);
            return (Vec::new(), Vec::new());
        }
        self.without_faults(batch, checked)
    }

    /// Removes the lines whose puzzles a tool does not support, and reports each as an error.
    pub(super) fn refuse_unless(
        &mut self,
        batch: &mut Vec<Line<Puzzle>>,
        is_supported: impl Fn(&Puzzle) -> bool,
        cause: &str,
    ) {
        for Line { label, .. } in batch.extract_if(.., |line| !is_supported(&line.clues)) {
            self.reporter.error(&Error::input(label.locate(cause)).about(&label));
        }
    }

    fn solve_classics(&self, puzzles: &[Classic]) -> Vec<Result<UniquePuzzle, &'static str>> {
        self.pool.install(|| in_parallel(puzzles, 1024, &Stop::default(), solve_each))
    }

    fn without_faults<T, U>(
        &mut self,
        batch: Vec<Line<T>>,
        solved: Vec<Result<U, &str>>,
    ) -> (Vec<Line<T>>, Vec<U>) {
        let keep = |(line, solved): (Line<T>, Result<U, &str>)| {
            let warn = |fault| {
                self.reporter.warning(&line.label.locate(format!("skipped: it has {fault}")))
            };
            let puzzle = solved.map_err(warn).ok()?;
            Some((line, puzzle))
        };
        batch.into_iter().zip(solved).filter_map(keep).unzip()
    }

    /// Applies `work` to each item in parallel, which suits slow items. The results are in order, and end before the
    /// first `None`.
    pub(super) fn map_each<T: Sync, R: Send>(
        &self,
        items: &[T],
        work: impl Fn(&T, &Stop) -> Option<R> + Sync,
    ) -> Vec<R> {
        let (stop, work) = (&self.stop, &work);
        // Items are started in order, so that a stop does not leave an early item unprocessed and waste the later ones.
        let process = |(index, item)| (index, (!stop.is_due()).then(|| work(item, stop)).flatten());
        let mut results: Vec<_> =
            self.pool.install(|| items.iter().enumerate().par_bridge().map(process).collect());
        results.sort_unstable_by_key(|(index, _)| *index);
        results.into_iter().map_while(|(_, result)| result).collect()
    }

    /// Applies `work` to chunks of `chunk_size` items in parallel. The results are in order, and end before the first
    /// chunk that the stop interrupted.
    pub(super) fn map_chunks<T: Sync, R: Send>(
        &self,
        items: &[T],
        chunk_size: usize,
        work: impl Fn(&mut BatchSolver, &[T]) -> Vec<R> + Sync,
    ) -> Vec<R> {
        let (stop, work) = (&self.stop, &work);
        self.pool.install(|| in_parallel(items, chunk_size, stop, work))
    }
}

fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    chunk_size: usize,
    stop: &Stop,
    work: impl Fn(&mut BatchSolver, &[T]) -> Vec<R> + Sync,
) -> Vec<R> {
    let process =
        |solver: &mut BatchSolver, part| Some(work(solver, part)).filter(|_| !stop.is_due());
    let parts = items
        .par_chunks(chunk_size)
        .with_max_len(1)
        .map_init(|| BatchSolver::new(stop.clone()), process);
    parts.collect::<Vec<_>>().into_iter().map_while(|results| results).flatten().collect()
}
