//! `search`: builds one pattern search from a query, and solves or saves it.

use std::path::Path;

use portfolio_life_search::Query;
use portfolio_puzzle::error::Error;
use portfolio_puzzle::input::Label;

use super::event::Event;
use super::input::Input;
use super::output::Output;
use super::registry::Instance;
use super::solve::{Report, SolveOptions, solve};
use super::sources::refuse_same_file;

/// Searches for a still life, an oscillator or a spaceship, and writes the result to every output.
///
/// If the options ask for no count, a query for distinct objects counts them all, and a query for a stator finds the
/// smallest.
///
/// # Errors
/// If the query is not [valid](Query::instance), and as for [`solve`].
pub fn search<'a>(
    query: &Query,
    outputs: impl IntoIterator<Item = Output<'a>>,
    options: &SolveOptions,
    on_event: impl FnMut(Event<'_>),
) -> Result<Report, Error> {
    let outputs = Vec::from_iter(outputs);
    outputs.iter().try_for_each(|output| refuse_to_replace(query, output.path()))?;
    let is_counting =
        options.solutions.is_some() || options.unique || options.race.solutions.get() > 1;
    let instance = with_defaults(query, is_counting || options.forced).instance()?;

    let mut input = Input::instances([Instance::LifeSearch(instance)]);
    let file = query.file.as_ref().or(query.stator.as_ref());
    let source = file.map_or("search".into(), |path| path.to_string_lossy());
    input.labels = vec![Some(Label::at_line(&source.into(), 1))];
    solve(&input, outputs, options, on_event)
}

/// Writes the search that a query describes as a `.search` file, without solving it.
///
/// # Errors
/// If the query is not [valid](Query::instance), or the output cannot be written.
pub fn save_search(query: &Query, output: Output<'_>) -> Result<(), Error> {
    refuse_to_replace(query, output.path())?;
    output.choose_format(&["search"])?;
    output.write(with_defaults(query, false).instance()?.to_saved().as_bytes())
}

/// Makes a query for a stator ask for the smallest, unless something else is asked.
fn with_defaults(query: &Query, has_other_question: bool) -> Query {
    let mut query = query.clone();
    let has_question = has_other_question || query.options.densest || query.options.distinct;
    query.pattern.smallest |= query.stator.is_some() && !has_question;
    query
}

fn refuse_to_replace(query: &Query, output: Option<&Path>) -> Result<(), Error> {
    refuse_same_file(query.file.iter().chain(&query.stator).map(AsRef::as_ref), output)
}
