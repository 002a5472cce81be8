//! Any instance as a torus with some masks, which is all that a local search has to know.

use crate::life::{Board, Boundary, Instance, Region, Rule};

/// A dead boundary is one more row and column that cannot live. The plane gets room enough that
/// nothing reaches around the torus.
#[derive(Debug)]
pub(crate) struct Canvas {
    pub(crate) target: Board,
    /// `None` for a plain torus under Conway's rule.
    pub(crate) masks: Option<Masks>,
    /// Where the torus and a start lie on the instance's plane.
    whole: Region,
    start: Region,
}

#[derive(Debug)]
pub(crate) struct Masks {
    /// The cells that may live in the start, and in later generations.
    pub(crate) movable: Board,
    pub(crate) inside: Board,
    /// The cells of the target that matter.
    pub(crate) scored: Board,
}

impl Canvas {
    pub(crate) fn new(instance: &Instance) -> Self {
        let (whole, start) = (Self::extent(instance), instance.region(0, margin(instance)));
        let is_walled = instance.boundary() == Boundary::Dead;
        let masks = (!Self::is_plain(instance)).then(|| Masks {
            movable: whole.board(|row, column| start.contains(row, column)),
            inside: whole.board(|row, column| !is_walled || start.contains(row, column)),
            scored: whole.board(|row, column| instance.required(row, column).is_some()),
        });
        Self { target: instance.target().part(whole), masks, whole, start }
    }

    pub(crate) fn is_plain(instance: &Instance) -> bool {
        instance.wraps() && instance.mask().is_none() && instance.rule() == Rule::CONWAY
    }

    /// The part of the plane that the instance's canvas covers.
    pub(crate) fn extent(instance: &Instance) -> Region {
        let frame = instance.frame();
        match instance.boundary() {
            Boundary::Dead => Region { height: frame.height + 1, width: frame.width + 1, ..frame },
            Boundary::Infinite => instance.region(instance.delta(), margin(instance)),
            Boundary::Torus | Boundary::Free => instance.region(0, 0),
        }
    }

    /// An answer on the canvas, less any cells that may not live there.
    pub(crate) fn place(&self, instance: &Instance, answer: &Board) -> Board {
        let own = instance.frame().grown(instance.overhang(answer));
        answer.part(self.start.seen_from(own)).part(self.whole.seen_from(self.start))
    }

    /// The answer that a start on the canvas stands for.
    pub(crate) fn answer(&self, instance: &Instance, start: &Board) -> Board {
        instance.trimmed(start.part(self.start.seen_from(self.whole)))
    }
}

/// For an unbounded instance: room for whatever has died on the way to the target.
fn margin(instance: &Instance) -> u32 {
    instance.delta().min(6) + 2
}
