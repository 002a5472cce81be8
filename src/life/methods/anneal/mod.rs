//! `anneal`: bit-sliced simulated annealing of windows around the wrong cells.
//!
//! In each round, every bit lane of a vector takes a tile of some board, centred near one of that
//! board's errors. All lanes melt and cool the window in the middle of their tiles together. Each
//! window then goes back into its board if it is no worse, or by chance if it is, so the windows
//! are themselves the moves of a slower annealing of the board.
//!
//! Lanes go to boards in proportion to their errors: one board fills them all, and a file shares
//! them out.

mod annealer;
mod gates;
mod kernel;
mod plane;
mod schedule;
#[cfg(test)]
mod tests;
mod tile;
mod walker;

use fearless_simd::Level;

use crate::life::{Board, Instance, Life, Rule};
use crate::race::{Bid, Cost, Job, Method, Pace, Profile, Turn};
pub(crate) use annealer::{Effort, annealer, levels};
use tile::{Frame, SIDE};
pub(crate) use walker::Walker;

/// Beyond this a single round takes longer than a turn.
const MOST_STEPS: u32 = 32;

/// Where the annealer stands on one board between its turns.
#[derive(Debug, Default)]
pub struct Walk {
    walker: Option<Walker>,
    /// The cost of the best answer when the last turn ended. A lower one is another method's.
    known_cost: Option<Cost>,
    turns: u64,
}

pub(crate) struct Anneal;

impl Method<Life> for Anneal {
    fn profile(&self) -> Profile {
        Profile::incomplete("anneal", Pace::Batch(annealer::lanes_at(Level::new())))
    }

    /// Boards share a batch when their tiles have the same shape.
    fn bid(&self, instance: &Instance) -> Result<Bid, String> {
        let Frame { rows, columns, delta } = frame(instance)?;
        let shape = [delta, rows.length, rows.scored.len(), columns.length, columns.scored.len()];
        let kind = shape.iter().fold(u64::from(instance.wraps()), |kind, &n| kind << 8 | n as u64);
        Ok(Bid::new(schedule::promise(delta)).of_kind(kind))
    }

    fn turn(&self, turn: &mut Turn<'_, Life>) -> Result<(), String> {
        let jobs = turn.jobs();
        let mut annealer = annealer(Level::new(), jobs[0].instance(), turn.seed())?;
        let (mut walkers, turns): (Vec<Walker>, Vec<u64>) = jobs.iter().map(take_up).unzip();
        loop {
            let efforts: Vec<Effort> = jobs.iter().zip(&mut walkers).map(attend).collect();
            if annealer.round(&mut walkers, &efforts) == 0 {
                break;
            }
        }
        for ((job, walker), turns) in jobs.iter().zip(walkers).zip(turns) {
            put_down(job, walker, turns);
        }
        Ok(())
    }
}

fn frame(instance: &Instance) -> Result<Frame, String> {
    if instance.rule() != Rule::CONWAY || instance.is_masked() {
        return Err("it needs Conway's rule, and a target with every cell specified".into());
    }
    let (canvas, delta) = (walker::canvas(instance), instance.delta());
    let frame = Frame::new(canvas, schedule::WINDOW, delta as usize);
    frame.filter(|_| delta <= MOST_STEPS).ok_or_else(|| {
        let on_large = (SIDE - 1) / 4;
        format!("delta is {delta}, and it goes to {MOST_STEPS}, or {on_large} on boards over {} cells a side", SIDE - 1)
    })
}

/// The walk so far, unless another method has found a better start. Also its count of turns.
fn take_up(job: &Job<'_, Life>) -> (Walker, u64) {
    let (instance, best, walk) = (job.instance(), job.best(), job.hint());
    let cost = best.as_ref().map(|best| best.cost());
    let mut walker = match (&walk.walker, &best) {
        (Some(walker), _) if cost >= walk.known_cost => walker.clone(),
        (_, Some(best)) => Walker::new(instance, best.answer()),
        (_, None) => Walker::new(instance, &Board::blank(0, 0)),
    };
    walker.set_record(cost.map_or(usize::MAX, |cost| cost as usize));
    (walker, walk.turns)
}

/// A solution goes out at once, so that the other methods stop.
fn attend((job, walker): (&Job<'_, Life>, &mut Walker)) -> Effort {
    if walker.errors() == 0 {
        offer_record(job, walker);
        job.give_up();
    }
    Effort { is_wanted: !job.is_stopped(), lateness: job.lateness() }
}

fn offer_record(job: &Job<'_, Life>, walker: &mut Walker) {
    if let Some(start) = walker.take_record() {
        job.offer(start);
    }
}

/// Where two threads have walked on from the same state, the better walk survives.
fn put_down(job: &Job<'_, Life>, mut walker: Walker, turns_before: u64) {
    offer_record(job, &mut walker);
    let mut walk = job.hint();
    let rival = walk.walker.as_ref().filter(|_| walk.turns > turns_before);
    let record = walker.record() as Cost;
    if rival.is_none_or(|rival| walker.errors() < rival.errors()) {
        walk.walker = Some(walker);
    }
    walk.known_cost = Some(walk.known_cost.map_or(record, |known| known.min(record)));
    walk.turns += 1;
}
