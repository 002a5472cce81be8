//! Races methods on instances of any puzzle, and keeps the best verified answer for each instance.
//!
//! A [`Problem`] verifies and scores answers, a [`Method`] searches for them, and a [`Race`] shares the threads between
//! the methods in time slices, called [`Turn`]s. Only an answer that passes the problem's verifier becomes
//! [`Verified`]. Only a *complete* (exhaustive) method may give a *verdict*: the exact number of solutions.
//!
//! # The path of an instance
//!
//! 1. `intake` reads the input in chunks, and `driver` limits how many are in memory.
//! 2. `admission` runs every method's cheap *first pass* on a chunk. Most easy instances end here.
//! 3. Each method *bids* for each remaining instance. The instance gets a `slot`, which holds its shared state, and an
//!    entry in the `queue` of every bidder.
//! 4. Whenever a thread is free, `scheduler` asks `dispatcher` for a turn. The dispatcher lists what each method could
//!    run, `policy` chooses, and `workers` runs the turn.
//! 5. `checker` verifies what the method submits, and the slot's `incumbent` keeps the best of it.
//! 6. The slot *closes* when the instance is *settled* (nothing more is wanted from it), runs out of time, or is given
//!    up by every method. `driver` then delivers its outcome, in input order.
//!
//! Under a work limit the race is *repeatable*: durations measure counted work instead of wall time, with one second
//! per unit, and `timeline` makes the order of events independent of the threads' speeds.

mod admission;
mod backbone;
mod backlog;
mod checker;
mod clock;
mod context;
mod demands;
mod dispatcher;
mod driver;
mod fingerprints;
mod first_pass;
mod flag;
mod goal;
mod incident;
mod incumbent;
mod intake;
mod job;
mod limits;
mod meter;
mod method;
mod observer;
mod options;
mod outcome;
mod policy;
mod pool;
mod problem;
mod profile;
mod queue;
mod reservations;
mod scheduler;
mod setup;
mod slot;
mod statistics;
mod stop;
mod tasks;
mod timeline;
mod turn;
pub mod values;
mod verified;
mod warm_start;
mod workers;

pub use backbone::Backbone;
pub use backlog::OutputBacklog;
pub use driver::Driver;
pub use first_pass::{FirstPass, FirstPassJob};
pub use flag::Flag;
pub use incident::{Incident, IncidentKind};
pub use job::Job;
pub use limits::{Allowance, writing_time};
pub use method::Method;
pub use observer::{Ending, Observer, Progress};
pub use options::{CallSettings, Options};
pub use outcome::{Outcome, Status};
pub use problem::{Cost, Problem, Sense};
pub use profile::{Bid, Demand, Pace, Profile};
pub use setup::Race;
pub use statistics::Statistics;
pub use stop::Stop;
pub use tasks::TaskStack;
pub use turn::Turn;
pub use verified::Verified;
pub use warm_start::{Attachment, Credit, Findings, Journal, Verdict, WarmStart};
