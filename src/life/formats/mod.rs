//! Life boards and answers as text.

mod answers;
mod boards;
mod columns;
mod kaggle;
mod rle;
mod writer;

pub(crate) use answers::read_answers;
pub(crate) use boards::{Boards, Tag};
pub(crate) use columns::names_cells;
pub(crate) use kaggle::{Contest, Layout};
pub(crate) use writer::{AnswerWriter, write_boards};
