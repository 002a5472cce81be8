//! An instance, or a relaxation of it, as a formula. Certificates depend on every detail of this.

use portfolio_encodings::life::{self as encoding, History, Outside, Style};
use portfolio_encodings::text::{Document, Legend};
use portfolio_encodings::{Cnf, Lit};

use super::{Instance, Region, Relaxation};

/// With shared counters, under Conway's rule.
const CLAUSES_A_CELL: usize = 60;

/// The generations that a formula covers.
pub(crate) struct Formula<'a> {
    instance: &'a Instance,
    relaxation: Relaxation,
    /// From the first generation's to the target's.
    regions: Vec<Region>,
    wraps: bool,
}

impl<'a> Formula<'a> {
    /// The whole instance. If it is unbounded, the start is kept within `margin`.
    pub(crate) fn whole(instance: &'a Instance, margin: u32) -> Self {
        let regions = (0..=instance.delta()).map(|step| instance.region(step, margin)).collect();
        Self { instance, relaxation: Relaxation::none(instance), regions, wraps: instance.wraps() }
    }

    /// The relaxation must have passed its check. Each generation that is left keeps its region,
    /// less what lies outside the window's light cone.
    pub(crate) fn relaxed(instance: &'a Instance, relaxation: Relaxation) -> Self {
        let (Relaxation { delta, window }, frame) = (relaxation, instance.frame());
        let meets_itself = |cone: Region| cone.height > frame.height || cone.width > frame.width;
        let wraps = instance.wraps() && window.is_none_or(|w| meets_itself(w.grown(delta)));
        let region = |steps_left: u32| {
            let own = instance.region(instance.delta() - steps_left, 0);
            match window.filter(|_| !wraps).map(|window| window.grown(steps_left)) {
                Some(cone) if instance.wraps() || instance.is_unbounded() => cone,
                Some(cone) => cone.within(own),
                None => own,
            }
        };
        Self { instance, relaxation, regions: (0..=delta).rev().map(region).collect(), wraps }
    }

    pub(crate) fn clause_count(&self) -> usize {
        let cells = self.regions[1..].iter().map(|region| region.area());
        cells.fold(0, usize::saturating_add).saturating_mul(CLAUSES_A_CELL)
    }

    pub(crate) fn encode(&self, style: Style) -> Document {
        self.encode_with(style, |_, _, state| Lit::constant(state))
    }

    /// `literal` is given the row and column of each cell that is kept, and its state.
    pub(crate) fn encode_with(
        &self,
        style: Style,
        mut literal: impl FnMut(&mut Cnf, (isize, isize), bool) -> Lit,
    ) -> Document {
        let Self { instance, relaxation, regions, wraps } = self;
        let fates = |alive| std::array::from_fn(|n| instance.rule().lives(alive, n as u8));
        let outside = if *wraps { Outside::Wrapped } else { Outside::Dead };
        let convert =
            |&Region { top, left, height, width }| encoding::Region::new(top, left, height, width);
        let mut ancestors: Vec<encoding::Region> = regions.iter().map(convert).collect();
        let last = ancestors.remove(relaxation.delta as usize);

        let history = History::new([false, true].map(fates), outside, ancestors, last);
        let (cnf, start) = history.encode_with(style, |cnf, row, column| {
            let (row, column) = self.on_board(row, column);
            let state = instance.required(row, column);
            let state = state.filter(|_| relaxation.keeps(instance, row, column))?;
            Some(literal(cnf, (row, column), state))
        });
        let Region { top, left, width, .. } = regions[0];
        Document::new(cnf, start, Legend::new((top, left), width, 1..=1))
    }

    /// The row and column of each of the answer's literals.
    pub(crate) fn start_cells(&self) -> impl Iterator<Item = (isize, isize)> {
        let region = self.regions[0];
        let row =
            move |row| (region.left..region.right()).map(move |column| self.on_board(row, column));
        (region.top..region.bottom()).flat_map(row)
    }

    fn on_board(&self, row: isize, column: isize) -> (isize, isize) {
        let (height, width) = self.instance.target().size();
        match self.instance.wraps() {
            true => (row.rem_euclid(height as isize), column.rem_euclid(width as isize)),
            false => (row, column),
        }
    }
}
