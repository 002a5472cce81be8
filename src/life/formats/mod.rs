//! Life boards and answers as text.

mod answers;
mod boards;
mod columns;
mod kaggle;
mod rle;
mod writer;

pub(crate) use answers::{Claim, read_answers};
pub(crate) use boards::{Boards, Entry, Overrides, Tag};
pub(crate) use kaggle::{Contest, Layout};
pub(crate) use writer::{AnswerWriter, write_boards};
