//! The methods that race on Life.

pub(crate) mod anneal;
mod canvas;
mod descent;
mod device;
mod gates;
mod genetic;
mod lns;
mod relaxation_schedule;
pub(crate) mod sat;
mod solvability;
pub(crate) mod stepwise;
mod torus;
mod trivial;

pub(crate) use trivial::Trivial;

use std::sync::Arc;

use super::Life;
use crate::gpu::Gpu;
use crate::race::Method;
use crate::sat::SplrCommand;

/// What the methods keep with a board between their turns.
#[derive(Debug, Default)]
pub struct Notes {
    walk: anneal::Walk,
    pub(super) stepwise: stepwise::State,
    stepwise_on_gpu: stepwise::History,
    descent: descent::Beliefs,
    population: genetic::Population,
    lns: lns::Size,
    relaxations: relaxation_schedule::RelaxationSchedule,
    /// On the infinite plane, no narrower margin is worth another search.
    least_margin: u32,
}

/// Every method for Life, available or not. Without a command for it, `splr` is not. Each SAT
/// solver is there twice under its name: for the board itself, and for its relaxations.
pub fn methods(splr: Option<SplrCommand>) -> Vec<Box<dyn Method<Life>>> {
    methods_on(splr, None, false)
}

/// The same, with `anneal` and `stepwise` on the strongest GPU there is, even a software one.
///
/// # Errors
/// If there is no adapter, or the crate was built without its `gpu` feature.
pub fn gpu_methods(splr: Option<SplrCommand>) -> Result<Vec<Box<dyn Method<Life>>>, String> {
    Ok(methods_on(splr, Some(&Gpu::open()?), true))
}

/// Unless the GPU is to do them alone, its methods run on the CPU as well.
pub(super) fn methods_on(
    splr: Option<SplrCommand>,
    gpu: Option<&Arc<Gpu>>,
    gpu_alone: bool,
) -> Vec<Box<dyn Method<Life>>> {
    let mut methods: Vec<Box<dyn Method<Life>>> = vec![Box::new(Trivial)];
    methods.extend(device::forms(stepwise::Stepwise, gpu, gpu_alone));
    methods.extend(device::forms(anneal::Anneal, gpu, gpu_alone));
    methods.push(Box::new(descent::Descent));
    methods.push(Box::new(genetic::Genetic));
    methods.push(Box::new(lns::Lns));
    methods.extend(crate::sat::all_backends(splr));
    methods
}
