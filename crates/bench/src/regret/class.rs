//! Reads the file that lists the classes of input.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};
use portfolio_puzzle::input::Source;
use serde::Deserialize;
use toml::Spanned;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ClassFile {
    #[serde(default)]
    class: Vec<Spanned<Class>>,
}

/// A class of input: some instances, and the question to ask about them.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Class {
    /// The name in reports.
    pub name: String,
    /// The arguments of `portfolio generate` that make the instances, or an empty string.
    #[serde(default)]
    pub generate: String,
    /// The arguments of `portfolio solve`.
    #[serde(default)]
    pub solve: String,
    /// The file and line that define the class, as `FILE:LINE`.
    #[serde(skip)]
    pub location: String,
}

/// Reads a TOML file that has a `[[class]]` table for each class.
pub fn read_classes(path: &Path) -> Result<Vec<Class>> {
    let file = path.display();
    let text = Source::read_text(path).map_err(|cause| anyhow!("{file}: {cause}"))?;
    let locate = |offset: usize| {
        format!("{file}:{}", 1 + text.bytes().take(offset).filter(|&byte| byte == b'\n').count())
    };
    let parsed: ClassFile = toml::from_str(&text).map_err(|cause| {
        anyhow!("{}: {}", locate(cause.span().map_or(0, |span| span.start)), cause.message())
    })?;
    let located = |class: Spanned<Class>| Class {
        location: locate(class.span().start),
        ..class.into_inner()
    };
    let classes = Vec::from_iter(parsed.class.into_iter().map(located));
    ensure!(!classes.is_empty(), "{file}: it has no [[class]] table");
    let mut names = HashSet::new();
    if let Some(Class { name, location, .. }) =
        classes.iter().find(|class| !names.insert(&class.name))
    {
        bail!("{location}: an earlier class is also named \"{name}\"");
    }
    Ok(classes)
}
