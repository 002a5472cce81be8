//! A board's generations, each nearly the parent of the next.

use std::ops::{BitAnd, BitXor};

use super::tuning::HARM_A_STEP;
use crate::life::methods::canvas::Canvas;
use crate::life::methods::torus;
use crate::life::{Board, Instance};

/// A board as the stepper sees it.
pub(super) struct StepConstraints<'a> {
    pub(super) instance: &'a Instance,
    pub(super) canvas: Canvas,
    /// For each generation, [`Canvas::limits`].
    limits: Vec<Option<[Board; 2]>>,
}

impl<'a> StepConstraints<'a> {
    pub(super) fn new(instance: &'a Instance) -> Self {
        let canvas = Canvas::new(instance);
        let limits = (0..=instance.delta()).map(|step| canvas.limits(instance, step)).collect();
        Self { instance, canvas, limits }
    }

    pub(super) fn delta(&self) -> usize {
        self.instance.delta() as usize
    }

    pub(super) fn may_live(&self, generation: usize) -> Option<&Board> {
        self.limits[generation].as_ref().map(|[may_live, _]| may_live)
    }

    pub(super) fn matters(&self, generation: usize) -> Option<&Board> {
        self.limits[generation].as_ref().map(|[_, matters]| matters)
    }
}

/// A cell of the next generation that this one does not give.
#[derive(Clone, Copy, Debug)]
pub(super) struct Break {
    pub(super) generation: usize,
    pub(super) cell: (usize, usize),
}

#[derive(Clone, Debug)]
pub(super) struct Chain {
    /// From the start to the target.
    pub(super) generations: Vec<Board>,
    pub(super) breaks: Vec<Break>,
}

impl Chain {
    pub(super) fn new(own: &StepConstraints<'_>, generations: Vec<Board>) -> Self {
        let mut breaks = Vec::new();
        for (generation, pair) in generations.windows(2).enumerate() {
            let wrong =
                torus::step(own.instance.rule(), &pair[0]).combined(&pair[1], BitXor::bitxor);
            let wrong = own
                .matters(generation + 1)
                .into_iter()
                .fold(wrong, |w, m| w.combined(m, BitAnd::bitand));
            breaks.extend(wrong.live_cells().map(|cell| Break { generation, cell }));
        }
        Self { generations, breaks }
    }

    /// About how many errors it will have when it is polished.
    pub(super) fn cost(&self) -> f32 {
        let last = self.generations.len() - 2;
        self.breaks.iter().map(|each| harm(last - each.generation)).sum()
    }
}

/// The errors that one wrong cell grows into, with so many steps still to go.
pub(super) fn harm(steps_left: usize) -> f32 {
    1.0 + HARM_A_STEP * steps_left as f32
}
