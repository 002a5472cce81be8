//! The input of the sudoku tools, in waves that all the threads share.

use std::time::{Duration, Instant};

use crossbeam::channel::{Receiver, bounded};
use rayon::prelude::*;

use crate::cli::inputs::Inputs;
use crate::cli::{Exit, Messages};
use crate::input::Label;
use crate::race::Stop;
use crate::sudoku::Sudoku;
use crate::sudoku::extreme::{Clues, Proper, solve_each};
use crate::sudoku::sliced::BatchSolver;

const READ_AHEAD: usize = 8192;
/// A wave waits this long for a slow pipe to fill it.
const PATIENCE: Duration = Duration::from_millis(50);

pub(super) struct Line {
    pub(super) label: Label,
    pub(super) clues: Clues,
}

pub(super) struct Feed {
    /// `None` marks the end.
    lines: Receiver<Option<Result<Line, String>>>,
    stop: Stop,
    messages: Messages,
    exit: Exit,
    has_ended: bool,
    first_undone: Option<Label>,
}

impl Feed {
    /// It reads on a thread of its own, so that a silent pipe cannot hold up the stop.
    pub(super) fn start(inputs: Inputs, stop: Stop, messages: Messages) -> Self {
        let (sender, lines) = bounded(READ_AHEAD);
        std::thread::spawn(move || {
            let entries = inputs.groups().into_iter().flat_map(|group| group.entries::<Sudoku>());
            let lines = entries.map(|(tag, puzzle)| {
                let label: &Label = tag.as_ref();
                let clues = Clues::of(&puzzle?)
                    .ok_or_else(|| label.blame("this command takes 9x9s with no pencil marks"))?;
                Ok(Line { label: label.clone(), clues })
            });
            lines.map(Some).chain([None]).all(|line| sender.send(line).is_ok())
        });
        Self { lines, stop, messages, exit: Exit::Done, has_ended: false, first_undone: None }
    }

    /// Up to `most` puzzles, or `None` at the end or the stop. Lines that cannot be read are reported.
    pub(super) fn wave(&mut self, most: usize) -> Option<Vec<Line>> {
        if self.has_ended || self.stop.is_due() {
            return None;
        }
        let (first, deadline) = (self.stop.receive(&self.lines)?, Instant::now() + PATIENCE);
        let more = std::iter::from_fn(|| self.lines.recv_deadline(deadline).ok());
        let mut wave = Vec::new();
        for line in std::iter::once(first).chain(more).take(most) {
            match line {
                Some(Ok(line)) => wave.push(line),
                Some(Err(message)) => {
                    self.messages.error(&message);
                    self.exit.raise_to(Exit::BadInput);
                }
                None => self.has_ended = true,
            }
        }
        Some(wave)
    }

    /// The lines that have one solution. The others are reported.
    pub(super) fn proper(&self, wave: Vec<Line>) -> (Vec<Line>, Vec<Proper>) {
        let puzzles = Vec::from_iter(wave.iter().map(|line| line.clues));
        let solved = in_parallel(&puzzles, 1024, &Stop::default(), solve_each);
        let keep = |(line, solved): (Line, Result<Proper, &str>)| {
            let proper = solved.inspect_err(|fault| {
                self.complain(&line.label, &format!("skipped: it has {fault}"))
            });
            Some((line, proper.ok()?))
        };
        wave.into_iter().zip(solved).filter_map(keep).unzip()
    }

    pub(super) fn complain(&self, label: &Label, cause: &str) {
        self.messages.warning(&label.blame(cause));
    }

    /// Only so many of these have had their results.
    pub(super) fn note_done(&mut self, wave: &[Line], count: usize) {
        self.first_undone =
            self.first_undone.take().or(wave.get(count).map(|line| line.label.clone()));
    }

    pub(super) fn finish(mut self) -> Exit {
        let next = self.lines.try_recv().ok();
        let is_whole =
            self.first_undone.is_none() && (self.has_ended || matches!(next, Some(None)));
        if !is_whole {
            let first =
                self.first_undone.or(next.flatten().and_then(Result::ok).map(|line| line.label));
            let place = first.map_or("the rest of the input".into(), |l| {
                format!("the input from {}:{} on", l.source, l.line)
            });
            self.messages.warning(&format!("{place} was left undone"));
            self.exit.raise_to(Exit::Unfinished);
        }
        self.exit
    }
}

/// Works on parts of this size. The results are in order, and end before the first part that the stop cut short.
pub(super) fn in_parallel<T: Sync, R: Send>(
    items: &[T],
    size: usize,
    stop: &Stop,
    work: impl Fn(&mut BatchSolver, &[T]) -> Vec<R> + Sync,
) -> Vec<R> {
    let each = |solver: &mut BatchSolver, part| Some(work(solver, part)).filter(|_| !stop.is_due());
    let parts =
        items.par_chunks(size).with_max_len(1).map_init(|| BatchSolver::new(stop.clone()), each);
    parts.collect::<Vec<_>>().into_iter().map_while(|results| results).flatten().collect()
}
