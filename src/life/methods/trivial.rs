//! `trivial`: the blank board and the target itself, so that every board has an answer at once.

use crate::life::{Board, Life};
use crate::race::{FirstPass, Method, Pace, Profile};

pub(crate) struct Trivial;

impl Method<Life> for Trivial {
    fn profile(&self) -> Profile {
        Profile::incomplete("trivial", Pace::FirstPassOnly)
    }

    fn first_pass(&self, chunk: &mut FirstPass<'_, Life>) {
        chunk.each(|entrant| {
            let (target, region) = (entrant.instance().target(), entrant.instance().region(0, 0));
            entrant.offer(Board::blank(region.height, region.width));
            entrant.offer(target.part(region));
        });
    }
}
