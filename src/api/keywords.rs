//! Fills a struct of options from keyword arguments, for language bindings.
//!
//! The keywords are the names of the struct's clap fields, and values go through the same parsers as command-line flags.

use std::collections::BTreeMap;
use std::error::Error as _;
use std::ffi::OsString;

use clap::error::{ContextKind, ContextValue};
use clap::{Args, Command};
use itertools::Itertools;
use portfolio_puzzle::error::Error;
use portfolio_puzzle::{QUESTION_HEADING, option};

/// The values of each keyword, as text. A boolean flag's value is `true` or `false`.
#[derive(Clone, Debug, Default)]
pub struct Keywords(pub BTreeMap<String, Vec<OsString>>);

/// The declaration of one keyword.
#[derive(Clone, Debug)]
pub struct Keyword {
    /// The name of the option's field.
    pub name: String,
    /// The name by which `help` refers to the value, unless the keyword is a switch.
    pub value_name: Option<String>,
    /// What the keyword does, followed by its possible values if it has a fixed set.
    pub help: String,
    /// Whether the keyword changes what is searched for, as `smallest` does.
    pub is_question: bool,
}

/// Returns the keywords that `T` takes.
pub fn keywords_of<T: Args>() -> Vec<Keyword> {
    let command = T::augment_args(Command::new("options"));
    let declare = |argument: &clap::Arg| {
        let takes_value = argument.get_action().takes_values();
        let help = argument
            .get_long_help()
            .or(argument.get_help())
            .map(ToString::to_string)
            .unwrap_or_default();
        let choices =
            argument.get_possible_values().iter().map(|value| value.get_name()).join(", ");
        let shows_choices =
            takes_value && !choices.is_empty() && !argument.is_hide_possible_values_set();
        let choices = if shows_choices { format!(" One of: {choices}.") } else { String::new() };
        Keyword {
            name: argument.get_id().to_string(),
            value_name: argument
                .get_value_names()
                .and_then(<[_]>::first)
                .filter(|_| takes_value)
                .map(ToString::to_string),
            help: format!("{}.{choices}", help.trim_end_matches('.')),
            is_question: argument.get_help_heading() == Some(QUESTION_HEADING),
        }
    };
    command.get_arguments().filter(|argument| !argument.is_positional()).map(declare).collect()
}

impl Keywords {
    /// Builds a `T` from the keywords that it declares. The others are ignored.
    ///
    /// # Errors
    /// If a value is not valid. The message names its keyword.
    pub fn parse<T: Args>(&self) -> Result<T, Error> {
        let mut command = T::augment_args(Command::new("options").no_binary_name(true));
        for (keyword, values) in &self.0 {
            let Some(argument) =
                command.get_arguments().find(|argument| argument.get_id() == keyword)
            else {
                continue;
            };
            let refuse = |cause: &str| Error::options(format!("{}: {cause}", option(keyword)));
            if values.len() > 1 && !matches!(argument.get_action(), clap::ArgAction::Append) {
                return Err(refuse("expected one value"));
            }
            let with_values = |argument: clap::Arg| argument.default_values(values.clone());
            // Checking the keyword alone first lets the error name it.
            let alone =
                Command::new("options").no_binary_name(true).arg(with_values(argument.clone()));
            alone.try_get_matches_from([""; 0]).map_err(|error| refuse(&describe(&error)))?;
            command = command.mut_arg(keyword, with_values);
        }
        command
            .try_get_matches_from([""; 0])
            .and_then(|matches| T::from_arg_matches(&matches))
            .map_err(Error::options)
    }
}

/// Says what is wrong with a value, without the flag that clap's own message names.
fn describe(error: &clap::Error) -> String {
    let value =
        error.get(ContextKind::InvalidValue).map(ContextValue::to_string).unwrap_or_default();
    match (error.source(), error.get(ContextKind::ValidValue)) {
        (Some(cause), _) => format!("{value:?} is not valid: {cause}"),
        (None, Some(choices)) => format!("{value:?} is not valid: choose from {choices}"),
        (None, None) => error.kind().to_string(),
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::{Input, SolveOptions};

    fn keywords(pairs: &[(&str, &[&str])]) -> Keywords {
        Keywords(
            pairs
                .iter()
                .map(|(name, values)| {
                    (name.to_string(), values.iter().map(OsString::from).collect())
                })
                .collect(),
        )
    }

    #[test]
    fn keywords_fill_the_fields_of_the_same_names() {
        let given = keywords(&[
            ("time_limit", &["2m"]),
            ("methods", &["a,b", "c"]),
            ("unique", &["true"]),
            ("from", &["-x"]),
            ("delta", &["3"]),
        ]);
        let options: SolveOptions = given.parse().unwrap();
        assert_eq!(options.race.time_limit, Some(Duration::from_secs(120)));
        assert_eq!(options.methods.names, ["a", "b", "c"]);
        assert_eq!(
            (options.unique, options.forced, options.prior.from),
            (true, false, vec!["-x".into()])
        );
        assert_eq!(given.parse::<Input>().unwrap().options.life.delta, Some(3));
    }

    #[test]
    fn an_error_names_the_keyword_and_no_flag() {
        for (name, values) in [
            ("time_limit", &["soon"][..]),
            ("device", &["tpu"]),
            ("seed", &["1", "2"]),
            ("unique", &["3"]),
        ] {
            let message =
                keywords(&[(name, values)]).parse::<SolveOptions>().unwrap_err().to_string();
            assert!(
                message.starts_with(&format!("`{name}`: ")) && !message.contains("--"),
                "{message}"
            );
        }
    }
}
