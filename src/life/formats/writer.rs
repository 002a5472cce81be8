//! Writes results in each output format, and generated boards as a Kaggle test file.

use std::io::{self, Write};
use std::num::NonZeroU64;

use serde::{Serialize, Serializer};

use super::pattern::{cells, rle};
use super::{Layout, Tag, Terms};
use crate::claim::named_answers;
use crate::family::{Counting, Writer};
use crate::life::minimize::Core;
use crate::life::picture::Picture;
use crate::life::{Board, Boundary, Instance, Life, Rule, verdict};
use crate::output::{Destination, Format, csv_field, printable};
use crate::race::{Cost, Outcome, Verified};
use crate::record::Record;
use crate::render::{counted, write_pictures};

pub(crate) struct AnswerWriter {
    format: Format,
    /// The number of solutions asked for, if any number was.
    wanted: Option<NonZeroU64>,
    is_started: bool,
    /// A picture states its size before anything else, so its parts wait here.
    pictures: Vec<Picture>,
}

impl Writer<Life> for AnswerWriter {
    fn new(format: Format, Counting { wanted, .. }: Counting) -> Self {
        Self { format, wanted, is_started: false, pictures: Vec::new() }
    }

    fn finish(self, out: &mut Destination) -> io::Result<bool> {
        if self.is_started {
            write_pictures(out, self.format, &self.pictures)?;
        }
        Ok(self.is_started)
    }

    fn write(
        &mut self,
        out: &mut Destination,
        Tag { label, layout }: &Tag,
        instance: Option<&Instance>,
        outcome: &Outcome<Board>,
    ) -> io::Result<()> {
        let answered = instance.zip(outcome.best.as_ref());
        match (self.format, answered, layout) {
            (Format::Jsonl, ..) => {
                let details = answered
                    .map(|(instance, best)| Details::new(instance, best, outcome.exhausted));
                Record::new::<Life>(label, outcome, self.wanted, details).write(out)?;
            }
            (Format::Csv, Some((_, best)), Some(layout)) => {
                if !self.is_started {
                    write!(out, "id")?;
                    layout.write_names(out, "start")?;
                }
                write!(out, "{}", csv_field(&label.id))?;
                layout.write_cells(out, best.answer())?;
            }
            (Format::Rle, Some((instance, best)), _) => {
                for (name, start) in named_answers(&label.id, outcome) {
                    rle::write(out, &name, &remark(instance, best, outcome), instance, start)?;
                }
            }
            (Format::Cells, Some((instance, best)), _) => {
                let (remark, grid) = (remark(instance, best, outcome), Terms::grid_of(instance));
                let remark = format!("{remark}\n!Rule: {}{grid}", instance.rule());
                for (name, start) in named_answers(&label.id, outcome) {
                    cells::write(out, &name, &remark, start)?;
                }
            }
            (Format::Svg | Format::Png, Some((instance, best)), _) => {
                self.pictures.extend(Picture::new(instance, best.answer()));
            }
            _ => return Ok(()),
        }
        self.is_started = true;
        Ok(())
    }
}

fn remark(instance: &Instance, best: &Verified<Board>, outcome: &Outcome<Board>) -> String {
    let verdict =
        outcome.message.as_ref().map(|reason| format!(", unsolvable: {}", printable(reason)));
    format!("delta {}, errors {}{}", instance.delta(), best.cost(), verdict.unwrap_or_default())
}

/// Whether a pattern's comment is one that [`remark`] made.
pub(super) fn is_remark(comment: &[u8]) -> bool {
    comment.starts_with(b"delta ") && memchr::memmem::find(comment, b", errors ").is_some()
}

/// Writes the core as a pattern, with the flags that read it back. Returns a few words on it.
pub(crate) fn write_core(
    out: &mut impl Write,
    instance: &Instance,
    core: &Core,
) -> io::Result<String> {
    let kind = if verdict::is_orphan(instance) { "an orphan" } else { "an unsolvable core" };
    let cells = counted(core.mask.population(), "cell");
    let extent = if core.is_minimal { "each of them needed" } else { "not yet minimal" };
    let words = format!("{kind} of {cells}, {extent}");

    let margin = instance.margin().map(|margin| format!(" --margin {margin}")).unwrap_or_default();
    let (delta, boundary) = (instance.delta(), instance.boundary());
    let flags = format!("Read it with --dont-care --boundary {boundary} --delta {delta}{margin}");
    rle::write_masked(out, &[format!("This is {words}."), flags], instance, &core.mask)?;
    Ok(words)
}

/// Writes a test file, its ids counting from 0.
pub(crate) fn write_boards(
    out: &mut impl Write,
    layout: Layout,
    instances: impl Iterator<Item = Instance>,
) -> io::Result<()> {
    write!(out, "id,delta")?;
    layout.write_names(out, "stop")?;
    for (id, instance) in instances.enumerate() {
        write!(out, "{id},{}", instance.delta())?;
        layout.write_cells(out, instance.target())?;
    }
    Ok(())
}

/// Life's own fields of a record.
#[derive(Serialize)]
struct Details {
    errors: Cost,
    delta: u32,
    boundary: Boundary,
    #[serde(serialize_with = "as_text")]
    rule: Rule,
    #[serde(skip_serializing_if = "Option::is_none")]
    origin: Option<[i64; 2]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    margin: Option<u32>,
}

impl Details {
    fn new(instance: &Instance, best: &Verified<Board>, has_verdict: bool) -> Self {
        let (delta, boundary, rule) = (instance.delta(), instance.boundary(), instance.rule());
        let origin = instance.is_on_the_plane().then(|| instance.origin(best.answer()));
        let margin = instance.margin().filter(|_| has_verdict);
        Self { errors: best.cost(), delta, boundary, rule, origin, margin }
    }
}

fn as_text<S: Serializer>(rule: &Rule, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(rule)
}
