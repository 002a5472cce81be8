//! Writes results in each output format, and generated boards as a Kaggle test file.

use std::io::{self, Write};
use std::num::NonZeroU64;

use serde::{Serialize, Serializer};

use super::{Layout, Tag, rle};
use crate::claim::named_answers;
use crate::family::{Counting, Writer};
use crate::life::{Board, Boundary, Instance, Life, Rule};
use crate::output::{Destination, Format, csv_field};
use crate::race::{Cost, Outcome, Status, Verified};
use crate::record::Record;

pub(crate) struct AnswerWriter {
    format: Format,
    /// The number of solutions asked for, if any number was.
    wanted: Option<NonZeroU64>,
    is_started: bool,
}

impl Writer<Life> for AnswerWriter {
    fn new(format: Format, Counting { wanted, .. }: Counting) -> Self {
        Self { format, wanted, is_started: false }
    }

    fn finish(self, _: &mut Destination) -> io::Result<bool> {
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
                let details = answered.map(|(instance, best)| Details::new(instance, best));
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
                let verdict =
                    if outcome.status == Status::Unsolvable { ", unsolvable" } else { "" };
                let remark = format!("delta {}, errors {}{verdict}", instance.delta(), best.cost());
                for (name, start) in named_answers(&label.id, outcome) {
                    rle::write(out, &name, &remark, instance, start)?;
                }
            }
            _ => return Ok(()),
        }
        self.is_started = true;
        Ok(())
    }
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
}

impl Details {
    fn new(instance: &Instance, best: &Verified<Board>) -> Self {
        let (delta, boundary, rule) = (instance.delta(), instance.boundary(), instance.rule());
        Self { errors: best.cost(), delta, boundary, rule }
    }
}

fn as_text<S: Serializer>(rule: &Rule, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(rule)
}
