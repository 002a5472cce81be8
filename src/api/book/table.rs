//! Reads values from the tables of a TOML file, with errors that give the line.

use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;
use portfolio_puzzle::error::Error;
use portfolio_puzzle::input::Label;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

pub(super) type Value<'a> = Spanned<DeValue<'a>>;

/// A TOML table.
#[derive(Clone, Copy)]
pub(super) struct Table<'a> {
    /// The table's offset in the file.
    pub(super) start: usize,
    pub(super) entries: &'a DeTable<'a>,
}

/// Returns the items of a list. Any other value stands for a list of one.
pub(super) fn items<'a>(value: &'a Value<'a>) -> &'a [Value<'a>] {
    value.get_ref().as_array().map_or(std::slice::from_ref(value), |items| items)
}

/// The text of a book's file, from which values are read.
pub(super) struct Reader<'a> {
    pub(super) name: Arc<str>,
    pub(super) content: &'a str,
    /// The folder that the file's paths are relative to.
    pub(super) folder: &'a Path,
}

impl<'a> Reader<'a> {
    pub(super) fn place(&self, offset: usize) -> Label {
        Label::at_line(
            &self.name,
            1 + self.content.bytes().take(offset).filter(|&byte| byte == b'\n').count(),
        )
    }

    pub(super) fn error(&self, offset: usize, cause: impl Display) -> Error {
        Error::input(self.place(offset).locate(cause))
    }

    pub(super) fn check_keys(
        &self,
        table: Table<'a>,
        known: &[impl AsRef<str>],
    ) -> Result<(), Error> {
        let known = known.iter().map(AsRef::as_ref).collect_vec();
        let unknown = table.entries.keys().filter(|key| !known.contains(&&**key.get_ref()));
        unknown.min_by_key(|key| key.span().start).map_or(Ok(()), |key| {
            let cause = format!(
                "`{}` is not a key here: expected one of {}",
                key.get_ref(),
                known.join(", ")
            );
            Err(self.error(key.span().start, cause))
        })
    }

    /// Returns a string, a number or a boolean as text.
    pub(super) fn scalar(&self, key: &str, value: &Value<'a>) -> Result<String, Error> {
        match value.get_ref() {
            DeValue::String(text) => Ok(text.to_string()),
            DeValue::Integer(number) if number.radix() == 10 => Ok(number.as_str().into()),
            DeValue::Float(number) => Ok(number.as_str().into()),
            DeValue::Boolean(switch) => Ok(switch.to_string()),
            _ => Err(self.error(
                value.span().start,
                format!("`{key}` must be text in quotes, or a decimal number"),
            )),
        }
    }

    /// Parses the value of `key`, if the table has it.
    pub(super) fn get<T>(
        &self,
        table: Table<'a>,
        key: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<Option<T>, Error> {
        let Some(value) = table.entries.get(key) else { return Ok(None) };
        let parsed = match value.get_ref() {
            DeValue::Boolean(_) => Err("expected text or a number, not true or false".into()),
            _ => parse(&self.scalar(key, value)?),
        };
        parsed
            .map(Some)
            .map_err(|cause| self.error(value.span().start, format!("`{key}`: {cause}")))
    }

    pub(super) fn require<T>(
        &self,
        table: Table<'a>,
        key: &str,
        parse: impl Fn(&str) -> Result<T, String>,
    ) -> Result<T, Error> {
        self.get(table, key, parse)?
            .ok_or_else(|| self.error(table.start, format!("`{key}` is missing")))
    }
}
