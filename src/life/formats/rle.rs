//! Run-length encoded patterns, one after another, each named on a `#N` line.

use std::io::{self, Write};

use crate::input::{Label, Lines, text};
use crate::life::{Board, Instance};
use crate::output::printable;

const LINE_LENGTH: usize = 70;
const MOST_CELLS: usize = 1 << 28;

/// Writes `start` with the rule and the bounded grid on which Golly will run it as we do.
pub(super) fn write(
    out: &mut impl Write,
    name: &str,
    remark: &str,
    instance: &Instance,
    start: &Board,
) -> io::Result<()> {
    let ((height, width), rule) = (start.size(), instance.rule());
    let grid = if instance.wraps() { 'T' } else { 'P' };
    writeln!(out, "#N {}\n#C {remark}", printable(name))?;
    writeln!(out, "x = {width}, y = {height}, rule = {rule}:{grid}{width},{height}")?;

    let (mut body, mut rows_ended) = (Body::default(), 0);
    let mut cells = Vec::with_capacity(width);
    for row in 0..height {
        cells.clear();
        cells.extend(start.row(row));
        let used = cells.iter().rposition(|&alive| alive).map_or(0, |last| last + 1);
        for run in cells[..used].chunk_by(|a, b| a == b) {
            body.push(std::mem::take(&mut rows_ended), b'$')?;
            body.push(run.len(), if run[0] { b'o' } else { b'b' })?;
        }
        rows_ended += 1;
    }
    body.push(1, b'!')?;
    out.write_all(&body.text)?;
    writeln!(out)
}

#[derive(Default)]
struct Body {
    text: Vec<u8>,
    line_start: usize,
}

impl Body {
    fn push(&mut self, count: usize, symbol: u8) -> io::Result<()> {
        let run_start = self.text.len();
        match count {
            0 => return Ok(()),
            1 => {}
            2..=9 => self.text.push(b'0' + count as u8),
            _ => write!(self.text, "{count}")?,
        }
        self.text.push(symbol);
        if self.text.len() - self.line_start > LINE_LENGTH {
            self.text.insert(run_start, b'\n');
            self.line_start = run_start + 1;
        }
        Ok(())
    }
}

/// The next pattern, labelled with its name, or `None` at the end of the text.
pub(super) fn read(lines: &mut Lines) -> io::Result<Option<(Label, Board)>> {
    let mut name = None;
    while lines.advance_to_text()? {
        let line = text(lines.line().trim_ascii());
        if let Some(comment) = line.strip_prefix('#') {
            name = comment.strip_prefix('N').map(|name| name.trim().to_owned()).or(name);
            continue;
        }
        let (blank, label) = (blank_board(&line).map_err(io::Error::other)?, lines.label());
        let label = label.named(name);
        return Ok(Some((label, read_body(lines, blank)?)));
    }
    Ok(None)
}

fn blank_board(header: &str) -> Result<Board, String> {
    let number = |key: &str| {
        let mut settings = header.split(',').filter_map(|setting| setting.split_once('='));
        let (_, value) = settings.find(|(name, _)| name.trim().eq_ignore_ascii_case(key))?;
        value.trim().parse::<usize>().ok()
    };
    let (height, width) =
        number("y").zip(number("x")).ok_or("expected \"x = WIDTH, y = HEIGHT\"")?;
    // A row takes a whole word, however narrow it is.
    if height.saturating_mul(width.max(64)) > MOST_CELLS {
        return Err(format!("a pattern of {width}x{height} is too large"));
    }
    Ok(Board::blank(height, width))
}

fn read_body(lines: &mut Lines, mut board: Board) -> io::Result<Board> {
    let (mut row, mut column, mut digits): (usize, usize, usize) = (0, 0, 0);
    while lines.advance()? {
        for &symbol in lines.line().iter().filter(|symbol| !symbol.is_ascii_whitespace()) {
            if symbol.is_ascii_digit() {
                digits = digits.saturating_mul(10).saturating_add(usize::from(symbol - b'0'));
                continue;
            }
            let count = std::mem::take(&mut digits).max(1);
            let end = column.saturating_add(count);
            match symbol.to_ascii_lowercase() {
                b'!' => return Ok(board),
                b'$' => (row, column) = (row.saturating_add(count), 0),
                b'b' => column = end,
                b'o' if row < board.height() && end <= board.width() => {
                    (column..end).for_each(|column| board.set_bits(row, column, 1, 1));
                    column = end;
                }
                b'o' => return Err(io::Error::other("a live cell lies outside the stated size")),
                _ => return Err(io::Error::other(format!("unexpected {:?}", char::from(symbol)))),
            }
        }
    }
    Err(io::Error::other("the pattern does not end in \"!\""))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::life::{Boundary, Soups};

    fn written(instance: &Instance) -> String {
        let mut out = Vec::new();
        write(&mut out, "a\nb", "remark", instance, instance.target()).unwrap();
        String::from_utf8(out).unwrap()
    }

    fn parsed(text: &str) -> io::Result<Option<(Label, Board)>> {
        read(&mut Lines::new("-".into(), io::Cursor::new(text.to_owned())))
    }

    #[test]
    fn blank_rows_and_trailing_dead_cells_are_left_out() {
        let board = Board::from_fn(6, 12, |row, column| {
            (row, column) == (1, 10) || (row == 4 && column < 3)
        });
        let text = written(&Instance::new(board, 1, Boundary::Dead).unwrap());
        assert_eq!(text, "#N a\\nb\n#C remark\nx = 12, y = 6, rule = B3/S23:P12,6\n$10bo3$3o!\n");
    }

    #[test]
    fn what_is_written_is_read_back() {
        for instance in Soups::new(1).with_size(30, 70).take(20) {
            let text = written(&instance);
            assert!(text.lines().all(|line| line.len() <= LINE_LENGTH));
            assert_eq!(&parsed(&text).unwrap().unwrap().1, instance.target());
        }
    }

    #[test]
    fn broken_patterns_are_refused() {
        for (text, cause) in [
            ("x = 2, y = 1\n3o!", "outside"),
            ("x = 2, y = 1\n99999999999999999999999$o!", "outside"),
            ("x = 2, y = 1\n2o", "does not end"),
            ("x = 2, y = 1\nz!", "unexpected 'z'"),
            ("x = 1, y = 999999999\n!", "too large"),
            ("2o!", "expected"),
        ] {
            assert!(parsed(text).unwrap_err().to_string().contains(cause), "{text}");
        }
    }
}
