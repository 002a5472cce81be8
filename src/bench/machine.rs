//! What a bench was run on.

use std::fmt;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Machine {
    system: String,
    processor: String,
    cores: usize,
    simd: String,
    /// Known on Linux.
    memory_bytes: Option<u64>,
}

impl Machine {
    pub(super) fn this() -> Self {
        let kibibytes = |text: String| text.split(' ').next()?.parse::<u64>().ok();
        Self {
            system: std::env::consts::OS.into(),
            processor: field("/proc/cpuinfo", "model name")
                .unwrap_or(std::env::consts::ARCH.into()),
            cores: std::thread::available_parallelism().map_or(1, Into::into),
            simd: crate::simd::levels().last().map_or("", |(name, _)| name).into(),
            memory_bytes: field("/proc/meminfo", "MemTotal").and_then(kibibytes).map(|k| k << 10),
        }
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { system, processor, cores, simd, .. } = self;
        write!(
            formatter,
            "{processor}, {}, {simd}, {system}",
            crate::render::counted(*cores, "core")
        )
    }
}

fn field(file: &str, name: &str) -> Option<String> {
    let text = std::fs::read_to_string(file).ok()?;
    let line = text.lines().find(|line| line.starts_with(name))?;
    Some(line.split_once(':')?.1.trim().into())
}
