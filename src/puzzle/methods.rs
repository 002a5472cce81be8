//! A puzzle's own list of methods.

use std::sync::Arc;

use crate::gpu::Gpu;
use crate::race::{Method, Problem};
use crate::sat::SplrCommand;

/// A puzzle that comes with methods.
pub(crate) trait HasMethods: Problem {
    /// All of them, available or not. Opening the GPU takes a while, so only a puzzle with shaders
    /// calls `gpu`. Unless `gpu_alone`, the methods that run there run on the CPU as well.
    fn methods(
        splr: Option<SplrCommand>,
        gpu: impl FnOnce() -> Option<Arc<Gpu>>,
        gpu_alone: bool,
    ) -> Vec<Box<dyn Method<Self>>>;

    /// The method that gives every instance an answer, whether it is selected or not.
    fn fallback() -> Option<Box<dyn Method<Self>>> {
        None
    }
}
