//! The result sink: passes one race's results on to the outputs and to the caller.

use std::sync::Arc;
use std::time::Instant;

use super::event::{Advance, Event, PROGRESS_INTERVAL, Reporter};
use super::output::AnswerOutput;
use super::record::{Record, TypedResult};
use super::registry::Builtin;
use super::summary::Summary;
use crate::error::Error;
use crate::puzzle::{Counting, Writer};
use crate::race::{Flag, Incident, Observer, Options, Outcome, Progress, Statistics};

pub(super) struct ResultSink<'s, 'r, 'o, P: Builtin> {
    pub(super) reporter: &'s mut Reporter<'r>,
    outputs: Vec<(&'s mut AnswerOutput<'o>, Writer<P>)>,
    counting: Counting,
    summary: Summary,
    abort: Flag,
    /// The file and line of the last instance.
    pub(super) last_read: Option<(Arc<str>, usize)>,
    call_began: Instant,
    race_began: Instant,
    last_progress: Instant,
}

impl<'s, 'r, 'o, P: Builtin> ResultSink<'s, 'r, 'o, P> {
    pub(super) fn new(
        reporter: &'s mut Reporter<'r>,
        outputs: &'s mut [AnswerOutput<'o>],
        counting: Counting,
        options: &Options,
        call_began: Instant,
    ) -> Self {
        let with_writer = |output: &'s mut AnswerOutput<'o>| {
            let writer = Writer::new(output.format, counting);
            (output, writer)
        };
        Self {
            reporter,
            outputs: outputs.iter_mut().map(with_writer).collect(),
            counting,
            summary: Summary::new::<P>(options),
            abort: options.abort.clone(),
            last_read: None,
            call_began,
            race_began: Instant::now(),
            last_progress: Instant::now(),
        }
    }

    /// `record` is a form of `result`.
    pub(super) fn take(&mut self, result: &TypedResult<'_, P>, record: &Record<'_>) {
        let TypedResult { tag, instance, outcome, .. } = *result;
        for (output, writer) in &mut self.outputs {
            output.attempt(|out| writer.write(out, tag, instance, outcome));
        }
        let label = tag.as_ref();
        for name in &outcome.claimed_unsolvable_by {
            let claim = format!("{name} claims that {} {} is unsolvable", P::NOUN, label.id);
            self.reporter.note(&label.blame(claim));
        }
        if instance.is_none() {
            let message = outcome.message.as_deref().unwrap_or_default();
            self.reporter.error(&Error::input(message).about(label));
        }
        self.summary.add::<P>(instance, outcome);
        self.reporter.send(Event::Finished(record));
        match &mut self.last_read {
            Some((source, line)) if Arc::ptr_eq(source, &label.source) => *line = label.line,
            last_read => *last_read = Some((label.source.clone(), label.line)),
        }
    }

    pub(super) fn finish(mut self) -> Summary {
        for (output, writer) in self.outputs {
            output.has_content |= output.attempt(|out| writer.finish(out)) == Some(true);
        }
        self.summary.time = self.race_began.elapsed();
        self.summary
    }
}

impl<P: Builtin> Observer<P, P::Tag> for ResultSink<'_, '_, '_, P> {
    fn finished(
        &mut self,
        tag: P::Tag,
        instance: Option<&P::Instance>,
        outcome: Outcome<P::Answer>,
    ) {
        let result =
            TypedResult { tag: &tag, instance, outcome: &outcome, counting: self.counting };
        self.take(&result, &result.record());
    }

    fn progress(&mut self, Progress { entered, open, cost }: Progress) {
        self.reporter.drain();
        let is_due = self.last_progress.elapsed() >= PROGRESS_INTERVAL;
        self.outputs.iter_mut().for_each(|(output, _)| output.flush_stream(is_due));
        if is_due {
            self.last_progress = Instant::now();
            self.reporter.send(Event::Progress(&Advance {
                elapsed: self.call_began.elapsed(),
                done: entered.saturating_sub(open) as u64,
                total: Some(entered as u64),
                remark: P::describe_cost(cost),
            }));
            if self.outputs.iter().any(|(output, _)| output.is_broken()) {
                self.abort.raise();
            }
        }
    }

    fn incident(&mut self, incident: Incident) {
        self.reporter.send(Event::Incident(&incident));
    }

    fn statistics(&mut self, methods: &[Statistics]) {
        self.summary.statistics = methods.into();
    }
}
