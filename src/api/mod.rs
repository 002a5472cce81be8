//! The high-level API for the built-in puzzles, with one function per command. The crate root re-exports it.

mod bench;
mod book;
mod certified;
mod convert;
pub mod custom;
mod decode;
mod drawing;
mod encode;
mod event;
pub mod extreme;
mod feed;
mod generate;
mod groups;
mod input;
mod instance;
mod keywords;
mod methods;
mod output;
mod pages;
mod picture;
mod prior;
mod prove;
mod races;
mod ranges;
mod read;
pub(crate) mod recognition;
mod record;
pub(crate) mod registry;
mod regret;
mod reorder;
mod runner;
mod score;
mod search;
pub(crate) mod selection;
mod session;
mod shard;
mod sink;
mod solve;
mod sources;
mod summary;
mod totals;
mod verify;

pub use bench::{BenchOptions, BenchReport, bench, serve_bench};
pub use book::{BookReport, book};
pub use certified::ProofReport;
pub use convert::{ConvertOptions, ConvertReport, convert};
pub use decode::{DecodeOptions, decode};
pub use encode::{EncodeOptions, encode};
pub use event::{Event, ProgressUpdate, Start};
pub use generate::{
    Change, GenerateOptions, GenerateReport, LifeRecipe, NonogramRecipe, Preview, Recipe, Size,
    SudokuRecipe, generate, generate_instances,
};
pub use input::Input;
#[doc(hidden)]
pub use keywords::{Keyword, Keywords, keywords_of};
pub use methods::{MethodInfo, MethodList, methods};
pub use output::Output;
pub(crate) use output::RECORD_FORMATS;
pub use prior::Prior;
pub use prove::{ProveOptions, prove};
pub use read::{Entry, read, read_with_warnings};
pub use record::Record;
pub use registry::{Instance, PuzzleKind, PuzzleOptions};
pub use regret::bench_regret;
pub use score::Score;
pub use search::{save_search, search};
pub use selection::MethodSelection;
pub use shard::Shard;
pub use solve::{Report, SolveOptions, merge, solve};
pub use summary::{StatisticsTable, Summary};
pub use verify::{
    CertificateCheck, Verification, verify_answers, verify_certificates, verify_certificates_until,
    verify_grids,
};
