//! `--time-limit`, `--threads` and `--seed`, for the commands that do not take all of a race's options.

use clap::parser::ValueSource;
use clap::{ArgMatches, Args, Command, FromArgMatches};
use portfolio_race::Options;

/// The flags of [`Options`] that [`Limits`] can offer, in the order that they are added.
const FLAGS: [&str; 3] = ["time_limit", "threads", "seed"];

/// Replaces the help of [`Options::seed`], which is about races.
const SEED_HELP: &str = "The random seed. By default one is chosen at random";

/// The values of the first `COUNT` of [`FLAGS`]. These flags may come before or after a subcommand.
pub(super) struct Limits<const COUNT: usize> {
    pub(super) options: Options,
    pub(super) is_seed_given: bool,
}

pub(super) type TimeLimit = Limits<1>;
pub(super) type TimeAndThreads = Limits<2>;
pub(super) type TimeThreadsAndSeed = Limits<3>;

impl<const COUNT: usize> Args for Limits<COUNT> {
    fn augment_args(command: Command) -> Command {
        let all = Options::augment_args(Command::new("limits"));
        let offered =
            all.get_arguments().filter(|flag| FLAGS[..COUNT].contains(&flag.get_id().as_str()));
        command.args(offered.map(|flag| {
            let flag = flag.clone().global(true).display_order(50);
            if flag.get_id() == "seed" { flag.help(SEED_HELP).long_help(None) } else { flag }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const COUNT: usize> FromArgMatches for Limits<COUNT> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        fn value<T: Copy + Send + Sync + 'static>(matches: &ArgMatches, id: &str) -> Option<T> {
            matches.try_get_one(id).ok()?.copied()
        }
        let defaults = Options::default();
        let options = Options {
            time_limit: value(matches, "time_limit"),
            threads: value(matches, "threads").unwrap_or(defaults.threads),
            seed: value(matches, "seed").unwrap_or(defaults.seed),
            // The process exits right after the call, so there is no need to wait for solvers to free their memory.
            join_timeout: std::time::Duration::ZERO,
            ..defaults
        };
        let is_seed_given = FLAGS[..COUNT].contains(&"seed")
            && matches.value_source("seed") == Some(ValueSource::CommandLine);
        Ok(Self { options, is_seed_given })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|parsed| *self = parsed)
    }
}
