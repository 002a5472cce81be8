//! Which neighbour counts give birth and survival.

use std::fmt;

/// A Life-like rule, shown as in `B3/S23`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rule {
    /// For a dead and for a live cell: bit `n` says whether it is alive after having `n` neighbours.
    fates: [u16; 2],
}

impl Rule {
    /// Conway's rule, `B3/S23`.
    pub const CONWAY: Self = Self { fates: [1 << 3, 1 << 2 | 1 << 3] };

    #[inline]
    pub(crate) fn lives(self, alive: bool, neighbours: u8) -> bool {
        self.fates[usize::from(alive)] >> neighbours & 1 == 1
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = |alive| -> String {
            (0..=8).filter(|&n| self.lives(alive, n)).map(|n| char::from(b'0' + n)).collect()
        };
        write!(formatter, "B{}/S{}", counts(false), counts(true))
    }
}
