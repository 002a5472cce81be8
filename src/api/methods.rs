//! The built-in methods, and the devices that they can run on.

use std::fmt;
use std::sync::{Arc, LazyLock};

use serde::Serialize;

use super::registry::{Builtin, PuzzleKind, with_puzzle};
use crate::gpu::{Gpu, Kind};
use crate::race::Method;
use crate::render::table;
use crate::sat::SplrCommand;

/// Where annealing runs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum Device {
    /// On a real GPU, if there is one, and on the CPU as well
    #[default]
    Auto,
    /// On the CPU alone
    Cpu,
    /// On any adapter, even a software one, and not on the CPU
    Gpu,
}

/// The strongest adapter. It is opened when it is first asked for, and stays open.
pub(super) static GPU: LazyLock<Result<Arc<Gpu>, String>> = LazyLock::new(Gpu::open);

impl Device {
    pub(super) fn gpu(self) -> Option<Arc<Gpu>> {
        let gpu = (self != Self::Cpu).then(|| GPU.clone())?.ok()?;
        (self == Self::Gpu || gpu.kind != Kind::Software).then_some(gpu)
    }
}

/// For a panic hook: whether this thread's panic comes from a GPU driver, and will be caught and
/// reported by the library.
pub fn is_driver_panic() -> bool {
    #[cfg(feature = "gpu")]
    return crate::gpu::is_panic_expected();
    #[cfg(not(feature = "gpu"))]
    false
}

/// One method of one puzzle.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MethodInfo {
    /// The name that selects it.
    pub name: &'static str,
    /// The name of its puzzle.
    pub problem: &'static str,
    /// Whether it can show that there is no solution.
    pub complete: bool,
    /// Whether it can run here.
    pub available: bool,
    /// Why not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// The GPU that it can run on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub adapter: Option<String>,
}

/// All the built-in methods. It displays as a table, and a line on the GPU.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct MethodList {
    /// By puzzle.
    pub methods: Vec<MethodInfo>,
    gpu: String,
}

/// Lists the built-in methods. splr is available only with a command that serves it.
pub fn methods(splr: Option<&SplrCommand>) -> MethodList {
    let gpu = match &*GPU {
        Ok(gpu) if gpu.kind == Kind::Software => {
            format!("{}, which is software and needs --device gpu", gpu.name)
        }
        Ok(gpu) => gpu.name.clone(),
        Err(cause) => cause.clone(),
    };
    MethodList { methods: list(&PuzzleKind::ALL, splr, Device::Gpu), gpu }
}

pub(super) fn list(
    puzzles: &[PuzzleKind],
    splr: Option<&SplrCommand>,
    device: Device,
) -> Vec<MethodInfo> {
    let of_puzzle = |&kind: &PuzzleKind| with_puzzle!(kind, P => list_of::<P>(splr, device));
    let mut methods = Vec::from_iter(puzzles.iter().flat_map(of_puzzle));
    methods.sort_by_key(|method| method.problem);
    methods
}

fn list_of<P: Builtin>(splr: Option<&SplrCommand>, device: Device) -> Vec<MethodInfo> {
    let describe = |method: Box<dyn Method<P>>| {
        let (profile, reason) = (method.profile(), method.unavailable());
        let (name, complete) = (profile.name, profile.complete);
        let adapter =
            profile.is_on_device.then(|| device.gpu()).flatten().map(|gpu| gpu.name.clone());
        MethodInfo {
            name,
            problem: P::NAME,
            complete,
            available: reason.is_none(),
            reason,
            adapter,
        }
    };
    let all = P::methods(splr.cloned(), || device.gpu(), true);
    let mut methods = Vec::from_iter(all.into_iter().map(describe));
    methods.dedup_by_key(|method| method.name);
    methods
}

impl fmt::Display for MethodList {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.methods.iter().map(|method| {
            let search = if method.complete { "complete" } else { "incomplete" };
            let available = method.reason.as_ref().map_or("yes".into(), |why| format!("no: {why}"));
            [method.name.into(), method.problem.into(), search.into(), available]
        });
        let table = table(["method", "puzzle", "search", "available"], rows);
        write!(formatter, "{table}\n\nGPU: {}", self.gpu)
    }
}
