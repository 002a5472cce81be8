//! A hunt's best puzzles, with their ratings.

use super::{Hunt, Member, breed};
use crate::race::Stop;
use crate::sudoku::extreme::{Clues, are_minimal, solve_each};

impl Hunt {
    pub(crate) fn leader(&self) -> Option<&Member> {
        self.pool.best().next()
    }

    /// The finalists that the outside rater has not had, the best first.
    pub(crate) fn unrated(&self) -> impl Iterator<Item = Clues> {
        self.pool
            .best()
            .map(|member| member.clues)
            .filter(|clues| !self.ratings.contains_key(clues))
    }

    pub(crate) fn note_ratings(&mut self, ratings: Vec<(Clues, f64)>) {
        self.ratings.extend(ratings.iter().copied());
        self.unsaved.rated.extend(ratings);
        if self.ratings.len() > 2 * self.settings.keep {
            let kept =
                self.pool.best().filter_map(|member| self.ratings.remove_entry(&member.clues));
            self.ratings = kept.collect();
        }
    }

    /// The best first, by their ratings where they have any. Each is checked afresh to be minimal and to
    /// have one solution, since it may have come from a store. Also returns how many have failed.
    pub(crate) fn finalists(&self) -> (Vec<(Member, Option<f64>)>, usize) {
        let best = Vec::from_iter(self.pool.best().map(|member| member.clues));
        let parts = Vec::from_iter(best.chunks(256));
        let verdicts = breed::on_all_cores(&parts, &Stop::default(), |solver, part| {
            let minimal = are_minimal(solver, part.iter().copied());
            Vec::from_iter(
                solve_each(solver, part)
                    .iter()
                    .zip(minimal)
                    .map(|(proper, minimal)| proper.is_ok() && minimal),
            )
        });
        let checked = self.pool.best().zip(verdicts.into_iter().flat_map(|(verdicts, _)| verdicts));
        let sound = checked.filter(|(_, is_sound)| *is_sound);
        let mut finalists = Vec::from_iter(
            sound.map(|(&member, _)| (member, self.ratings.get(&member.clues).copied())),
        );
        finalists.sort_by(|(_, a), (_, b)| b.unwrap_or(f64::MIN).total_cmp(&a.unwrap_or(f64::MIN)));
        let failed = best.len() - finalists.len();
        (finalists, failed)
    }
}
