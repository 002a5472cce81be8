//! Exit codes.

/// In rising order: where several apply, the highest counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Exit {
    Done,
    Unfinished,
    FalseClaim,
    BadInput,
    InternalFault,
    Signal(i32),
}

impl Exit {
    /// Skips the C++ libraries' destructors, which would pull their tables from under a solver
    /// that is still winding down. Everything written has been flushed by now.
    pub(super) fn now(self) -> ! {
        signal_hook::low_level::exit(match self {
            Self::Done => 0,
            Self::FalseClaim => 1,
            Self::BadInput => 2,
            Self::Unfinished => 3,
            Self::InternalFault => 70,
            Self::Signal(number) => 128 + number,
        })
    }
}
